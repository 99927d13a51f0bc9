//! One partition of a finished run, with what is worth working out only once: its story, lanes and captions.

use std::rc::Rc;

use isrlab_analysis::{Beat, Cursor, Lanes, Run, Tone};
use isrlab_engine::{Brokers, Node, PartitionIx, SECOND, Spec, Time, TopicIx};
use isrlab_scenario::{Detail, Highlight};

use crate::captions::{Caption, captions};
use crate::shape::Subject;

pub struct Focus {
    pub run: Rc<Run>,
    pub partition: PartitionIx,
    pub story: Vec<Beat>,
    pub lanes: Lanes,
    /// The story and the `say` lines, by time.
    pub captions: Vec<Caption>,
}

impl Focus {
    pub fn new(run: Rc<Run>, partition: PartitionIx) -> Self {
        let (story, lanes) = run.story_and_lanes(partition);
        let captions = captions(&run, partition, &story, &lanes);
        Self { lanes, run, partition, story, captions }
    }

    pub fn spec(&self) -> &Spec {
        self.run.spec()
    }

    pub fn topic(&self) -> TopicIx {
        self.spec().partitions[self.partition.index()].topic
    }

    /// Every broker that holds the partition at some time of the run.
    pub fn brokers(&self) -> Brokers {
        self.lanes.replicas.iter().map(|lane| lane.0).collect()
    }

    /// What on the stage a note's `highlight` lines point at.
    pub fn subjects(&self, highlights: &[Highlight]) -> Vec<Subject> {
        let replicas = self.brokers();
        let subjects = |highlight: &Highlight| match *highlight {
            Highlight::Node(Node::Broker(broker)) => vec![Subject::Broker(broker)],
            Highlight::Node(Node::Voter(_)) => vec![Subject::Controller],
            Highlight::Node(client) => vec![Subject::Client(client)],
            Highlight::Isr => vec![Subject::Isr],
            Highlight::HighWatermark => vec![Subject::Watermark],
            Highlight::Logs => replicas.iter().map(|&broker| Subject::Log(broker)).collect(),
            Highlight::Counts | Highlight::Partition(_) | Highlight::Metric(_) => Vec::new(),
        };
        highlights.iter().flat_map(subjects).collect()
    }

    /// The parts that the scenario chooses for this moment, or else all.
    pub fn detail_at(&self, now: Time) -> Detail {
        self.run.scenario.detail_at(now).unwrap_or(Detail::EVERYTHING)
    }

    /// Puts `cursor` where the stage needs it: at `now`, and still listing a fetch that waits at its leader.
    pub fn seek(&self, cursor: &mut Cursor, now: Time, trail: Time) {
        let spec = self.spec();
        cursor.seek(now, trail.max(spec.cluster.replica_fetch_wait_max.min(10 * SECOND) + spec.latency));
    }

    /// The caption to show; of several at one instant, the last.
    pub fn caption_at(&self, now: Time) -> Option<&Caption> {
        self.caption_index(now).map(|index| &self.captions[index])
    }

    /// Where [`Focus::caption_at`] is in `captions`.
    pub fn caption_index(&self, now: Time) -> Option<usize> {
        self.captions.partition_point(|caption| caption.at <= now).checked_sub(1)
    }
}

/// The class that colours things of this tone.
pub fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "good",
        Tone::Info => "info",
        Tone::Warn => "warn",
        Tone::Bad => "bad",
    }
}
