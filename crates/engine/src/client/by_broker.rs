//! What a client keeps for each broker that it has dealt with, which in a large cluster is few of them.

use crate::ids::BrokerIx;

#[derive(Clone, Debug)]
pub(super) struct ByBroker<T> {
    /// Rising.
    brokers: Vec<BrokerIx>,
    items: Vec<T>,
}

impl<T> ByBroker<T> {
    pub fn new() -> Self {
        Self { brokers: Vec::new(), items: Vec::new() }
    }

    pub fn get(&self, broker: BrokerIx) -> Option<&T> {
        self.brokers.binary_search(&broker).ok().map(|index| &self.items[index])
    }

    pub fn get_or_insert(&mut self, broker: BrokerIx, make: impl FnOnce() -> T) -> &mut T {
        let index = self.brokers.binary_search(&broker).unwrap_or_else(|index| {
            self.brokers.insert(index, broker);
            self.items.insert(index, make());
            index
        });
        &mut self.items[index]
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (BrokerIx, &mut T)> {
        self.brokers.iter().copied().zip(&mut self.items)
    }
}

impl<T: Default> ByBroker<T> {
    pub fn entry(&mut self, broker: BrokerIx) -> &mut T {
        self.get_or_insert(broker, T::default)
    }
}
