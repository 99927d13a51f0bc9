//! Runs the sweep for as long as asked, or prints one seed's scenario.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use isrlab_sweep::{Case, Coverage, judge_seed};

const USAGE: &str = "usage: isrlab-sweep SECONDS [FIRST_SEED]   judge seeds until the time is up or ten have failed
       isrlab-sweep show SEED              print that seed's scenario";
const MOST_FAILURES: usize = 10;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let numbers: Vec<Option<u64>> = arguments.iter().map(|word| word.parse().ok()).collect();
    match numbers[..] {
        [None, Some(seed)] if arguments[0] == "show" => {
            print!("{}", Case::of_sweep(seed).text());
            ExitCode::SUCCESS
        }
        [Some(seconds)] => sweep(seconds, 0),
        [Some(seconds), Some(first)] => sweep(seconds, first),
        _ => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn sweep(seconds: u64, first: u64) -> ExitCode {
    let (began, mut coverage) = (Instant::now(), Coverage::default());
    let seeds = (first..u64::MAX).take_while(|_| began.elapsed() < Duration::from_secs(seconds));
    let failures = seeds.filter_map(|seed| judge_seed(seed, &mut coverage).err());
    let failed = failures.take(MOST_FAILURES).inspect(|failure| println!("{failure}")).count();
    print!("{coverage}");
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
