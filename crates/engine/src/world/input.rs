//! What a state machine is handed: timers, messages and signals.

use super::address::{Component, ConnId};
use crate::ids::MessageId;
use crate::message::Payload;
use crate::spec::{ElectionKind, Rate};

#[derive(Clone, Debug)]
pub(crate) enum Input {
    Timer(Timer),
    /// On a connection that it opened for `component`.
    Reply {
        component: Component,
        conn: ConnId,
        payload: Payload,
    },
    /// On a connection that it accepted.
    Call {
        conn: ConnId,
        id: MessageId,
        payload: Payload,
    },
    /// SIGTERM.
    Terminate,
    /// A producer's application is to make this many records at once.
    Send(u32),
    /// A producer's application is to go on at this rate.
    SetRate(Rate),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Timer {
    /// The JVM is up.
    Booted,
    /// Something may be due on the connections of this component.
    Poll(Component),
    /// A parked request may have timed out.
    Parked(ConnId),
    LogsLoaded,
    IsrCheck,
    WatermarkCheckpoint,
    /// The controller's tasks, each void once the quorum has moved to another term.
    SessionCheck {
        term: u32,
    },
    Elect {
        kind: ElectionKind,
        term: u32,
    },
    /// A client's I/O loop wakes.
    ClientPoll,
    /// A producer's application may have a record to send.
    Application,
    RetentionCheck,
    Mirror(MirrorTask),
    /// A periodic backup is due.
    Backup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MirrorTask {
    FlushOffsets,
    EmitCheckpoints,
    SyncGroups,
    SyncSettings,
}
