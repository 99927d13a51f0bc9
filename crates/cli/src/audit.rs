//! `isrlab audit`: what each outage would do to a cluster, and which of its settings are risky.

use std::path::Path;

use isrlab_audit::Audit;
use isrlab_engine::BrokerIx;
use isrlab_import::Cluster;
use isrlab_scenario::link::{Link, is_link, is_only_link};

use crate::import::{Paste, print_json};
use crate::input::{Source, display_name};
use crate::{BadInput, Outcome, Status, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paste: Paste,
    /// Lose these brokers together, instead of each broker and rack in turn
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    lose: Vec<u32>,
    /// Print the scenario that shows finding number N
    #[arg(long, value_name = "N", conflicts_with_all = ["json", "lose"])]
    finding: Option<usize>,
    /// Print every partition's fate as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Outcome {
    let mut audit = Audit::new(cluster(&args.paste)?);
    if !args.lose.is_empty() {
        let find =
            |&id: &u32| audit.cluster.broker(id).ok_or_else(|| BadInput(format!("--lose: there is no broker {id}")));
        let brokers: Vec<BrokerIx> = args.lose.iter().map(find).collect::<Result<_, _>>()?;
        audit.failures = vec![audit.outage(&brokers)];
    }
    if args.json {
        return print_json(&audit);
    }
    let text = match args.finding {
        Some(number) => match audit.findings.get(number.wrapping_sub(1)) {
            Some(finding) => audit.finding_scenario(finding),
            None => {
                return Err(BadInput(format!("--finding {number}: the audit has {} findings", audit.findings.len())));
            }
        },
        None => audit.tell(),
    };
    output::print(&text)?;
    Ok(Status::Fine)
}

/// The cluster of a paste, or of one scenario at its time 0.
fn cluster(paste: &Paste) -> Result<Cluster, BadInput> {
    let source = match &paste.files[..] {
        [file] if is_link(file) && !Path::new(file).exists() => Source::from_link("<link>", file)?,
        files => match &paste.texts()?[..] {
            [text] if is_only_link(text) => Source::from_link(display_name(&files[0]), text)?,
            [text] if is_scenario(&files[0], text) => {
                Source { name: display_name(&files[0]).into(), content: Link { text: text.clone(), ..Link::default() } }
            }
            texts => return paste.assume(&paste.read(texts)?),
        },
    };
    if !paste.assume.is_empty() {
        return Err(BadInput(format!(
            "--assume: {} is a scenario, so nothing is assumed; edit it instead",
            source.name
        )));
    }
    let scenario = source.parse(&[])?;
    source.warn(&scenario.warnings);
    Ok(Cluster::of_scenario(&scenario.spec))
}

/// Whether it is meant as one, so that its mistakes are reported as a scenario's.
fn is_scenario(file: &str, text: &str) -> bool {
    let is_own_line = |line: &str| {
        let mut words = line.trim_start_matches('\u{feff}').split_whitespace();
        match (words.next().unwrap_or_default().to_ascii_lowercase().as_str(), words.next(), words.next()) {
            ("isrlab", Some(format), _) => format.parse::<u32>().is_ok(),
            ("topic", Some(name), rest) => {
                !name.starts_with(['"', ':', '=']) && rest.is_none_or(|word| word.contains('='))
            }
            _ => false,
        }
    };
    file.ends_with(".isr") || text.lines().take(5_000).any(is_own_line) && !text.contains("Partition:")
}
