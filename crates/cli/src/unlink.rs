//! `isrlab unlink`: a link to the very text that it was made from.

use std::path::Path;

use crate::input::{self, Source};
use crate::{Outcome, Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// The link or its `#…` part; `-` or a file reads it from there
    url: String,
}

pub fn run(args: &Args) -> Outcome {
    let source = match args.url.as_str() {
        file if file == "-" || Path::new(file).is_file() => {
            Source::from_link(input::display_name(file), &input::read_text(file)?)?
        }
        url => Source::from_link("<link>", url)?,
    };
    output::print(&source.content.text)?;
    Ok(Status::Fine)
}
