//! One design against one disaster, as a scenario: the system, what goes wrong, and what the operator does and when.

use isrlab_analysis::words;
use isrlab_engine::{SECOND, Time};
use isrlab_scenario::names;

use crate::{Design, Disaster, Knobs};

pub(crate) const TOPIC: &str = "orders";

const MINUTE: Time = 60 * SECOND;
/// Late enough for the mirror to have made a checkpoint, wherever its timer began.
const EARLIEST: Time = 100 * SECOND;
/// For clients to settle after the last step.
const AFTERMATH: Time = 45 * SECOND;
/// Nothing fails when retention is too short, so no alarm calls the operator.
const UNNOTICED: Time = 20 * MINUTE;
const CORRUPTION: Time = 10 * SECOND;
const WEEK_IN_SECONDS: u32 = 604_800;

/// A step of a drill, in words and as timed lines. One that changes nothing has no lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment {
    pub at: Time,
    pub what: String,
    lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drill {
    pub design: Design,
    pub disaster: Disaster,
    /// When the disaster happens.
    pub strikes: Time,
    pub moments: Vec<Moment>,
    pub end: Time,
    knobs: Knobs,
}

impl Drill {
    pub fn new(design: Design, disaster: Disaster, knobs: Knobs) -> Self {
        // Two thirds of the way from one periodic copy to the next.
        let strikes = EARLIEST.max(if design.has_backup() { knobs.seconds("every") * 5 / 3 } else { 0 });
        let mut drill = Self { design, disaster, strikes, moments: Vec::new(), end: strikes + AFTERMATH, knobs };
        if design.has_mirror() && knobs.seconds("lag") > 0 {
            drill.add(strikes - knobs.seconds("lag"), "The mirror crashes.", &["kill mm"]);
        }
        drill.strike();
        drill.respond();
        drill
    }

    fn add(&mut self, at: Time, what: &str, lines: &[&str]) {
        self.moments.push(Moment { at, what: what.into(), lines: lines.iter().map(|&line| line.into()).collect() });
        self.end = self.end.max(at + AFTERMATH);
    }

    fn loses_cluster(&self) -> bool {
        match self.disaster {
            Disaster::Zone => self.design == Design::OneZone,
            Disaster::Region => self.design != Design::ThreeRegions,
            _ => false,
        }
    }

    fn strike(&mut self) {
        let (what, line) = match self.disaster {
            Disaster::Broker => ("The leader's machine dies for good.", "poweroff 1".into()),
            _ if self.loses_cluster() => {
                let targets = if self.has_standby() { "region:primary" } else { "1,2,3,controllers" };
                ("Every broker and controller of the cluster is lost for good.", format!("poweroff {targets}"))
            }
            Disaster::Zone if self.design == Design::ThreeRegions => {
                ("The zone with the leader and a controller is lost for good.", "poweroff rack:west".into())
            }
            Disaster::Zone => ("The zone with the leader and a controller is lost for good.", "poweroff rack:a".into()),
            Disaster::Region => {
                ("The region with the leader and a controller is lost for good.", "poweroff rack:west".into())
            }
            Disaster::DeletedTopic => ("Someone deletes the topic by mistake.", format!("delete-topic {TOPIC}")),
            Disaster::BadRetention => (
                "Someone gives retention.ms a week in seconds, which makes it ten minutes.",
                format!("set retention.ms={WEEK_IN_SECONDS} topic={TOPIC}"),
            ),
            Disaster::CorruptWrites => (
                "A bad release writes corrupt records for ten seconds.",
                format!("corrupt app {}", names::time(CORRUPTION)),
            ),
        };
        self.add(self.strikes, what, &[&line]);
    }

    fn respond(&mut self) {
        let (design, at) = (self.design, self.strikes + self.knobs.seconds("react"));
        let is_spared =
            matches!(self.disaster, Disaster::Broker | Disaster::Zone | Disaster::Region) && !self.loses_cluster();
        if design.has_mirror() && self.knobs.seconds("lag") > 0 && !self.loses_cluster() {
            self.add(at, "The operator starts the mirror again.", &["start mm"]);
        }
        match self.disaster {
            _ if is_spared => self.add(at, "The cluster has needed no help from the operator.", &[]),
            Disaster::BadRetention => self.mend_retention(self.strikes + UNNOTICED),
            Disaster::CorruptWrites if design.has_backup() => self.restore(at, Some(self.strikes)),
            Disaster::CorruptWrites => self.add(at, "The operator has no copy without those records.", &[]),
            _ if design.has_mirror() => self.fail_over(at),
            _ if design.has_backup() => self.restore(at, None),
            Disaster::DeletedTopic => {
                self.add(at, "The operator creates the topic again, empty.", &[&format!("create-topic {TOPIC}")])
            }
            _ => self.add(at, "The operator has no other cluster, and no copy to fill one from.", &[]),
        }
    }

    fn mend_retention(&mut self, at: Time) {
        let topics =
            [TOPIC.to_owned(), format!("primary.{TOPIC}")].map(|topic| format!("set retention.ms=168h topic={topic}"));
        let lines = &[&*topics[0], &*topics[1]][..if self.design.has_mirror() { 2 } else { 1 }];
        let what = format!(
            "No client has failed, so it takes {} to notice. The operator sets a week again.",
            words::limit(UNNOTICED)
        );
        self.add(at, &what, lines);
        if self.design.has_backup() {
            self.restore(at + SECOND, None);
        }
    }

    fn fail_over(&mut self, at: Time) {
        let (place, line) = match self.knobs.value("offsets") {
            "translated" => ("the mirror's last checkpoint for its group", "failover offsets=translated"),
            "earliest" => ("the earliest offset, as its group has none there", "failover"),
            _ => ("the latest offset, as its group has none there", "failover"),
        };
        self.add(
            at,
            &format!("The operator moves the clients to the standby. The consumer begins at {place}."),
            &[line],
        );
    }

    fn restore(&mut self, at: Time, up_to: Option<Time>) {
        let what = match up_to {
            Some(_) => {
                "The operator restores the topic as it was before the bad release, and gives up all that came after."
            }
            None if self.loses_cluster() => {
                "The operator restores the backup into an empty cluster that stands ready in another region."
            }
            None => "The operator makes the topic anew and restores the backup into it.",
        };
        let point = up_to.map_or(String::new(), |time| format!(" to={}", names::time(time)));
        let standby = if self.design.has_mirror() { " The standby keeps all that it has copied." } else { "" };
        self.add(at, &format!("{what}{standby}"), &[&format!("restore vault{point}")]);
        let (bytes, speed) = (self.knobs.number("size") * 1000, self.knobs.number("restore"));
        self.end = self.end.max(at + (bytes / speed + 1) * SECOND + AFTERMATH);
    }

    fn has_standby(&self) -> bool {
        self.design.has_mirror() || self.design.has_backup() && self.loses_cluster()
    }

    pub fn title(&self) -> String {
        format!("{}: {}", self.design.name(), self.disaster.name().to_ascii_lowercase())
    }

    /// The scenario, which expects nothing yet.
    pub fn text(&self) -> String {
        let (design, knobs) = (self.design, self.knobs);
        let mut lines = vec![
            "isrlab 1".to_owned(),
            format!("title {}", self.title()),
            format!("# {}", design.about()),
            format!("duration {}", names::time(self.end)),
        ];
        let racks = match design {
            Design::OneZone => ["a"; 3],
            Design::ThreeRegions => ["west", "north", "east"],
            _ => ["a", "b", "c"],
        };
        lines.extend(racks.iter().zip(1..).map(|(rack, id)| format!("broker {id} rack={rack}")));
        lines.extend(racks.iter().zip(1..).map(|(rack, id)| format!("controller c{id} rack={rack}")));
        lines.push(format!("topic {TOPIC} replicas=1,2,3 min.insync.replicas=2 size={}GB", knobs.value("size")));
        let latency = format!("{}ms", knobs.value("latency"));
        lines.extend(self.has_standby().then(|| format!("standby brokers=11,12,13 latency={latency}")));
        lines.extend(design.has_mirror().then(|| "mirror mm".to_owned()));
        if design.has_backup() {
            let every = Some(knobs.seconds("every")).filter(|&period| period > 0);
            let every = every.map_or(String::new(), |period| format!(" every={}", names::time(period)));
            let into = if self.loses_cluster() { " restore.into=standby" } else { "" };
            lines.push("# Kafka has no backup tool. This is a generic model of one.".into());
            lines.push(format!("backup vault{every} bandwidth={}MB/s{into}", knobs.value("restore")));
        }
        let reset = if design.has_mirror() && knobs.value("offsets") == "latest" { "latest" } else { "earliest" };
        lines.push(format!("producer app rate={}/s", knobs.value("rate")));
        lines.push(format!("consumer reader group.id=billing auto.offset.reset={reset}"));
        if design == Design::ThreeRegions {
            lines.push("\n# The regions are far apart, and the applications run in the north.".into());
            lines.push(format!("at 0s delay rack:west rack:north,rack:east {latency}"));
            lines.push(format!("at 0s delay rack:north rack:east {latency}"));
            lines.push(format!("at 0s delay app,reader 1,3 {latency}"));
        }
        for Moment { at, what, lines: steps } in &self.moments {
            lines.push(format!("\n# {what}"));
            lines.extend(steps.iter().map(|step| format!("at {} {step}", names::time(*at))));
        }
        lines.join("\n") + "\n"
    }
}
