//! The project's chores, behind `cargo xtask`. Each installs the tools that it lacks.

mod build;
mod check;
mod shell;
mod tools;

use std::process::ExitCode;

use build::Plan;
use shell::{Result, run};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  serve [--debug] [PART…]   Build, then serve dist/ on port 8080 (or $ISRLAB_PORT)
  build [--debug] [PART…]   Build the site into dist/. Parts: app, worker, embed, data (default: all)
  test [STEP…]              Run every check. Steps: fmt, clippy, scripts, python, rust, docs, browser
  browser [ARGUMENT…]       Run Playwright on dist/ as it stands
  bench [TABLE…]            Build, measure and print. Tables: loading, playing, long-run, engine, growth, cluster, incident
  setup                     Install every tool now

Tools come from PATH, or are installed into .tools/. ISRLAB_RELEASES=off forbids downloads from GitHub.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match dispatch(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[&str]) -> Result {
    std::env::set_current_dir(shell::root())?;
    match arguments {
        ["build", rest @ ..] => Plan::parse(rest)?.build(),
        ["serve", rest @ ..] => {
            Plan::parse(rest)?.build()?;
            run("node", &["web/build/serve.js"])
        }
        ["test", steps @ ..] => check::run_steps(steps),
        ["browser", rest @ ..] => check::playwright(rest),
        ["bench", tables @ ..] => {
            Plan::parse(&[])?.build()?;
            tools::chromium()?;
            run("cargo", &["build", "--release", "--package", "isrlab-cli"])?;
            run("node", &[&["web/bench/main.js"], tables].concat())
        }
        ["setup"] => tools::everything(),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(format!("cannot do `{}`\n\n{USAGE}", arguments.join(" ")).into()),
    }
}
