//! Showing how far a long run has come, to somebody who watches a terminal.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use isrlab_analysis::{Run, Runner, words};

/// A shorter run shows nothing.
const PERIOD: Duration = Duration::from_millis(500);
const INPUTS_AT_ONCE: u64 = 10_000;

/// Plays a run to its end. The line that it keeps up to date on standard error is wiped afterwards.
pub fn play(mut runner: Runner) -> Run {
    let (mut shown_at, mut width, is_watched) = (Instant::now(), 0, io::stderr().is_terminal());
    while is_watched && !runner.advance(INPUTS_AT_ONCE) {
        if shown_at.elapsed() >= PERIOD {
            let (now, end) = (runner.progress(), runner.end());
            let line = format!("Simulating {}: {}%. Ctrl-C cancels.", words::span(end), now * 100 / end.max(1));
            (shown_at, width) = (Instant::now(), line.len());
            // A terminal that has gone away is no reason to stop.
            let _ = write!(io::stderr(), "\r{line}");
        }
    }
    if width > 0 {
        let _ = write!(io::stderr(), "\r{:width$}\r", "");
    }
    runner.finish()
}
