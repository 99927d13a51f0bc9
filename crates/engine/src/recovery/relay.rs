//! Joining the consumer and the producer of a mirror or a backup.

use crate::cluster::Cluster;
use crate::ids::Node;
use crate::trace::Trace;
use crate::world::{Input, Timer, World};

impl Cluster {
    /// Follows each input to either client. `timer` is that input, if it was one.
    pub(crate) fn relay(&mut self, world: &mut World, node: Node, timer: Option<Timer>, trace: &mut Trace) {
        let spec = self.site.spec.clone();
        let is_own = |(consumer, producer)| [Node::Consumer(consumer), Node::Producer(producer)].contains(&node);
        let Some((index, (consumer, producer))) = spec.recovery.relays().enumerate().find(|it| is_own(it.1)) else {
            return;
        };
        let may_read = match index.checked_sub(self.mirrors.len()) {
            None => self.run_mirror(world, index, timer, trace),
            Some(backup) => self.run_backup(world, backup, timer, trace),
        };
        let writer = &mut self.producers[producer.index()];
        if writer.can_take_forwarded() {
            writer.handle(&mut self.site.ctx(Node::Producer(producer), world, trace), Input::Send(0));
        }
        // One thread polls and sends, so a producer that blocks stops the reading too.
        let is_paused = !may_read || writer.is_backed_up();
        self.consumers[consumer.index()]
            .set_paused(&mut self.site.ctx(Node::Consumer(consumer), world, trace), is_paused);
    }

    /// Starts the timers of the mirror or backup that this node hosts, and says where it goes on reading.
    pub(crate) fn start_relay(&mut self, world: &mut World, host: Node, is_restart: bool, trace: &mut Trace) {
        let recovery = &self.site.spec.clone().recovery;
        if let Some(index) = recovery.mirrors.iter().position(|it| Node::Producer(it.producer) == host) {
            self.start_mirror(world, index, is_restart, trace);
        } else if let Some(index) = recovery.backups.iter().position(|it| Node::Producer(it.producer) == host) {
            self.start_backup(world, index, is_restart, trace);
        }
    }
}
