//! An estimate in words.

use isrlab_engine::{NEVER, SECOND, Spec, Time};

use super::{Bottleneck, MoveEstimate};
use crate::words;

/// `40 s`, `12 min` or `7 h 24 min`: no finer than the arithmetic is.
fn about(span: Time) -> String {
    let (seconds, minutes) = ((span + SECOND / 2) / SECOND, (span + 30 * SECOND) / (60 * SECOND));
    match (minutes / 60, minutes % 60) {
        _ if seconds < 180 => format!("{} s", seconds.max(1)),
        (0, minutes) => format!("{minutes} min"),
        (hours @ 72.., _) => words::count((hours + 12) / 24, "day"),
        (hours, 0) => format!("{hours} h"),
        (hours, minutes) => format!("{hours} h {minutes} min"),
    }
}

/// Up to three figures, so that the rate as it is shown is enough.
fn rounded_up(rate: u64) -> u64 {
    let step = 10u64.pow(rate.max(1).ilog10().saturating_sub(2));
    rate.div_ceil(step).saturating_mul(step)
}

impl Bottleneck {
    fn name(self, spec: &Spec) -> String {
        let broker = |broker| words::broker(spec, broker);
        match self {
            Self::LeaderThrottle(it) => format!("the throttle on what {} sends", broker(it)),
            Self::FollowerThrottle(it) => format!("the throttle on what {} fetches", broker(it)),
            Self::Link(from, to) => format!("the link from {} to {}", broker(from), broker(to)),
            Self::NetworkOut(it) => format!("the network out of {}", broker(it)),
            Self::NetworkIn(it) => format!("the network into {}", broker(it)),
            Self::Disk(it) => format!("the disk of {}", broker(it)),
        }
    }
}

impl MoveEstimate {
    /// What is copied, how long that takes at `throttle`, the lowest throttle, and the one that ends it `within` a time.
    pub fn sentences(&self, spec: &Spec, throttle: Option<u64>, within: Option<Time>) -> Vec<String> {
        let mut said = Vec::new();
        if self.without_leader > 0 {
            let replicas = words::count(self.without_leader, "new replica");
            said.push(format!("The move cannot end: there is no running leader to fill {replicas} from."));
        }
        if self.replicas == 0 {
            return said;
        }
        if !self.waits_for.is_empty() {
            let (brokers, verb) =
                (words::members(spec, &self.waits_for), words::agree(self.waits_for.len(), "is", "are"));
            said.push(format!("The move cannot end while {brokers} {verb} down. The times below leave that wait out."));
        }
        said.push(format!(
            "The move copies {} into {}.",
            words::size(self.bytes),
            words::count(self.replicas, "new replica")
        ));
        let pace =
            throttle.map_or("With no throttle".into(), |rate| format!("At a throttle of {}", words::bandwidth(rate)));
        said.extend(match self.duration(throttle) {
            (NEVER, Some(limit)) => {
                Some(format!("{pace} it cannot be counted on to end: new writes alone use up {}.", limit.name(spec)))
            }
            (span, limit) => {
                limit.map(|it| format!("{pace} it takes about {}, limited by {}.", about(span), it.name(spec)))
            }
        });
        said.push(match self.lowest_throttle() {
            0 => "Nothing writes to these partitions, so any throttle finishes in the end.".into(),
            rate => format!(
                "The throttle must be above {}, which is what new writes take of it.",
                words::bandwidth(rounded_up(rate))
            ),
        });
        said.extend(within.map(|span| match (self.throttle_for(span), self.duration(None)) {
            (Some(rate), _) => {
                // Kafka's tool takes bytes a second.
                let (span, rate) = (about(span), rounded_up(rate));
                let exactly = if rate < 1000 { String::new() } else { format!(": {rate} bytes a second") };
                format!("To end within {span}, throttle at {} or more{exactly}.", words::bandwidth(rate))
            }
            (None, (_, limit)) => {
                let limit = limit.map_or(String::new(), |it| format!(", because of {}", it.name(spec)));
                format!("No throttle ends it within {}{limit}.", about(span))
            }
        }));
        if let Some(first) = self.later_lines.first() {
            let others = if self.later_lines.len() > 1 { ", like every later move, cancel and throttle" } else { "" };
            said.push(format!("Line {first} is left out of this{others}."));
        }
        said
    }
}
