//! How writes to one partition fared over time.

use isrlab_engine::rules::PartitionState;
use isrlab_engine::{ErrorCode, Event, Node, PartitionIx, ProducerIx, SECOND, Spec, Time};
use isrlab_scenario::sorted_by_key;

use super::ledger::Rejection;
use super::play::Run;
use super::records::Fate;
use super::span::{Span, continue_with};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteState {
    Idle,
    Acked,
    /// A record has been sent that will fail, or take longer than a healthy write.
    Waiting,
    Rejected(ErrorCode),
    NoLeader,
    /// The topic's producers have all failed over.
    OnStandby,
}

/// One producer meeting one error again and again, with no acknowledgement between.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ErrorStreak {
    pub from: Time,
    pub last: Time,
    /// When it no longer describes the producer.
    pub to: Time,
    pub producer: ProducerIx,
    pub error: ErrorCode,
    pub hidden: bool,
}

/// The longest gap between two writes of a producer to one partition that is not a pause.
pub(crate) fn longest_usual_gap(spec: &Spec, producer: ProducerIx) -> Time {
    let producer = &spec.producers[producer.index()];
    let turns = if producer.partition.is_some() { 1 } else { spec.topics[producer.topic.index()].partitions.len() };
    let interval = (turns as u64).saturating_mul(SECOND as u64 * 1_000_000).checked_div(producer.rate.0).unwrap_or(0);
    (interval.min(40 * SECOND as u64) as Time * 3 / 2).max(2 * SECOND + 2 * spec.latency)
}

/// When each acknowledgement came, and to whom. In a calm stretch most are left out, unless it `matters`.
fn acks(run: &Run, partition: PartitionIx, matters: &dyn Fn(Time, Time) -> bool) -> Vec<(Time, ProducerIx)> {
    let mut acks = Vec::new();
    run.ledger.skim(partition, matters, &mut |name, record, _| {
        acks.extend((record.fate == Fate::Acked).then_some((record.settled, name.producer)))
    });
    sorted_by_key(acks, |ack| ack.0)
}

fn is_trouble(span: &Span<WriteState>) -> bool {
    !matches!(span.value, WriteState::Idle | WriteState::Acked | WriteState::OnStandby)
}

/// The acknowledgements during each trouble, and the nearest before and after it, among some others.
pub(crate) fn acks_round_troubles(
    run: &Run,
    partition: PartitionIx,
    lane: &[Span<WriteState>],
) -> Vec<(Time, ProducerIx)> {
    let is_troubled = |from, to| {
        lane[lane.partition_point(|span| span.to < from)..].iter().take_while(|span| span.from <= to).any(is_trouble)
    };
    if lane.iter().any(is_trouble) { acks(run, partition, &is_troubled) } else { Vec::new() }
}

pub(crate) fn error_streaks(run: &Run, partition: PartitionIx) -> Vec<ErrorStreak> {
    let rejections = run.ledger.rejections(partition);
    let has_error =
        |from, to| rejections.get(rejections.partition_point(|it| it.at < from)).is_some_and(|it| it.at <= to);
    let acks = if rejections.is_empty() { Vec::new() } else { acks(run, partition, &has_error) };
    let (mut streaks, mut acks) = (Vec::<ErrorStreak>::new(), acks.iter().copied().peekable());
    let mut open: Vec<Option<usize>> = vec![None; run.spec().producers.len()];
    // A streak lasts until the producer's next outcome, if that comes in its usual rhythm.
    let close = |streak: &mut ErrorStreak, at: Time| {
        if at - streak.last <= longest_usual_gap(run.spec(), streak.producer) {
            streak.to = at;
        }
    };
    for rejection in rejections.iter().map(Some).chain([None]) {
        while let Some((at, producer)) = acks.next_if(|ack| rejection.is_none_or(|next| ack.0 < next.at)) {
            open[producer.index()].take().into_iter().for_each(|index| close(&mut streaks[index], at));
        }
        let Some(&Rejection { at, producer, error, hidden }) = rejection else { break };
        let to = at + SECOND;
        if let Some(streak) = open[producer.index()].map(|index| &mut streaks[index]) {
            close(streak, at);
            if streak.error == error && streak.to == at {
                (streak.last, streak.to) = (at, to);
                continue;
            }
        }
        open[producer.index()] = Some(streaks.len());
        streaks.push(ErrorStreak { from: at, last: at, to, producer, error, hidden });
    }
    streaks
}

/// Where several states hold at once, the worst shows.
pub(crate) fn lane(run: &Run, partition: PartitionIx, streaks: &[ErrorStreak]) -> Vec<Span<WriteState>> {
    let (spec, end) = (run.spec(), run.end());
    let [mut flowing, mut waiting, mut draining] = [const { Vec::new() }; 3];
    // By producer, when it sent its latest record, if that went well.
    let mut steady: Vec<_> = spec.producers.iter().map(|producer| (producer.rate.0 > 0).then_some(0)).collect();
    let deaths = deaths_of_producers(run);
    run.ledger.skim(partition, &|_, _| false, &mut |name, record, continues_calm| {
        let producer = name.producer;
        let due = record.sent + spec.healthy_write_time() + spec.producers[producer.index()].config.linger;
        let goes_well = record.fate != Fate::Failed && record.settled.min(end) <= due;
        let previous = std::mem::replace(&mut steady[producer.index()], goes_well.then_some(record.sent));
        let from = previous.filter(|at| record.sent - at <= longest_usual_gap(spec, producer)).unwrap_or(record.sent);
        if goes_well {
            cover(&mut flowing, if continues_calm { 0 } else { from }, record.settled.max(record.sent + SECOND));
        } else {
            cover(&mut flowing, from, record.sent);
            // Nobody waits for a record whose process has died.
            let death =
                deaths.iter().find(|it| record.fate == Fate::Pending && it.1 == producer && it.0 >= record.sent);
            cover(&mut waiting, record.sent, death.map_or(record.settled, |it| it.0));
            if record.fate == Fate::Acked {
                cover(&mut draining, record.settled, record.settled + SECOND + 2 * spec.latency);
            }
        }
    });
    let mut layers = vec![(WriteState::Acked, flowing), (WriteState::Waiting, waiting)];
    // A backlog that is being acknowledged is no longer stuck.
    layers.push((WriteState::Acked, draining));
    layers.extend(streaks.iter().map(|streak| (WriteState::Rejected(streak.error), vec![(streak.from, streak.to)])));
    layers.push((WriteState::NoLeader, leaderless(run, partition)));
    layers.push((WriteState::OnStandby, failed_over(run, partition)));
    let mut edges = Vec::new();
    for (layer, (_, stretches)) in layers.iter().enumerate() {
        edges.extend(stretches.iter().flat_map(|&(from, to)| [(from, layer, true), (to, layer, false)]));
    }
    let (mut lane, mut open) = (vec![Span { from: 0, to: end, value: WriteState::Idle }], Vec::new());
    for (at, layer, opens) in sorted_by_key(edges, |edge| edge.0).into_iter().take_while(|edge| edge.0 < end) {
        match open.iter().position(|&other| other == layer) {
            Some(index) if !opens => drop(open.swap_remove(index)),
            _ => open.push(layer),
        }
        continue_with(&mut lane, at, end, open.iter().max().map_or(WriteState::Idle, |&layer: &usize| layers[layer].0));
    }
    lane
}

fn cover(stretches: &mut Vec<(Time, Time)>, from: Time, to: Time) {
    match stretches.last_mut() {
        Some(last) if from <= last.1 => last.1 = last.1.max(to),
        _ => stretches.push((from, to)),
    }
}

fn deaths_of_producers(run: &Run) -> Vec<(Time, ProducerIx)> {
    let death = |&(at, ref event): &(Time, Event)| match *event {
        Event::Process { node: Node::Producer(producer), status } if !status.is_alive() => Some((at, producer)),
        _ => None,
    };
    run.events.iter().filter_map(death).collect()
}

fn failed_over(run: &Run, partition: PartitionIx) -> Vec<(Time, Time)> {
    let (spec, mut stretches) = (run.spec(), Vec::new());
    let topic = Some(spec.partitions[partition.index()].topic);
    let writes_here =
        |pair: &&(Node, Node)| matches!(pair.0, Node::Producer(_)) && spec.topic_of_client(pair.0) == topic;
    let twins: Vec<Node> = spec.recovery.twins.iter().filter(writes_here).map(|pair| pair.1).collect();
    let (mut away, mut since) = (Vec::new(), None);
    for (at, event) in run.events.iter().take_while(|_| !twins.is_empty()) {
        if let Event::Process { node, status } = *event
            && twins.contains(&node)
        {
            away.retain(|&it| it != node);
            away.extend(status.is_alive().then_some(node));
            match away.len() == twins.len() {
                true => since = since.or(Some(*at)),
                false => stretches.extend(since.take().map(|since| (since, *at))),
            }
        }
    }
    stretches.extend(since.map(|since| (since, run.end())));
    stretches
}

fn leaderless(run: &Run, partition: PartitionIx) -> Vec<(Time, Time)> {
    let mut since = PartitionState::initial(run.spec(), partition).leader.is_none().then_some(0);
    let mut stretches = Vec::new();
    for (at, event) in &run.events {
        match event {
            Event::PartitionChanged(change) if change.partition == partition => match change.new.leader {
                None => since = since.or(Some(*at)),
                Some(_) => stretches.extend(since.take().map(|since| (since, *at))),
            },
            _ => {}
        }
    }
    stretches.extend(since.map(|since| (since, run.end())));
    stretches
}

/// When the records that end up lost were sent and acknowledged.
pub(crate) fn lost(run: &Run, partition: PartitionIx) -> Vec<Span<()>> {
    let mut spans: Vec<Span<()>> = Vec::new();
    if run.ledger.lost_in(partition) > 0 {
        run.ledger.skim(partition, &|_, _| false, &mut |name, record, _| match spans.last_mut() {
            _ if record.lost_at().is_none() || !run.stays_lost(name) => {}
            Some(last) if record.sent - last.to <= longest_usual_gap(run.spec(), name.producer) => {
                last.to = last.to.max(record.settled)
            }
            _ => spans.push(Span { from: record.sent, to: record.settled, value: () }),
        });
    }
    spans
}

/// Each gap between acknowledgements, or after the last, that is longer than the producer's rhythm and in which
/// writes were in trouble.
pub(crate) fn outages(
    run: &Run,
    partition: PartitionIx,
    lane: &[Span<WriteState>],
    acks: &[(Time, ProducerIx)],
) -> Vec<(Time, Time)> {
    let mut troubles = lane.iter().filter(|span| is_trouble(span)).peekable();
    let (mut outages, mut since) = (Vec::new(), 0);
    let Some(first) = run.ledger.first_writer(partition).filter(|_| troubles.peek().is_some()) else {
        return outages;
    };
    for (at, producer) in acks.iter().copied().chain([(run.end(), first)]) {
        while troubles.next_if(|span| span.to <= since).is_some() {}
        if let Some(trouble) = troubles.peek().filter(|span| span.from < at) {
            // An idle producer has no outage until it writes again.
            let from = since.max(trouble.from - longest_usual_gap(run.spec(), producer));
            outages.extend((at - from > longest_usual_gap(run.spec(), producer)).then_some((from, at)));
        }
        since = at;
    }
    outages
}
