//! One case of the sweep: a cluster, its faults, and the repairs that follow them.

/// Seconds from the repairs until the producers stop, and from then until everything must have settled.
const RECOVERY: u32 = 70;
const DRAINING: u32 = 130;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub header: Vec<String>,
    /// Milliseconds, and a timed line's words; in order of time.
    pub faults: Vec<(u32, String)>,
}

impl Case {
    /// The whole scenario. The repairs are derived, so that the shrinker cannot remove one.
    pub fn text(&self) -> String {
        let repaired = self.faults.last().map_or(0, |(at, _)| at.div_ceil(1000)) + 15;
        let mut lines = vec!["isrlab 1".to_owned(), format!("duration {}s", repaired + RECOVERY + DRAINING)];
        lines.extend(self.header.iter().cloned());
        lines.push(String::new());
        lines.extend(self.faults.iter().map(|(at, words)| format!("at {at}ms {words}")));
        lines.push("\n# Repairs".to_owned());
        let brokers = self.declared("brokers").flatten().collect::<Vec<_>>().join(",");
        let consumers = self.declared("consumer").filter_map(|mut words| words.next());
        let others = consumers.chain(self.declared("standby").map(|_| "region:standby"));
        let nodes = others.fold(format!("{brokers},controllers"), |list, name| format!("{list},{name}"));
        let at_once =
            ["heal".into(), format!("resume {nodes}"), format!("slow {brokers} off"), format!("start {nodes}")];
        lines.extend(at_once.map(|words| format!("at {repaired}s {words}")));
        let unslowed = [
            format!("slow-leader {brokers} off"),
            format!("limit {brokers} network=off disk=off"),
            "throttle off".into(),
        ];
        let lossless = self.declared("brokers").flatten().map(|broker| format!("loss {broker} * off"));
        lines.extend(unslowed.into_iter().chain(lossless).map(|words| format!("at {repaired}s {words}")));
        // Over a long link, small fetches may never work off a backlog.
        let standby = self.declared("standby").filter_map(|mut words| words.next()?.strip_prefix("brokers="));
        let everyone = self.declared("brokers").flatten().chain(standby.flat_map(|ids| ids.split(',')));
        lines.extend(everyone.map(|broker| format!("at {repaired}s delay {broker} * 1ms")));
        // A broker that had waited long to register may have given up just after the repairs.
        lines.push(format!("at {}s start {nodes}", repaired + RECOVERY / 2));
        let mut last = Vec::new();
        // A partition whose ELR was cleared while it was offline comes back in no other way, nor does one whose ELR
        // holds only a broker that a move has removed. Any other must by itself.
        let verbs = ["set min.insync.replicas", "reassign", "drain", "fill"];
        let clears_elr = self.faults.iter().any(|(_, words)| verbs.iter().any(|verb| words.starts_with(verb)));
        for mut topic in self.declared("topic").filter(|_| clears_elr) {
            let (name, replicas) = (topic.next().unwrap_or_default(), topic.next().unwrap_or_default());
            last.extend((0..replicas.split('/').count()).map(|number| format!("elect unclean {name}-{number}")));
        }
        last.extend(self.declared("producer").filter_map(|mut words| Some(format!("rate {} 0/s", words.next()?))));
        lines.extend(last.iter().map(|words| format!("at {}s {words}", repaired + RECOVERY)));
        // A group commits for ever, so its consumer is frozen for the last commit to settle.
        let twin = if self.declared("standby").next().is_some() { &["", "@standby"][..] } else { &[""] };
        for name in self.declared("consumer").filter_map(|mut words| words.next()) {
            lines
                .extend(twin.iter().map(|end| format!("at {}s pause {name}{end}", repaired + RECOVERY + DRAINING - 5)));
        }
        lines.join("\n") + "\n"
    }

    /// The words after `keyword`, for each header line that begins with it.
    pub(crate) fn declared(&self, keyword: &str) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        let lines = self.header.iter().map(|line| line.split(' '));
        lines.filter_map(move |mut words| (words.next() == Some(keyword)).then_some(words))
    }
}
