//! `isrlab run`: a scenario's story, or its report.

use std::rc::Rc;

use isrlab_analysis::Runner;
use isrlab_scenario::{Override, names};

use crate::input::Source;
use crate::{BadInput, Outcome, Status, output, progress};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    file: String,
    /// Print the report as JSON, not the story in words
    #[arg(long)]
    json: bool,
    /// Add the story to the JSON report, each entry with the timed lines that caused it
    #[arg(long, requires = "json")]
    story: bool,
    /// Tell the story of this partition; by default, of those that fared worst
    #[arg(long, value_name = "NAME", conflicts_with = "json")]
    partition: Option<String>,
    /// Draw timer phases and jitter from this seed; with 0 nothing is random
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Override a key wherever it is set or would apply; NAME:KEY=VALUE for one topic or client
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
}

pub fn run(args: &Args) -> Outcome {
    let source = Source::read(&args.file)?;
    let mut overrides = args.set.clone();
    overrides.extend(args.seed.map(|seed| Override::new("seed", &seed.to_string())));
    let scenario = Rc::new(source.parse(&overrides)?);
    let partition = args.partition.as_deref().map(|name| names::find_partition(&scenario.spec, Some(name)));
    let partition = partition.transpose().map_err(|problem| BadInput(format!("{}: {problem}", source.name)))?;
    let run =
        progress::play(if args.json && !args.story { Runner::once(scenario) } else { Runner::with_story(scenario) });
    let report = run.report();
    source.warn(&report.warnings);
    output::print(&match (args.json, args.story) {
        (true, true) => report.to_json_with_story(),
        (true, false) => report.to_json(),
        (false, _) => output::harmless(&partition.map_or_else(|| run.tell(), |partition| run.tell_of(partition))),
    })?;
    for failure in report.failures(&source.content.text) {
        output::tell(&failure.in_file(&source.name, ""));
    }
    Ok(if report.passed() { Status::Fine } else { Status::Failed })
}
