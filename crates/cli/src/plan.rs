//! `isrlab plan`: a scenario with a reassignment plan added to it.

use isrlab_engine::Time;
use isrlab_import::{MOST_BYTES, add_plan, decode};
use isrlab_scenario::parse_bandwidth;

use crate::input::{self, Source};
use crate::{BadInput, Outcome, Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario of the cluster, such as `isrlab import` prints
    file: String,
    /// The JSON for kafka-reassign-partitions.sh, or all that its --generate printed; `-` is standard input
    plan: String,
    /// When the plan is executed
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = input::time)]
    at: Time,
    /// The tool's --throttle, such as 50MB/s
    #[arg(long, value_name = "RATE", value_parser = parse_bandwidth)]
    throttle: Option<u64>,
}

pub fn run(args: &Args) -> Outcome {
    let source = Source::read(&args.file)?;
    source.parse(&[])?;
    let bytes = input::read_bytes(&args.plan, MOST_BYTES)?;
    let plan = isrlab_import::Source { name: input::display_name(&args.plan), text: &decode(&bytes) };
    let planned = add_plan(&source.content.text, plan, args.at, args.throttle).map_err(BadInput)?;
    output::tell(&planned.account);
    output::print(&planned.scenario)?;
    Ok(Status::Fine)
}
