//! The `isrlab` command. Each subcommand has a file with its `Args` and a `run` that returns an [`Outcome`].
//!
//! Results go to standard output through [`output::print`], and messages to standard error.

mod audit;
mod check;
mod compare;
mod estimate;
mod hunt;
mod import;
mod incident;
pub mod input;
mod link;
pub mod output;
mod plan;
mod progress;
mod run;
mod svg;
mod table;
mod unlink;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use output::{BadInput, Outcome, Status};

/// A Kafka replication lab: play a scenario, check it, share it.
#[derive(Parser)]
#[command(name = "isrlab", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "A scenario FILE may also be a link, or `-` for standard input.\n\
                          Exit status: 0 fine, 1 an expectation failed, a loss was found or --fail-on was met, 2 bad input.";

#[derive(Subcommand)]
enum Command {
    /// Run a scenario and tell what happened
    Run(run::Args),
    /// Run the expectations of scenarios, pages and folders
    Check(check::Args),
    /// Run a scenario under other settings, or across the values of one, and compare the outcomes
    Compare(compare::Args),
    /// Work out how long a move takes at a throttle, and which throttle it needs
    Estimate(estimate::Args),
    /// Turn a scenario into a link
    Link(link::Args),
    /// Turn a link back into its scenario
    Unlink(unlink::Args),
    /// Turn Kafka's own listings and configuration into a scenario
    Import(import::Args),
    /// Add a reassignment plan to a scenario, so that it plays
    Plan(plan::Args),
    /// Tell what the loss of each broker or rack would do to a cluster
    Audit(audit::Args),
    /// Search for a few faults that lose an acknowledged record
    Hunt(hunt::Args),
    /// Tell from Kafka's logs what happened, and replay it
    Incident(incident::Args),
    /// Draw a scenario as an SVG, still or animated
    Svg(svg::Args),
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Estimate(args) => estimate::run(&args),
        Command::Link(args) => link::run(&args),
        Command::Unlink(args) => unlink::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Plan(args) => plan::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Hunt(args) => hunt::run(&args),
        Command::Incident(args) => incident::run(&args),
        Command::Svg(args) => svg::run(&args),
    };
    let status = outcome.unwrap_or_else(|BadInput(message)| {
        output::tell(&message);
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
