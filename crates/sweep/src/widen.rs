//! Random cases with an operator at work: moves, the slow faults, groups, retention, and a mirror to a standby.

use fastrand::Rng;

use crate::Case;

const STANDBY: [&str; 3] = ["11", "12", "13"];

fn pick<'a>(rng: &mut Rng, among: &[&'a str]) -> &'a str {
    among[rng.u32(..among.len() as u32) as usize]
}

impl Case {
    /// What the sweep judges for this seed. One case in five has operations.
    pub fn of_sweep(seed: u64) -> Self {
        if seed % 5 == 4 { Self::generate_with_operations(seed) } else { Self::generate(seed) }
    }

    /// The case of this seed with such lines among its faults.
    pub fn generate_with_operations(seed: u64) -> Self {
        let (mut case, rng) = (Self::generate(seed), &mut Rng::with_seed(!seed));
        let brokers: Vec<String> = case.declared("brokers").flatten().map(String::from).collect();
        let brokers: Vec<&str> = brokers.iter().map(String::as_str).collect();
        let has_mirror = rng.bool();
        case.widen_header(rng, brokers.len(), has_mirror);
        let last = case.faults.last().map_or(10_000, |fault| fault.0);
        for _ in 0..rng.u32(2..9) {
            let at = rng.u32(1000..=last + 5000);
            let (fault, follow_up) =
                if has_mirror && rng.bool() { mirror_fault(rng) } else { case.operation(rng, &brokers) };
            case.faults.push((at, fault));
            case.faults.extend(follow_up.filter(|_| rng.u32(..4) > 0).map(|words| (at + rng.u32(..20_000), words)));
        }
        case.faults.sort_by_key(|&(at, _)| at);
        case
    }

    fn widen_header(&mut self, rng: &mut Rng, brokers: usize, has_mirror: bool) {
        for line in &mut self.header {
            if line.starts_with("topic") {
                *line += pick(rng, &["", "", " size=20kB", " size=300kB", " retention.bytes=4000 segment.bytes=1500"]);
            } else if line.starts_with("consumer") && rng.bool() {
                *line += " group.id=g";
            }
        }
        self.header.push(format!(
            "set offsets.topic.replication.factor={} log.retention.check.interval.ms=20s",
            brokers.min(3)
        ));
        self.header.extend((rng.u32(..5) == 0).then(|| "capacity network=200kB/s disk=300kB/s".into()));
        if has_mirror {
            let (voters, minimum) = (pick(rng, &["1", "3"]), pick(rng, &["1", "2"]));
            self.header.push(format!(
                "standby brokers={} controllers={voters} min.insync.replicas={minimum}",
                STANDBY.join(",")
            ));
            let flush = pick(rng, &["5s", "60s"]);
            self.header.push(format!("mirror mm topic=t offset.flush.interval.ms={flush} emit.checkpoints.interval.seconds=7 sync.group.offsets.enabled=true"));
        }
    }

    /// A timed line, and one that may follow it.
    fn operation(&self, rng: &mut Rng, brokers: &[&str]) -> (String, Option<String>) {
        let (one, other) = (pick(rng, brokers), pick(rng, brokers));
        let throttle = pick(rng, &["", " throttle=200B/s", " throttle=20kB/s"]);
        let consumer = self.declared("consumer").find_map(|mut words| words.next());
        match (rng.u32(..12), consumer) {
            (0, _) => (format!("{} {one}{throttle}", pick(rng, &["drain", "fill"])), Some("throttle 50kB/s".into())),
            (1, _) => (
                format!("slow-leader {one} {}", pick(rng, &["300ms", "4s", "40s"])),
                Some(format!("slow-leader {one} off")),
            ),
            (2, _) => (format!("loss {one} * {}", pick(rng, &["2%", "20%", "60%"])), Some(format!("loss {one} * off"))),
            (3, _) => (
                format!("limit {one} {}=2kB/s", pick(rng, &["network", "disk"])),
                Some(format!("limit {one} network=off disk=off")),
            ),
            (4, _) => (format!("rolling-restart {other} down=2s{}", pick(rng, &["", " gap=1s"])), None),
            (5, Some(name)) => (format!("{} {name}", pick(rng, &["kill", "stop"])), Some(format!("start {name}"))),
            _ => {
                let mut target = brokers.to_vec();
                rng.shuffle(&mut target);
                target.truncate(rng.u32(1..=3) as usize);
                (
                    format!("reassign t-0 {}{throttle}", target.join(",")),
                    rng.bool().then(|| "reassign t-0 cancel".into()),
                )
            }
        }
    }
}

fn mirror_fault(rng: &mut Rng) -> (String, Option<String>) {
    let node = if rng.bool() { "mm" } else { pick(rng, &STANDBY) };
    match rng.u32(..7) {
        0..3 => (format!("{} {node}", pick(rng, &["kill", "stop", "poweroff"])), Some(format!("start {node}"))),
        3 => (format!("pause {node}"), Some(format!("resume {node}"))),
        4 => (format!("cut {node} *"), Some("heal".into())),
        5 => ("cut region:primary region:standby".into(), Some("heal".into())),
        _ => (format!("failover offsets={}", pick(rng, &["group", "translated", "same"])), Some("failback".into())),
    }
}
