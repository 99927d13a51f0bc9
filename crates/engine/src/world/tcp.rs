//! What each host's kernel does: ordered delivery, resets, and resends while a link is silent.

use super::address::{Address, Component, ConnId, Side};
use super::agenda::Job;
use super::input::Input;
use super::links::Link;
use super::pipes::{Pipe, transfer_time};
use super::state::World;
use crate::cause_log::Note;
use crate::ids::{MILLISECOND, MessageId, SECOND, Time};
use crate::message::{FetchOutcome, Flight, Packet, Payload, Request, Response};
use crate::random::mix;
use crate::trace::Trace;

/// The least that any packet takes, even within a host.
const LOOPBACK: Time = 50;
/// When Linux resends a SYN, in seconds after the first.
const SYN_RESENDS: [Time; 10] = [1, 2, 3, 4, 5, 7, 11, 19, 35, 67];
const MIN_RESEND_TIMEOUT: Time = 206 * MILLISECOND;
const MAX_RESEND_TIMEOUT: Time = 120 * SECOND;
/// How often the kernel resends for a socket that its process has closed.
const ORPHAN_RESENDS: u32 = 8;

impl World {
    pub fn listen(&mut self, address: Address) {
        self.listening[address.index()] = true;
    }

    /// A connection whose handshake is still to come, or was made before time 0.
    pub fn open(&mut self, client: Address, server: Address, component: Component) -> ConnId {
        self.connections.open(client, server, component)
    }

    /// False once this end has closed, or its kernel has heard that the other has.
    pub fn is_open(&mut self, id: ConnId, side: Side) -> bool {
        self.connections.socket(id, side).is_some_and(|socket| socket.open)
    }

    /// What this end had not got through is given up with it.
    pub fn close(&mut self, id: ConnId, side: Side, trace: &mut Trace) {
        let Some(connection) = self.connections.find(id) else { return };
        let socket = &mut connection.ends[side as usize];
        let (address, never_connected) = (socket.address, is_unsent_connect(&socket.stalled));
        socket.open = false;
        socket.stalled.clear();
        if never_connected {
            connection.ends[Side::Server as usize].open = false;
        } else if self.host(address).powered_off_by.is_none() {
            self.send(id, side, Payload::Reset, None, trace);
        }
        self.connections.release(id);
    }

    /// The process is gone: the kernel closes its sockets, in silence if the power is off.
    pub fn close_all(&mut self, address: Address, trace: &mut Trace) {
        self.listening[address.index()] = false;
        for id in self.connections.touching(address) {
            for side in [Side::Client, Side::Server] {
                let Some(connection) = self.connections.find(id) else { continue };
                let (own, peer) = (&connection.ends[side as usize], &connection.ends[side.other() as usize]);
                let is_in_use = own.open || !own.stalled.is_empty();
                if own.address == address && is_in_use && !is_unsent_connect(&peer.stalled) {
                    self.close(id, side, trace);
                }
            }
        }
    }

    pub fn send(&mut self, id: ConnId, side: Side, payload: Payload, reply_to: Option<MessageId>, trace: &mut Trace) {
        self.messages_sent = self.messages_sent.wrapping_add(1);
        let packet = Packet { id: MessageId(self.messages_sent), reply_to, origin: self.origin, payload };
        self.transmit(id, side, packet, trace);
    }

    fn transmit(&mut self, id: ConnId, side: Side, packet: Packet, trace: &mut Trace) {
        let Some(socket) = self.connections.socket(id, side) else { return };
        if socket.stalled.is_empty() {
            socket.resends = 0;
            self.launch(id, side, packet, trace);
        } else {
            socket.stalled.push(packet);
        }
    }

    /// Puts a packet on the wire, or keeps it for a resend if the wire swallows it.
    fn launch(&mut self, id: ConnId, side: Side, packet: Packet, trace: &mut Trace) {
        let Some(connection) = self.connections.find(id) else { return };
        let (from, to) = (connection.ends[side as usize].address, connection.ends[side.other() as usize].address);
        let last_arrival = connection.ends[side as usize].last_arrival;
        let (now, sender, receiver) = (self.now, self.host_index(from), self.host_index(to));
        let link = self.links.between(sender, receiver);
        let draw =
            |salt: u64| mix(mix(self.seed ^ mix(now as u64)) ^ (sender as u64) << 40 ^ (receiver as u64) << 20 ^ salt);
        let lost_by = link.loss.filter(|loss| draw(id.serial.into()) % 1_000_000 < loss.0.into()).map(|loss| loss.1);
        let dropped_by = link.cut_by.or(self.host(to).powered_off_by).or(lost_by);
        let leaves = if dropped_by.is_none() { self.carry([from, to], link, &packet.payload, trace) } else { now };
        let arrives = last_arrival.max(leaves + link.latency.max(LOOPBACK));
        if let Some(line) = link.cut_by {
            trace.note(|| Note::Dropped { ends: [self.node(from), self.node(to)], line });
        } else if let Some(line) = link.delayed_by.filter(|_| dropped_by.is_none()) {
            let ends = [self.node(from), self.node(to)];
            trace.note(|| Note::Delayed { ends, line, from: leaves, until: leaves + link.latency });
        }
        if let Some(flights) = &mut trace.flights {
            let Packet { id, reply_to, origin, payload } = packet.clone();
            let (from, to, dropped) = (self.node(from), self.node(to), dropped_by.is_some());
            flights.push(Flight { id, reply_to, origin, from, to, sent: now, arrives, dropped, dropped_by, payload });
        }
        let Some(socket) = self.connections.socket(id, side) else { return };
        if dropped_by.is_some() {
            let resend_at = now + resend_delay(&packet.payload, socket.resends, link.latency);
            socket.resend_at = resend_at;
            socket.stalled.insert(0, packet);
            if let Some(line) = lost_by.filter(|_| dropped_by == lost_by) {
                trace.note(|| Note::Delayed {
                    ends: [self.node(from), self.node(to)],
                    line,
                    from: now,
                    until: resend_at,
                });
            }
            self.schedule(from, resend_at, Job::Resend { conn: id, from: side }, trace);
        } else {
            socket.last_arrival = arrives;
            self.agenda.push(arrives, Job::Arrival { conn: id, to: side.other(), packet });
        }
    }

    /// Returns when the records in a packet are through the link and all else that they share with other traffic.
    fn carry(&mut self, [from, to]: [Address; 2], link: Link, payload: &Payload, trace: &mut Trace) -> Time {
        let (now, (bytes, old_bytes)) = (self.now, record_bytes(payload));
        if bytes == 0 {
            return now;
        }
        let (sender, receiver, ends) = (self.host_index(from), self.host_index(to), [self.node(from), self.node(to)]);
        let rate = link.loss.map_or(self.bandwidth, |loss| self.bandwidth.min(rate_under_loss(loss.0, link.latency)));
        let mut done = self.links.occupy(sender, receiver, now, transfer_time(bytes, rate));
        let mut slowed_by = link.loss.filter(|_| rate < self.bandwidth).map(|loss| loss.1);
        let mut pass = |pipe: &mut Pipe, bytes| {
            let through = pipe.pass(now, bytes);
            if through > done {
                (done, slowed_by) = (through, pipe.line);
            }
        };
        if let Some(region) = self.links.crossing(sender, receiver) {
            pass(&mut self.between_regions[region as usize], bytes);
        }
        if !self.pipes.is_empty() {
            pass(&mut self.pipes[sender].outgoing, bytes);
            pass(&mut self.pipes[receiver].incoming, bytes);
            pass(&mut self.pipes[receiver].disk, bytes);
            if old_bytes > 0 {
                pass(&mut self.pipes[sender].disk, old_bytes);
            }
        }
        slowed_by.into_iter().for_each(|line| trace.note(|| Note::Delayed { ends, line, from: now, until: done }));
        done
    }

    pub fn resend(&mut self, id: ConnId, side: Side, trace: &mut Trace) {
        let now = self.now;
        let Some(socket) = self.connections.socket(id, side).filter(|it| !it.stalled.is_empty() && it.resend_at == now)
        else {
            return;
        };
        socket.resends += 1;
        if !socket.open && socket.resends > ORPHAN_RESENDS {
            return socket.stalled.clear();
        }
        let first = socket.stalled.remove(0);
        self.launch(id, side, first, trace);
        // If that got through, all that waited behind it follows.
        if let Some(socket) = self.connections.socket(id, side).filter(|socket| socket.resend_at == now) {
            std::mem::take(&mut socket.stalled).into_iter().for_each(|packet| self.transmit(id, side, packet, trace));
        }
    }

    /// What the process at that end is handed, if the kernel does not deal with the packet itself.
    pub fn arrive(&mut self, id: ConnId, side: Side, packet: Packet, trace: &mut Trace) -> Option<(Address, Input)> {
        let connection = self.connections.find(id)?;
        let (component, sender_open) = (connection.component, connection.ends[side.other() as usize].open);
        let (address, open) = (connection.ends[side as usize].address, connection.ends[side as usize].open);
        if self.host(address).powered_off_by.is_some() {
            if sender_open {
                self.transmit(id, side.other(), packet, trace);
            }
            return None;
        }
        match packet.payload {
            Payload::Reset => {
                self.connections.socket(id, side)?.open = false;
                self.connections.release(id);
            }
            Payload::Connect if open && self.listening[address.index()] => {
                self.send(id, side, Payload::Accept, Some(packet.id), trace);
                return None;
            }
            _ if !open || matches!(packet.payload, Payload::Connect) => {
                self.close(id, side, trace);
                return None;
            }
            _ => {}
        }
        let input = match side {
            Side::Client => Input::Reply { component, conn: id, payload: packet.payload },
            Side::Server => Input::Call { conn: id, id: packet.id, payload: packet.payload },
        };
        open.then_some((address, input))
    }
}

fn is_unsent_connect(stalled: &[Packet]) -> bool {
    stalled.first().is_some_and(|packet| matches!(packet.payload, Payload::Connect))
}

fn resend_delay(payload: &Payload, resends: u32, latency: Time) -> Time {
    let resends = resends as usize;
    match payload {
        Payload::Connect | Payload::Accept if resends < SYN_RESENDS.len() => {
            (SYN_RESENDS[resends] - resends.checked_sub(1).map_or(0, |last| SYN_RESENDS[last])) * SECOND
        }
        // The first resend is a tail loss probe, which does not double the timeout.
        _ => ((MIN_RESEND_TIMEOUT + 2 * latency).saturating_mul(1 << resends.saturating_sub(1).min(10)))
            .min(MAX_RESEND_TIMEOUT),
    }
}

/// The most bytes a second that TCP keeps up when it loses this many packets in a million: the Mathis bound, of about
/// 1.22 segments a round trip over the root of the share that is lost.
fn rate_under_loss(per_million: u32, latency: Time) -> u64 {
    const SEGMENT: u64 = 1448;
    SEGMENT * 1220 * SECOND as u64 / u64::from(per_million.isqrt().max(1)) / (2 * latency.max(LOOPBACK)) as u64
}

/// Only records are large enough to take time on a link. Returns their bytes, and how many of those are old ones.
fn record_bytes(payload: &Payload) -> (u64, u64) {
    match payload {
        Payload::Request(Request::Produce(request)) => {
            (request.batches.iter().map(|(_, it)| u64::from(it.bytes)).sum(), 0)
        }
        Payload::Response(Response::Fetch(results)) => results.iter().fold((0, 0), |(all, old), result| {
            let bytes = result.outcome.bytes();
            (all + bytes, old + if matches!(result.outcome, FetchOutcome::OldBytes(_)) { bytes } else { 0 })
        }),
        _ => (0, 0),
    }
}
