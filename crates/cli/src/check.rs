//! `isrlab check`: the expectations of scenarios, links and Markdown files.

use crate::input::Source;
use crate::{BadInput, Outcome, Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios, or Markdown files with ```isrlab fences
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
}

/// One bad file does not keep the others from being checked.
pub fn run(args: &Args) -> Outcome {
    let mut worst = Status::Fine;
    for file in &args.files {
        let status = match Source::read(file) {
            Ok(source) => {
                let checked = isrlab_analysis::check(&source.name, &source.content.text);
                output::tell(&checked.err);
                output::print(&checked.out)?;
                [Status::Fine, Status::Failed, Status::BadInput][usize::from(checked.status)]
            }
            Err(BadInput(message)) => {
                output::tell(&message);
                Status::BadInput
            }
        };
        worst = worst.max(status);
    }
    Ok(worst)
}
