//! `isrlab run`: a scenario's story, or its report.

use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_scenario::Override;

use crate::input::Source;
use crate::{Outcome, Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    file: String,
    /// Print the report as JSON, not the story in words
    #[arg(long)]
    json: bool,
    /// Draw timer phases and jitter from this seed; with 0 nothing is random
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn run(args: &Args) -> Outcome {
    let source = Source::read(&args.file)?;
    let overrides: Vec<_> = args.seed.iter().map(|seed| Override::new("seed", &seed.to_string())).collect();
    let run = Run::once(Rc::new(source.parse(&overrides)?));
    let report = run.report();
    source.warn(&report.warnings);
    output::print(&if args.json { report.to_json() } else { run.tell() })?;
    Ok(if report.passed() { Status::Fine } else { Status::Failed })
}
