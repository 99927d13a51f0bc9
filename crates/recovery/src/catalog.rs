//! The designs and the disasters. An id is a part of an address, and so must not change.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Design {
    OneZone,
    ThreeZones,
    ThreeRegions,
    Mirror,
    Backups,
    MirrorAndBackups,
}

impl Design {
    pub const ALL: [Self; 6] =
        [Self::OneZone, Self::ThreeZones, Self::ThreeRegions, Self::Mirror, Self::Backups, Self::MirrorAndBackups];

    pub fn id(self) -> &'static str {
        ["one-zone", "zones", "regions", "mirror", "backups", "both"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["One zone", "Three zones", "Three regions", "Mirror", "Backups", "Mirror and backups"][self as usize]
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::OneZone => "One cluster, with all three replicas in one zone.",
            Self::ThreeZones => "One cluster, with a broker and a controller in each of three zones of a region.",
            Self::ThreeRegions => "One cluster stretched over three regions. Every write waits for the other two.",
            Self::Mirror => {
                "Three zones, and MirrorMaker 2 copying to a standby in another region. No write waits for it."
            }
            Self::Backups => "Three zones, and a backup that is kept in another region.",
            Self::MirrorAndBackups => "Three zones, a mirrored standby and a backup.",
        }
    }

    pub fn has_mirror(self) -> bool {
        matches!(self, Self::Mirror | Self::MirrorAndBackups)
    }

    pub fn has_backup(self) -> bool {
        matches!(self, Self::Backups | Self::MirrorAndBackups)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disaster {
    Broker,
    Zone,
    Region,
    DeletedTopic,
    BadRetention,
    CorruptWrites,
}

impl Disaster {
    pub const ALL: [Self; 6] =
        [Self::Broker, Self::Zone, Self::Region, Self::DeletedTopic, Self::BadRetention, Self::CorruptWrites];

    pub fn id(self) -> &'static str {
        ["broker", "zone", "region", "deleted", "retention", "corrupt"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["Broker lost", "Zone lost", "Region lost", "Topic deleted", "Bad retention", "Corrupt writes"][self as usize]
    }
}
