//! The stage for a topic that has a standby or a backup: each cluster as its leader's log, and what crosses between them.
//!
//! Nothing that the first frame needs calls [`draw_sites`], so the page and the figure can load it on demand.

mod applications;
mod cluster;
mod plan;
mod relays;
mod strip;

use isrlab_analysis::{Cursor, words};
use isrlab_engine::{TopicIx, TopicKind};
use isrlab_scenario::Detail;

use crate::canvas::{Canvas, width};
use crate::layout::Layout;
use crate::moment::Moment;
use crate::shape::{Key, Shape, Subject, point};
use crate::{Focus, Options, Scene};
use plan::Plan;
use strip::Mark;

impl Focus {
    /// Whether the stage is that of [`draw_sites`]: the topic has a standby or a backup, and `detail` does not forbid it.
    pub fn shows_sites(&self, detail: Detail) -> bool {
        let (spec, source) = (self.spec(), self.source_topic());
        let is_backed_up = spec.recovery.backups.iter().any(|it| spec.consumers[it.consumer.index()].topic == source);
        !detail.has(Detail::ONE_CLUSTER) && (is_backed_up || spec.copy_of(source).is_some())
    }

    /// The topic on the stage, or its original if it is the standby's copy.
    pub fn source_topic(&self) -> TopicIx {
        if let TopicKind::CopyOf(source) = self.spec().topics[self.topic().index()].kind {
            source
        } else {
            self.topic()
        }
    }
}

/// The height of [`draw_sites`] when `wanted` is its `options.height`. It is the same throughout a run.
pub fn sites_height(focus: &Focus, width: i32, wanted: i32) -> i32 {
    Plan::new(focus, width, wanted).height
}

/// The partition, its copy on the standby and its backups at `options.now`. [`Focus::seek`] must have put `cursor` there.
pub fn draw_sites(focus: &Focus, cursor: &Cursor, options: &Options) -> Scene {
    let plan = Plan::new(focus, options.width, options.height);
    let layout = Layout::new(focus.spec(), focus.partition, &focus.brokers(), options.width, 0, Detail::LEADER);
    let moment = &Moment::new(focus, cursor, &layout, options, Detail::LEADER);
    let (mut canvas, mut marks) = (Canvas::new(plan.width, plan.height), Vec::new());
    let mut summary = Vec::new();
    for site in &plan.sites {
        summary.push(cluster::draw(moment, &plan, site, &mut canvas));
        strip::draw(moment, &plan, site, &mut marks, &mut canvas);
    }
    for relay in &plan.relays {
        summary.push(relays::draw(moment, &plan, relay, &mut marks, &mut canvas));
    }
    applications::draw(moment, &plan, &mut canvas);
    draw_key(&plan, &marks, &mut canvas);
    Scene { width: plan.width, height: plan.height, groups: canvas.back_to_front(), summary: summary.join(" ") }
}

/// Explains the colours that are in sight, and owns up to what is left out.
fn draw_key(plan: &Plan, marks: &[Mark], canvas: &mut Canvas) {
    let (mut x, y) = (plan.sites[0].card.x + 2, plan.height - 7);
    let mut entry = |index: u32, tone: &'static str, has_swatch: bool, text: &str| {
        let (indent, left) = (if has_swatch { 20 } else { 0 }, x);
        x += indent + width(text) + 12;
        if x - 12 <= plan.width {
            let mut shapes = vec![Shape::text("faint", indent, 0, text)];
            shapes.extend(has_swatch.then(|| Shape::rect("cell", point(0, -12), 14, 14, 3)));
            canvas.add(Key("key", index, 0), Subject::Nothing, tone, point(left, y), shapes);
        }
    };
    for (mark, index) in Mark::EXPLAINED.into_iter().zip(1..).filter(|(mark, _)| marks.contains(mark)) {
        entry(index, mark.tone(), true, mark.meaning());
    }
    if plan.hidden > 0 {
        entry(0, "plain", false, &format!("{} not shown", words::count(plan.hidden, "more client")));
    }
}
