//! The links between hosts. Only those that differ from the usual are stored, so a large cluster costs no square.

use std::rc::Rc;

use crate::ids::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub cut: bool,
    pub latency: Time,
}

/// Hosts are numbered as by `Net::host`.
#[derive(Clone, Debug)]
pub(super) struct Links {
    usual: Link,
    /// By the lower host of a pair: the higher one, rising, and their link.
    changed: Rc<Vec<Vec<(usize, Link)>>>,
    /// By sender: the receivers that it may still be sending to, each with when it will have finished.
    busy: Vec<Vec<(usize, Time)>>,
}

impl Links {
    pub fn new(hosts: usize, latency: Time) -> Self {
        let changed = Rc::new(vec![Vec::new(); hosts]);
        Self { usual: Link { cut: false, latency }, changed, busy: vec![Vec::new(); hosts] }
    }

    pub fn between(&self, a: usize, b: usize) -> Link {
        if a == b {
            return Link { cut: false, latency: 0 };
        }
        let row = &self.changed[a.min(b)];
        row.binary_search_by_key(&a.max(b), |&(host, _)| host).map_or(self.usual, |index| row[index].1)
    }

    /// Changes a link, both ways. Returns whether that made a difference.
    pub fn change(&mut self, a: usize, b: usize, change: &dyn Fn(&mut Link)) -> bool {
        let old = self.between(a, b);
        let mut new = old;
        change(&mut new);
        if a == b || new == old {
            return false;
        }
        let row = &mut Rc::make_mut(&mut self.changed)[a.min(b)];
        match row.binary_search_by_key(&a.max(b), |&(host, _)| host) {
            Ok(index) => row[index].1 = new,
            Err(index) => row.insert(index, (a.max(b), new)),
        }
        true
    }

    /// Returns whether any link was cut.
    pub fn heal_all(&mut self) -> bool {
        let any_cut = self.changed.iter().flatten().any(|(_, link)| link.cut);
        if any_cut {
            Rc::make_mut(&mut self.changed).iter_mut().flatten().for_each(|(_, link)| link.cut = false);
        }
        any_cut
    }

    /// Queues data that takes `span` to send behind what the link is sending. Returns when it has all left.
    pub fn occupy(&mut self, from: usize, to: usize, now: Time, span: Time) -> Time {
        let (busy, mut free_at) = (&mut self.busy[from], now);
        busy.retain(|&(receiver, until)| {
            if receiver == to {
                free_at = until.max(now);
            }
            receiver != to && until > now
        });
        let done_at = (free_at + span).min(crate::NEVER);
        busy.push((to, done_at));
        done_at
    }
}
