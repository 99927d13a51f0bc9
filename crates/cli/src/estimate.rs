//! `isrlab estimate`: how long a scenario's move takes, without playing it.

use isrlab_analysis::estimate::MoveEstimate;
use isrlab_engine::{MILLISECOND, NEVER, Time};
use isrlab_scenario::{Override, parse_bandwidth, parse_time};
use serde_json::json;

use crate::input::Source;
use crate::{BadInput, Outcome, Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// A scenario with a `reassign`, `drain`, `replace` or `fill` line
    file: String,
    /// Use this throttle, such as 50MB/s, in place of the scenario's
    #[arg(long, value_name = "RATE", value_parser = parse_bandwidth)]
    throttle: Option<u64>,
    /// Also find the throttle that ends the move within this time, such as 8h
    #[arg(long, value_name = "TIME", value_parser = time)]
    within: Option<Time>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Override a key wherever it is set or would apply; NAME:KEY=VALUE for one topic or client
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
}

fn time(text: &str) -> Result<Time, &'static str> {
    parse_time(text).filter(|&span| span > 0).ok_or("expected a time such as 90m or 8h")
}

pub fn run(args: &Args) -> Outcome {
    let source = Source::read(&args.file)?;
    let scenario = source.parse(&args.set)?;
    source.warn(&scenario.warnings);
    let no_move = || {
        BadInput(format!(
            "{}: expected a `reassign`, `drain`, `replace` or `fill` line that adds a replica",
            source.name
        ))
    };
    let estimate = MoveEstimate::of(&scenario.spec).ok_or_else(no_move)?;
    let throttle = args.throttle.or(estimate.throttle);
    let duration = Some(estimate.duration(throttle).0)
        .filter(|&span| span < NEVER && estimate.without_leader == 0 && estimate.waits_for.is_empty());
    let figures = json!({
        "replicas": estimate.replicas,
        "without_leader": estimate.without_leader,
        "bytes": estimate.bytes,
        "lines_left_out": estimate.later_lines,
        "throttle": throttle,
        "duration_ms": duration.map(|span| span / MILLISECOND),
        "lowest_throttle": estimate.lowest_throttle(),
        "throttle_within": args.within.and_then(|span| estimate.throttle_for(span)),
    });
    let text = if args.json {
        format!("{figures:#}")
    } else {
        estimate.sentences(&scenario.spec, throttle, args.within).join("\n")
    };
    output::print(&(text + "\n"))?;
    Ok(Status::Fine)
}
