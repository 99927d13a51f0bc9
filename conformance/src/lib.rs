//! Holds the engine against recordings of real Kafka, and tells the recorder what to play.

pub mod plan;
mod report;
mod rule;

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_engine::{Node, ProducerIx, Rate, Spec};
use isrlab_scenario::{Scenario, parse};
use report::{Recording, Report};
pub use rule::Disagreement;

/// The folders of recordings that `compare` takes by default.
pub const GROUPS: [&str; 8] = ["named", "random", "overlap", "reassign", "faults", "groups", "retention", "mirror"];

/// The committed scenarios in one folder of `recordings/`, in order.
pub fn recorded(group: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(group);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = entries.filter(|path| path.extension().is_some_and(|end| end == "isr")).collect();
    files.sort();
    files
}

/// The [`disagreements`] in words.
pub fn compare(file: &Path) -> Result<Vec<String>, String> {
    Ok(disagreements(file)?.iter().map(Disagreement::to_string).collect())
}

/// Each way in which the engine disagrees with the recording beside `file`. The error is for files it cannot read.
pub fn disagreements(file: &Path) -> Result<Vec<Disagreement>, String> {
    let read = |path: &Path| fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()));
    let scenario = parse(&read(file)?).map_err(|errors| format!("{}:{}", file.display(), errors[0]))?;
    let json = file.with_extension("json");
    let real: Recording =
        serde_json::from_str(&read(&json)?).map_err(|error| format!("{}: {error}", json.display()))?;
    if real.runs.is_empty() {
        return Err(format!("{}: the recording has no runs", json.display()));
    }
    let ours: Vec<Report> = rule::SEEDS.map(|seed| simulate(&scenario, seed).cut_down_to(&real.runs)).collect();
    Ok(rule::disagreements(&real.runs, &ours, slack_records(&scenario.spec)))
}

fn simulate(scenario: &Scenario, seed: u64) -> Report {
    let spec = Rc::new(Spec { seed, ..Spec::clone(&scenario.spec) });
    let run = Run::once(Rc::new(Scenario { spec, ..scenario.clone() }));
    serde_json::from_str(&run.report().to_json()).expect("the report has the shape of a recording")
}

/// What the producers send, at their first rates, in the time that a change may be off by.
fn slack_records(spec: &Spec) -> i64 {
    let is_declared = |&index: &usize| !spec.recovery.is_twin(Node::Producer(ProducerIx::new(index)));
    let rate: u64 = (0..spec.producers.len()).filter(is_declared).map(|index| spec.producers[index].rate.0).sum();
    (rate * rule::SLACK_MS as u64).div_ceil(1000 * Rate::per_second(1).0) as i64
}
