//! The links between hosts. Only those that differ from the usual are stored, so a large cluster costs no square.

use std::rc::Rc;

use crate::ids::{NEVER, Time};
use crate::recovery_spec::Region;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// The scenario line that cut it, while it is cut.
    pub cut_by: Option<u32>,
    pub latency: Time,
    /// The scenario line that set `latency`, unless that is the usual one.
    pub delayed_by: Option<u32>,
    /// How many packets in a million it loses, and the line that said so.
    pub loss: Option<(u32, u32)>,
}

impl Link {
    fn intact(latency: Time) -> Self {
        Self { cut_by: None, latency, delayed_by: None, loss: None }
    }
}

/// A host goes by the address of the node that owns it.
#[derive(Clone, Debug)]
pub(super) struct Links {
    usual: Link,
    between_regions: Link,
    /// By host.
    regions: Rc<[Region]>,
    /// By the lower host of a pair: the higher one, rising, and their link.
    changed: Rc<Vec<Vec<(usize, Link)>>>,
    /// By sender: the receivers that it may still be sending to, each with when it will have finished.
    busy: Vec<Vec<(usize, Time)>>,
}

impl Links {
    pub fn new(latency: Time, between_regions: Time, regions: Rc<[Region]>) -> Self {
        let (changed, busy) = (Rc::new(vec![Vec::new(); regions.len()]), vec![Vec::new(); regions.len()]);
        Self { usual: Link::intact(latency), between_regions: Link::intact(between_regions), regions, changed, busy }
    }

    /// The region that a packet goes to, if it leaves its own.
    pub fn crossing(&self, from: usize, to: usize) -> Option<Region> {
        Some(self.regions[to]).filter(|&region| region != self.regions[from])
    }

    /// The link as it is before any timed line.
    pub fn intact(&self, a: usize, b: usize) -> Link {
        if self.crossing(a, b).is_some() { self.between_regions } else { self.usual }
    }

    pub fn between(&self, a: usize, b: usize) -> Link {
        if a == b {
            return Link::intact(0);
        }
        let row = &self.changed[a.min(b)];
        row.binary_search_by_key(&a.max(b), |&(host, _)| host).map_or(self.intact(a, b), |index| row[index].1)
    }

    /// Changes a link, both ways. Returns whether that made a difference.
    pub fn change(&mut self, a: usize, b: usize, change: &dyn Fn(&mut Link)) -> bool {
        let old = self.between(a, b);
        let mut new = old;
        change(&mut new);
        new.delayed_by = new.delayed_by.filter(|_| new.latency > self.intact(a, b).latency);
        let effect = |link: Link| (link.cut_by.is_some(), link.latency, link.loss.map(|loss| loss.0));
        if a == b || effect(new) == effect(old) {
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
        let any_cut = self.changed.iter().flatten().any(|(_, link)| link.cut_by.is_some());
        if any_cut {
            Rc::make_mut(&mut self.changed).iter_mut().flatten().for_each(|(_, link)| link.cut_by = None);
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
        let done_at = (free_at + span).min(NEVER);
        busy.push((to, done_at));
        done_at
    }
}
