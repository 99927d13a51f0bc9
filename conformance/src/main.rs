//! Compares recordings with the engine, and gives the recorder its plans.

use std::io::{read_to_string, stdin};
use std::path::PathBuf;
use std::process::ExitCode;

use isrlab_conformance::{GROUPS, compare, plan, recorded};

const USAGE: &str =
    "usage: isrlab-conformance compare [FILE.isr...]   hold the engine against FILE.json (default: the committed ones)
       isrlab-conformance plan NAME               turn the scenario on standard input into the recorder's plan";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["compare"] => compare_all(&GROUPS.map(recorded).concat()),
        ["compare", ref files @ ..] => compare_all(&files.iter().map(PathBuf::from).collect::<Vec<_>>()),
        ["plan", name] => print_plan().map_err(|error| format!("{name}:{error}")),
        _ => Err(USAGE.into()),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn compare_all(files: &[PathBuf]) -> Result<ExitCode, String> {
    let mut agreed = 0;
    for file in files {
        let problems = compare(file)?;
        agreed += usize::from(problems.is_empty());
        for problem in problems {
            println!("{}: {problem}", file.file_stem().unwrap_or_default().display());
        }
    }
    println!("{agreed} of {} recordings agree", files.len());
    Ok(if agreed == files.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_plan() -> Result<ExitCode, String> {
    let text = read_to_string(stdin()).map_err(|error| format!(" {error}"))?;
    let scenario = isrlab_scenario::parse(&text).map_err(|errors| errors[0].to_string())?;
    println!("{}", plan::plan(&scenario)?);
    Ok(ExitCode::SUCCESS)
}
