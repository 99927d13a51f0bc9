//! `isrlab hunt`: a search for a few faults that lose an acknowledged record.

use isrlab_audit::hunt::{Fault, Hunt, MOST_FAULTS, Options};

use crate::import::print_json;
use crate::input::Source;
use crate::{BadInput, Outcome, Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario; its timed lines are ignored
    file: String,
    /// Try at most this many faults
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(0..=MOST_FAULTS as i64))]
    faults: u8,
    /// The kinds of fault that count [default: kill,stop,poweroff,cut,pause,slow,wipe]
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = kind)]
    kinds: Vec<Fault>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn kind(word: &str) -> Result<Fault, String> {
    Fault::named(word).ok_or_else(|| format!("expected one of {}", Fault::ALL.map(Fault::name).join(", ")))
}

pub fn run(args: &Args) -> Outcome {
    let source = Source::read(&args.file)?;
    let kinds = if args.kinds.is_empty() { Fault::ALL.to_vec() } else { args.kinds.clone() };
    let hunt = Hunt::new(&source.content.text, Options { faults: args.faults.into(), kinds })
        .map_err(|errors| BadInput(errors.iter().map(|error| error.in_file(&source.name, "") + "\n").collect()))?;
    let outcome = hunt.finish();
    if args.json {
        print_json(&outcome)?;
    } else if let Some(loss) = &outcome.loss {
        // As comments, so that the output is a scenario that can be piped on.
        let notes = [outcome.headline(), loss.explanation.clone(), loss.fix.clone(), String::new()];
        let notes = notes.iter().chain(&outcome.tried).map(|line| format!("# {line}").trim_end().to_owned() + "\n");
        output::print(&format!("{}\n{}", notes.collect::<String>(), loss.scenario.trim_start_matches('\u{feff}')))?;
    } else {
        output::print(&format!("{}\n\n{}\n", outcome.headline(), outcome.tried.join("\n")))?;
    }
    Ok(if outcome.loss.is_some() { Status::Failed } else { Status::Fine })
}
