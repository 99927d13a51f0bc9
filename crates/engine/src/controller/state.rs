//! The voters, the metadata that the active one commits, and the serving of requests.

use std::rc::Rc;

use super::quorum::Quorum;
use crate::alarm::Alarm;
use crate::ctx::Ctx;
use crate::event::Status;
use crate::ids::{BrokerIx, MILLISECOND, MessageId, Node, Offset, PartitionIx, Time, VoterIx};
use crate::image::Image;
use crate::message::{ErrorCode, Payload, Request, Response};
use crate::recovery_spec::Region;
use crate::spec::{ElectionKind, PartitionSpec, Spec, VoterSpec};
use crate::view::{Metric, Metrics};
use crate::world::ConnId;
use crate::world::{Input, Timer};

/// How long a voter parks a fetch of the metadata log that finds nothing new.
const METADATA_FETCH_WAIT: Time = 500 * MILLISECOND;

#[derive(Clone, Debug)]
pub(crate) struct Controller {
    pub(super) region: Region,
    pub image: Rc<Image>,
    /// The metadata offset that parked fetches were last checked against.
    published: Offset,
    /// By partition: its leader, or the last one while it has none.
    pub(super) last_leaders: Rc<Vec<BrokerIx>>,
    /// How many partitions have no leader.
    pub(super) offline: usize,
    /// Those of the other region never boot here.
    pub(super) voters: Vec<Voter>,
    pub(super) quorum: Quorum,
    /// By broker; in the active voter's memory only.
    pub(super) sessions: Vec<BrokerSession>,
    pub(super) session_alarm: Alarm,
    /// The election tasks whose timers are running.
    pub(super) scheduled_elections: Vec<ElectionKind>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Voter {
    pub booted: bool,
    /// The active voter, if this one can reach it.
    pub known_active: Option<VoterIx>,
    /// Fetches of the metadata log, each with its deadline, oldest first.
    pub parked: Vec<(ConnId, MessageId, Time)>,
    /// Requests that it took as leader but cannot commit without a majority.
    pub held: Vec<(ConnId, MessageId, Request)>,
    pub meters: Metrics,
}

#[derive(Clone, Debug)]
pub(super) struct BrokerSession {
    pub last_heartbeat: Option<Time>,
    /// How far it had read the metadata log then.
    pub metadata_offset: Offset,
    /// In controlled shutdown: the offset that the others must reach to know that it no longer leads.
    pub shutdown_offset: Offset,
}

pub(super) fn is_offline(spec: &Spec, image: &Image, partition: PartitionIx) -> bool {
    image.partition(partition).leader.is_none() && image.exists(spec.partitions[partition.index()].topic)
}

impl Controller {
    pub fn new(spec: &Spec, region: Region, image: Rc<Image>) -> Self {
        let first_leader = |(index, declared): (usize, &PartitionSpec)| {
            let state = image.partition(PartitionIx::new(index));
            state.leader.or(state.last_known_leader).or(state.isr.first().copied()).unwrap_or(declared.replicas[0])
        };
        let is_up = |voter: &VoterSpec| voter.on.is_none_or(|broker| !spec.brokers[broker.index()].down);
        let voters: Vec<Voter> = spec
            .voters
            .iter()
            .enumerate()
            .map(|(index, voter)| Voter {
                booted: is_up(voter) && spec.voters_in(region).contains(&index),
                ..Voter::default()
            })
            .collect();
        Self {
            published: image.offset,
            last_leaders: Rc::new(spec.partitions.iter().enumerate().map(first_leader).collect()),
            offline: spec.partitions_in(region).filter(|&it| is_offline(spec, &image, it)).count(),
            region,
            image,
            quorum: Quorum::new(spec, region, &voters.iter().map(|voter| voter.booted).collect::<Vec<_>>()),
            voters,
            sessions: Vec::new(),
            session_alarm: Alarm::default(),
            scheduled_elections: Vec::new(),
        }
    }

    pub fn last_leader(&self, partition: PartitionIx) -> BrokerIx {
        self.last_leaders[partition.index()]
    }

    /// A voter as it is at time 0.
    pub fn settle(&mut self, ctx: &mut Ctx, voter: VoterIx) {
        self.voters[voter.index()].known_active = self.active();
        if self.voters[voter.index()].booted {
            ctx.listen();
        }
        if self.active() == Some(voter) {
            self.take_charge(ctx, true);
        }
    }

    pub fn start(&mut self, ctx: &mut Ctx) {
        ctx.at(ctx.now + ctx.spec.startup, Timer::Booted);
    }

    pub fn die(&mut self, voter: VoterIx, gracefully: bool) {
        self.voters[voter.index()] = Voter::default();
        self.quorum.note_death(voter, gracefully);
    }

    pub fn handle(&mut self, ctx: &mut Ctx, voter: VoterIx, input: Input) {
        match input {
            Input::Call { conn, id, payload: Payload::Request(request) } => self.serve(ctx, voter, conn, id, request),
            Input::Timer(Timer::Booted) => {
                self.voters[voter.index()].booted = true;
                ctx.listen();
                ctx.review_quorum_at(ctx.now);
                ctx.status = Some(Status::Running).filter(|_| ctx.spec.host_of(ctx.me) == Node::Voter(voter));
            }
            Input::Timer(Timer::Parked(conn)) => {
                let parked = &mut self.voters[voter.index()].parked;
                if let Some(index) = parked.iter().position(|&(waiting, _, until)| waiting == conn && until <= ctx.now)
                {
                    let (_, id, _) = parked.remove(index);
                    ctx.respond(conn, id, Response::MetadataLogFetch(Ok(None)));
                }
            }
            Input::Timer(timer) => self.run_task(ctx, timer),
            Input::Terminate => ctx.status = Some(Status::Stopped),
            Input::Call { .. } | Input::Reply { .. } | Input::Send(_) | Input::SetRate(_) => {}
        }
        self.publish(ctx);
    }

    fn serve(&mut self, ctx: &mut Ctx, voter: VoterIx, conn: ConnId, id: MessageId, request: Request) {
        let leads = self.quorum.leader == Some(voter);
        let state = &mut self.voters[voter.index()];
        let response = match request {
            Request::ApiVersions => Response::ApiVersions,
            Request::MetadataLogFetch { .. } if !leads => Response::MetadataLogFetch(Err(state.known_active)),
            Request::MetadataLogFetch { offset } if offset < self.image.offset => {
                Response::MetadataLogFetch(Ok(Some(self.image.clone())))
            }
            Request::MetadataLogFetch { .. } => {
                state.parked.push((conn, id, ctx.now + METADATA_FETCH_WAIT));
                return ctx.after(METADATA_FETCH_WAIT, Timer::Parked(conn));
            }
            _ if leads && !self.quorum.has_majority => return state.held.push((conn, id, request)),
            Request::BrokerRegistration { broker, incarnation, previous_broker_epoch } => {
                Response::BrokerRegistration(if leads {
                    self.register(ctx, broker, incarnation, previous_broker_epoch)
                } else {
                    Err(ErrorCode::NotController)
                })
            }
            Request::BrokerHeartbeat(heartbeat) => Response::BrokerHeartbeat(if leads {
                self.heartbeat(ctx, heartbeat)
            } else {
                Err(ErrorCode::NotController)
            }),
            Request::AlterPartition { broker, broker_epoch, proposals } => Response::AlterPartition(if leads {
                self.alter_partitions(ctx, broker, broker_epoch, &proposals)
            } else {
                Err(ErrorCode::NotController)
            }),
            _ => return,
        };
        ctx.respond(conn, id, response);
    }

    /// Adds to the metadata log.
    pub(super) fn commit(&mut self) -> &mut Image {
        let image = Rc::make_mut(&mut self.image);
        image.offset += 1;
        image
    }

    /// Answers the parked fetches of the metadata log, if it has grown.
    pub fn publish(&mut self, ctx: &mut Ctx) {
        if self.published < self.image.offset
            && let Some(leader) = self.quorum.leader
        {
            self.published = self.image.offset;
            for (conn, id, _) in self.voters[leader.index()].parked.drain(..) {
                ctx.respond(conn, id, Response::MetadataLogFetch(Ok(Some(self.image.clone()))));
            }
        }
    }

    /// Only the active voter's count: the standbys mirror its figures.
    pub fn add_metrics(&self, spec: &Spec, total: &mut Metrics) {
        let Some(active) = self.active() else { return };
        total.0.iter_mut().zip(self.voters[active.index()].meters.0).for_each(|(sum, own)| *sum += own);
        let hidden = (spec.shown_partitions()..spec.partitions.len()).map(PartitionIx::new);
        let hidden =
            hidden.filter(|&it| spec.region_of_partition(it) == self.region && is_offline(spec, &self.image, it));
        total[Metric::OfflinePartitionsCount] += (self.offline - hidden.count()) as u64;
    }
}
