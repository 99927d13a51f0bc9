//! What each host's kernel does: ordered delivery, resets, and resends while a link is silent.

use super::{Conn, ConnId, End, Lane, Side};
use crate::agenda::{Input, Job};
use crate::ctx::Ctx;
use crate::ids::{MILLISECOND, Node, SECOND, Time};
use crate::message::{Flight, Payload, Request, Response};

/// The least that any packet takes, even within a host.
const LOOPBACK: Time = 50;
/// When Linux resends a SYN, in seconds after the first.
const SYN_RESENDS: [Time; 10] = [1, 2, 3, 4, 5, 7, 11, 19, 35, 67];
const MIN_RESEND_TIMEOUT: Time = 206 * MILLISECOND;
const MAX_RESEND_TIMEOUT: Time = 120 * SECOND;
/// How often the kernel resends for a socket that its process has closed.
const ORPHAN_RESENDS: u32 = 8;

/// The sockets of the node that is running.
impl Ctx<'_> {
    pub fn listen(&mut self) {
        let node = self.net.index(self.me);
        self.net.listening[node] = true;
    }

    pub fn connect(&mut self, server: Node, lane: Lane) -> ConnId {
        let conn = self.connected(server, lane);
        self.transmit(conn, Side::Client, Payload::Connect);
        conn
    }

    /// A connection that was made before time 0.
    pub fn connected(&mut self, server: Node, lane: Lane) -> ConnId {
        let net = &mut *self.net;
        let slot = net.free.pop().unwrap_or_else(|| {
            net.conns.push(None);
            net.conns.len() as u32 - 1
        });
        net.serial += 1;
        let end = |node| End { node, open: true, last_arrival: 0, stalled: Vec::new(), resends: 0, resend_at: 0 };
        net.conns[slot as usize] = Some(Conn { serial: net.serial, lane, ends: [end(self.me), end(server)] });
        ConnId { serial: net.serial, slot }
    }

    pub fn request(&mut self, conn: ConnId, request: Request) {
        self.transmit(conn, Side::Client, Payload::Request(request));
    }

    pub fn respond(&mut self, conn: ConnId, response: Response) {
        self.transmit(conn, Side::Server, Payload::Response(response));
    }

    /// False once this end has closed, or its kernel has heard that the other has.
    pub fn is_open(&mut self, id: ConnId, side: Side) -> bool {
        self.net.end(id, side).is_some_and(|end| end.open)
    }

    /// What this end had not got through is given up with it.
    pub fn close(&mut self, id: ConnId, side: Side) {
        let powered = self.net.powered[self.net.host(self.me)];
        let Some(conn) = self.net.conn(id) else { return };
        let end = &mut conn.ends[side as usize];
        let never_connected = matches!(end.stalled.first(), Some(Payload::Connect));
        end.open = false;
        end.stalled.clear();
        if never_connected {
            conn.ends[Side::Server as usize].open = false;
        } else if powered {
            self.transmit(id, side, Payload::Reset);
        }
        self.net.release(id);
    }

    /// The process is gone: the kernel closes its sockets, in silence if the power is off.
    pub fn close_all(&mut self) {
        let node = self.net.index(self.me);
        self.net.listening[node] = false;
        for slot in 0..self.net.conns.len() {
            for side in [Side::Client, Side::Server] {
                let Some(conn) = &self.net.conns[slot] else { continue };
                let (end, peer) = (&conn.ends[side as usize], &conn.ends[side.other() as usize]);
                let unaccepted = matches!(peer.stalled.first(), Some(Payload::Connect));
                if end.node == self.me && !unaccepted && (end.open || !end.stalled.is_empty()) {
                    self.close(ConnId { serial: conn.serial, slot: slot as u32 }, side);
                }
            }
        }
    }
}

/// The kernel and the wire.
impl Ctx<'_> {
    fn transmit(&mut self, id: ConnId, side: Side, payload: Payload) {
        let Some(end) = self.net.end(id, side) else { return };
        if end.stalled.is_empty() {
            end.resends = 0;
            self.launch(id, side, payload);
        } else {
            end.stalled.push(payload);
        }
    }

    /// Puts a packet on the wire, or keeps it for a resend if the wire swallows it.
    fn launch(&mut self, id: ConnId, side: Side, payload: Payload) {
        let Some(conn) = self.net.conn(id) else { return };
        let (from, to) = (conn.ends[side as usize].node, conn.ends[side.other() as usize].node);
        let last_arrival = conn.ends[side as usize].last_arrival;
        let (sender, receiver) = (self.net.host(from), self.net.host(to));
        let link = self.net.links.between(sender, receiver);
        let dropped = link.cut || !self.net.powered[receiver];
        let leaves = record_bytes(&payload).filter(|_| !dropped).map_or(self.now, |bytes| {
            let sending = bytes.saturating_mul(SECOND as u64) / self.spec.bandwidth.max(1);
            self.net.links.occupy(sender, receiver, self.now, sending.min(crate::NEVER as u64) as Time)
        });
        let arrives = last_arrival.max(leaves + link.latency.max(LOOPBACK));
        if let Some(flights) = &mut self.trace.flights {
            flights.push(Flight { from, to, sent: self.now, arrives, dropped, payload: payload.clone() });
        }
        let Some(end) = self.net.end(id, side) else { return };
        if dropped {
            end.resend_at = self.now + resend_delay(&payload, end.resends, link.latency);
            end.stalled.insert(0, payload);
            self.agenda.push(end.resend_at, Job::Resend { conn: id, from: side });
        } else {
            end.last_arrival = arrives;
            self.agenda.push(arrives, Job::Arrival { conn: id, to: side.other(), payload });
        }
    }

    pub fn resend(&mut self, id: ConnId, side: Side) {
        let now = self.now;
        let Some(end) = self.net.end(id, side).filter(|end| !end.stalled.is_empty() && end.resend_at == now) else {
            return;
        };
        end.resends += 1;
        if !end.open && end.resends > ORPHAN_RESENDS {
            return end.stalled.clear();
        }
        let first = end.stalled.remove(0);
        self.launch(id, side, first);
        // If that got through, so does all that waited behind it.
        if let Some(end) = self.net.end(id, side).filter(|end| end.resend_at == now) {
            std::mem::take(&mut end.stalled).into_iter().for_each(|payload| self.launch(id, side, payload));
        }
    }

    /// What the process at that end is handed, if the kernel does not deal with the packet itself.
    pub fn arrive(&mut self, id: ConnId, side: Side, payload: Payload) -> Option<(Node, Input)> {
        let conn = self.net.conn(id)?;
        let (lane, node, open) = (conn.lane, conn.ends[side as usize].node, conn.ends[side as usize].open);
        let sender_open = conn.ends[side.other() as usize].open;
        self.me = node;
        if !self.net.powered[self.net.host(node)] {
            if sender_open {
                self.transmit(id, side.other(), payload);
            }
            return None;
        }
        match payload {
            Payload::Reset => {
                self.net.end(id, side)?.open = false;
                self.net.release(id);
            }
            Payload::Connect if open && self.net.listening[self.net.index(node)] => {
                self.transmit(id, side, Payload::Accept);
                return None;
            }
            _ if !open || matches!(payload, Payload::Connect) => {
                self.close(id, side);
                return None;
            }
            _ => {}
        }
        let input = match side {
            Side::Client => Input::Reply { lane, conn: id, payload },
            Side::Server => Input::Call { conn: id, payload },
        };
        open.then_some((node, input))
    }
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

/// Only records are large enough to take time on a link.
fn record_bytes(payload: &Payload) -> Option<u64> {
    let bytes: u64 = match payload {
        Payload::Request(Request::Produce(request)) => request.batches.iter().map(|(_, b)| u64::from(b.bytes)).sum(),
        Payload::Response(Response::Fetch(results)) => {
            results.iter().flat_map(|result| result.outcome.batches()).map(|stored| u64::from(stored.batch.bytes)).sum()
        }
        _ => 0,
    };
    (bytes > 0).then_some(bytes)
}
