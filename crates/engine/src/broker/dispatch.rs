//! Handing each input to the part of the broker that it is for.

use super::lifecycle::Phase;
use super::state::Broker;
use crate::ctx::Ctx;
use crate::event::Status;
use crate::message::{FetchResult, Payload, Response};
use crate::view::Metric;
use crate::world::{Component, ConnId, Input, Timer};

impl Broker {
    pub fn handle(&mut self, ctx: &mut Ctx, input: Input) {
        match input {
            Input::Call { conn, id, payload } => self.handle_call(ctx, conn, id, payload),
            Input::Reply { component, conn, payload } => {
                self.handle_reply(ctx, component, conn, payload);
                self.poll(ctx, component);
            }
            Input::Timer(timer) => self.handle_timer(ctx, timer),
            Input::Terminate => {
                if self.lifecycle.handle_terminate(ctx) {
                    self.poll(ctx, Component::Heartbeat);
                }
            }
            Input::Send(_) | Input::SetRate(_) => {}
        }
        if ctx.status == Some(Status::Stopped) {
            self.close_logs(ctx);
        }
        self.complete_parked(ctx);
    }

    fn handle_timer(&mut self, ctx: &mut Ctx, timer: Timer) {
        match timer {
            Timer::Poll(component) => self.poll(ctx, component),
            Timer::Parked(conn) => self.try_complete(ctx, conn),
            Timer::Booted => {
                self.lifecycle.handle_booted(ctx);
                self.poll(ctx, Component::Heartbeat);
            }
            Timer::LogsLoaded => {
                self.load_logs(ctx);
                self.lifecycle.handle_logs_loaded(ctx);
                self.poll(ctx, Component::Heartbeat);
            }
            Timer::IsrCheck => self.check_isrs(ctx),
            Timer::WatermarkCheckpoint => self.checkpoint_watermarks(ctx),
            Timer::RetentionCheck => self.apply_retention(ctx),
            _ => {}
        }
    }

    fn handle_reply(&mut self, ctx: &mut Ctx, component: Component, conn: ConnId, payload: Payload) {
        match component {
            Component::Fetcher { leader, number } => {
                if let Payload::Response(Response::Fetch(results)) = &payload {
                    let is_adding = |result: &&FetchResult| {
                        self.partitions.find(result.partition).is_some_and(|it| it.adding.contains(&self.id))
                    };
                    let moved = results.iter().filter(|_| self.has_moves).filter(is_adding);
                    self.meters[Metric::ReassignmentBytesInPerSec] += moved.map(|it| it.outcome.bytes()).sum::<u64>();
                }
                self.fetchers.receive(ctx, (leader, number), (conn, payload), &mut self.partitions, self.disk.slow_rate)
            }
            Component::AlterPartition => {
                for result in self.alter_partition.receive(ctx, conn, payload) {
                    self.handle_proposal_result(ctx, result);
                }
            }
            Component::Heartbeat => self.lifecycle.receive(ctx, conn, payload),
            Component::MetadataLog => {
                if let Some(image) = self.metadata_fetcher.receive(ctx, conn, payload) {
                    self.image = Some(image);
                    if self.lifecycle.phase > Phase::LoadingLogs {
                        self.apply_metadata(ctx);
                    }
                }
            }
            Component::Client(_) | Component::Coordinator(_) => {}
        }
    }

    /// Does what is due in one component.
    pub(super) fn poll(&mut self, ctx: &mut Ctx, component: Component) {
        let identity = self.identity();
        match component {
            Component::Fetcher { leader, number } => {
                if self.fetchers.finish_due(ctx, (leader, number), &mut self.partitions) {
                    // Metadata may have waited for that append.
                    self.apply_metadata(ctx);
                }
                self.fetchers.send(ctx, (leader, number), &mut self.partitions, identity);
            }
            Component::AlterPartition => self.alter_partition.poll(ctx, identity, self.metadata_fetcher.active),
            Component::Heartbeat => self.lifecycle.poll(ctx, &self.standing()),
            Component::MetadataLog => self.metadata_fetcher.poll(ctx, self.metadata_offset()),
            Component::Client(_) | Component::Coordinator(_) => {}
        }
    }
}
