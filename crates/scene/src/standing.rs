//! How a broker stands, in the words and the sign of its row.

use isrlab_analysis::{Role, words};
use isrlab_engine::{Node, Status, Time};
use isrlab_scenario::{Detail, names};

use crate::moment::{Moment, Replica, seconds_left};

const TICK: &str = "M-5 0l3.5 3.5L5-4";
const POWER: &str = "M0-6v6M-3.8-3.8a5.4 5.4 0 1 0 7.6 0";
const PAUSE: &str = "M-2.5-5v10M2.5-5v10";
const PLUS: &str = "M0-5v10M-5 0h10";
const BEHIND: &str = "M0-5v6M0 5v.1";

pub(crate) struct Standing {
    pub tone: &'static str,
    pub role: &'static str,
    pub dial: Dial,
    /// In full and in short.
    pub detail: [String; 2],
}

pub(crate) enum Dial {
    Star,
    Glyph(&'static str),
    /// A draining ring: its tone, the time left and the whole.
    Timer(&'static str, Time, Time),
}

impl Standing {
    pub fn of(moment: &Moment, replica: &Replica) -> Self {
        let status = moment.sim.status(replica.node());
        let mut standing = match replica.role {
            Role::Leader => {
                let detail = match replica.belief().filter(|belief| belief.leading.is_some()) {
                    Some(belief) if belief.isr.len() < belief.min_isr => "refuses acks=all",
                    Some(_) => "takes the writes",
                    None => "not told yet",
                };
                let mut standing = Self::new("info", "Leader", Dial::Star, detail);
                if moment.has_old_isr() {
                    standing.detail =
                        [format!("has not heard of the new ISR yet, and {detail}"), "has not heard yet".into()];
                }
                standing
            }
            Role::Zombie => Self::new("bad", "Zombie leader", Dial::Star, "thinks that it leads"),
            Role::InSync => Self::in_sync(moment, replica),
            Role::OutOfSync
                if moment.sim.metadata().reassignment(moment.partition).adding.contains(&replica.broker) =>
            {
                Self::new("control", "New replica", Dial::Glyph(PLUS), why_out(moment, replica))
            }
            Role::OutOfSync => Self::new("warn", "Out of sync", Dial::Glyph(BEHIND), why_out(moment, replica)),
            Role::Absent => Self::new("plain", "No replica", Dial::Glyph(POWER), "holds no copy"),
            Role::Starting => Self::new("plain", "Starting", Dial::Glyph(POWER), "not serving yet"),
            Role::Paused => Self::new("warn", "Paused", Dial::Glyph(PAUSE), "process frozen"),
            Role::Down => {
                let fenced = if moment.is_fenced(replica) { "written off (fenced)" } else { "not fenced yet" };
                let (role, detail) = match status {
                    Status::Killed => ("Crashed", fenced),
                    Status::PoweredOff => ("Powered off", fenced),
                    _ => ("Stopped", "shut down cleanly"),
                };
                Self::new("plain", role, Dial::Glyph(POWER), detail)
            }
        };
        if moment.state.elr.contains(&replica.broker) {
            standing.say("may still lead (ELR)");
        }
        if status == Status::Stopping {
            standing.say("shutting down");
        } else if let Some(rate) = moment.sim.slow_disk(replica.broker).filter(|_| status == Status::Running) {
            standing.detail = [format!("slow disk: {}", names::rate(rate)), "slow disk".to_owned()];
        }
        if let Some(left) = moment.session_left(replica) {
            standing.dial = Dial::Timer("control", left, moment.spec.cluster.broker_session_timeout);
            standing.count_down("session ends", "fenced", left);
        }
        standing
    }

    fn new(tone: &'static str, role: &'static str, dial: Dial, detail: &str) -> Self {
        Self { tone, role, dial, detail: [detail.to_owned(), detail.to_owned()] }
    }

    fn say(&mut self, detail: &str) {
        self.detail = [detail.to_owned(), detail.to_owned()];
    }

    fn count_down(&mut self, long: &str, short: &str, left: Time) {
        self.detail = [long, short].map(|what| format!("{what} in {} s", seconds_left(left)));
    }

    /// A follower in the ISR. Its lag clock shows once it falls behind.
    fn in_sync(moment: &Moment, replica: &Replica) -> Self {
        let cluster = &moment.spec.cluster;
        let mut standing = Self::new("good", "Follower", Dial::Glyph(TICK), "waits for a leader");
        let Some((leader, leading)) = moment.acting_leader() else { return standing };
        let limit = cluster.replica_lag_time_max;
        match moment.lag(replica.broker) {
            None if replica.follows() != Some(leader.broker) => standing.say("not fetching yet"),
            None if moment.sim.is_cut(replica.node(), leader.node()) => standing.say("cut off"),
            None => {
                let from = [words::broker(moment.spec, leader.broker), format!("B{}", moment.id(leader.broker))];
                standing.detail = from.map(|leader| format!("copies from {leader}"));
            }
            Some(_) if cluster.replica_lag_max_messages.is_some() || !moment.detail.has(Detail::ISR) => {
                standing.say("behind")
            }
            Some(lag) => {
                standing = Self::new("warn", "Lagging", Dial::Timer("warn", limit - lag, limit), "leaving the ISR");
                if lag <= limit {
                    standing.count_down("lag limit", "limit", limit - lag);
                } else if leading.proposed_isr.is_none() {
                    standing.count_down("next ISR check", "check", leading.next_isr_check - moment.now);
                }
            }
        }
        standing
    }
}

fn why_out(moment: &Moment, replica: &Replica) -> &'static str {
    match replica.follows() {
        None if replica.belief().is_some_and(|belief| belief.leader.is_some()) => "not fetching",
        None => "has no leader",
        Some(leader) if moment.sim.is_cut(replica.node(), Node::Broker(leader)) => "cut off",
        Some(leader) if !moment.sim.status(Node::Broker(leader)).is_alive() => "its leader is down",
        Some(_) if moment.is_fenced(replica) => "fenced: may not join",
        // Under a throttle it may well be falling further behind.
        Some(_) if crate::moves::throttle(moment, replica).is_some() => "copying",
        Some(_) => "catching up",
    }
}
