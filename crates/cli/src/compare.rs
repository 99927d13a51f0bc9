//! `isrlab compare`: a scenario under two sets of settings, or across the values of one setting.

use std::rc::Rc;

use isrlab_analysis::comparison::{self, MEASURES, MOST_VALUES, Measure, Sweep, SweepPlan, Unit};
use isrlab_analysis::{Runner, Score, words};
use isrlab_engine::Spec;
use isrlab_scenario::{Override, Scenario, names, tunable};

use crate::input::Source;
use crate::table::{self, Row};
use crate::{BadInput, Outcome, Status, output};

const SIDES: [&str; 2] = ["A", "B"];

#[derive(clap::Args)]
pub struct Args {
    /// The scenario, which is side A. A link to a comparison brings its side B
    file: String,
    /// Override a key on side B; NAME:KEY=VALUE for one topic or client
    #[arg(long, value_name = "KEY=VALUE")]
    with: Vec<Override>,
    /// Override a key on both sides
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    /// Run each side for each of these values; with none, for a range round the scenario's own
    #[arg(long, value_name = "KEY[=VALUE,…]")]
    sweep: Option<String>,
    /// The partition whose time without writes counts; by default the first
    #[arg(long, value_name = "NAME")]
    partition: Option<String>,
    /// Print CSV with a row for each run and times in milliseconds, not a table
    #[arg(long)]
    csv: bool,
}

pub fn run(args: &Args) -> Outcome {
    let source = Source::read(&args.file)?;
    let linked = source.content.compare.iter().map(|(key, value)| Override::new(key, value));
    let changes = if args.with.is_empty() { linked.collect() } else { args.with.clone() };
    if changes.is_empty() && args.sweep.is_none() {
        return Err(BadInput("expected --with KEY=VALUE for side B, or --sweep KEY".into()));
    }
    let sides = [args.set.clone(), [&args.set[..], &changes].concat()];
    let (a, b) = (source.parse(&sides[0])?, source.parse(&sides[1])?);
    source.warn(&b.warnings);
    let in_file = |problem| BadInput(format!("{}: {problem}", source.name));
    let partition = names::find_partition(&a.spec, args.partition.as_deref()).map_err(in_file)?;
    let partition = names::partition(&a.spec, partition);

    let [in_a, in_b] = comparison::differences(&a.spec, &b.spec, &changes).map(|side| side.join(", "));
    let mut preface = match in_a.is_empty() {
        true if changes.is_empty() => String::new(),
        true => "B is the same as A.\n".into(),
        false => format!("A: {in_a}\nB: {in_b}\n"),
    };
    if a.spec.partitions.len() > 1 {
        preface += &format!("Time without writes is that of {partition}.\n");
    }
    let rows = match &args.sweep {
        Some(wanted) => {
            let (key, values) = range(&source, &a.spec, wanted)?;
            let text = source.content.text.as_str().into();
            swept(SweepPlan { text, sides: sides.into(), keys: vec![key], values, partition }, args.csv)
                .map_err(in_file)?
        }
        None => {
            let score = |scenario: Scenario| {
                let partition = names::find_partition(&scenario.spec, Some(&partition)).map_err(in_file)?;
                Ok(crate::progress::play(Runner::once(Rc::new(scenario))).score(partition))
            };
            let scores = [score(a)?, score(b)?];
            if args.csv { by_side(&scores, [in_a, in_b]) } else { by_measure(&scores) }
        }
    };
    let gap = if preface.is_empty() { "" } else { "\n" };
    let text = if args.csv { table::csv(&rows) } else { preface + gap + &table::aligned(&rows) };
    output::print(&output::harmless(&text))?;
    Ok(Status::Fine)
}

/// The key and the values that `--sweep` asks for.
fn range(source: &Source, spec: &Spec, wanted: &str) -> Result<(String, Vec<String>), BadInput> {
    let (key, listed) = wanted.split_once('=').map_or((wanted, None), |(key, listed)| (key, Some(listed)));
    let key = key.trim();
    let values = listed.map_or_else(|| tunable::range(spec, key), comparison::read_values);
    if tunable::values(spec, key).is_empty() {
        // The parser knows best why: the key may be misspelt, or not modelled.
        let tried = source.parse(&[Override::new(key, values.first().map_or("1", String::as_str))])?;
        source.warn(&tried.warnings);
    }
    match values.len() {
        1..=MOST_VALUES => Ok((key.into(), values)),
        0 if listed.is_none() => Err(BadInput(format!(
            "--sweep {key}: the scenario has no value of it to start from; give the values, as in {key}=1,2"
        ))),
        _ => Err(BadInput(format!("--sweep {key}: expected 1 to {MOST_VALUES} values"))),
    }
}

/// A row for each run of the sweep, or why none of them can run.
fn swept(plan: SweepPlan, is_csv: bool) -> Result<Vec<Row>, String> {
    let mut sweep = Sweep::new(plan);
    while !sweep.advance(u64::MAX) {}
    let SweepPlan { sides, keys, values, .. } = sweep.plan();
    let side_column = |name: &str| (is_csv || sides.len() > 1).then(|| name.to_owned());
    let heading = keys.iter().cloned().chain(side_column(if is_csv { "side" } else { "Side" }));
    let mut rows: Vec<Row> = vec![heading.chain(headings(is_csv)).chain(is_csv.then(|| "refused".into())).collect()];
    let mut refusals = Vec::new();
    for (index, value) in values.iter().enumerate() {
        for (side, outcome) in (0..sides.len()).filter_map(|side| Some((side, sweep.outcome(index, side)?))) {
            let cell = |measure: &Measure| match outcome {
                Ok(score) if is_csv => for_programs(measure, score),
                Ok(score) => measure.text(score),
                Err(_) => if is_csv { "" } else { "–" }.into(),
            };
            let refusal = outcome.as_ref().err();
            let row = [value.clone()].into_iter().chain(side_column(SIDES[side])).chain(MEASURES.iter().map(cell));
            rows.push(row.chain(is_csv.then(|| refusal.cloned().unwrap_or_default())).collect());
            refusals.extend(refusal);
        }
    }
    if refusals.len() == rows.len() - 1 {
        return Err(refusals[0].clone());
    }
    refusals.iter().for_each(|refusal| output::tell(&output::harmless(&format!("warning: {refusal}"))));
    Ok(rows)
}

fn by_measure([a, b]: &[Score; 2]) -> Vec<Row> {
    let row = |it: &Measure| vec![it.name.into(), it.text(a), it.text(b), it.change(a, b).0];
    let heading = ["By the end", "A", "B", "B against A"].map(String::from).into();
    let acked = vec!["Records acknowledged".into(), words::number(a.acked), words::number(b.acked)];
    [heading].into_iter().chain(MEASURES.iter().map(row)).chain([acked]).collect()
}

fn by_side(scores: &[Score; 2], settings: [String; 2]) -> Vec<Row> {
    let row = |side: usize| {
        let cells = MEASURES.iter().map(|measure| for_programs(measure, &scores[side]));
        [settings[side].clone(), SIDES[side].into()].into_iter().chain(cells).collect()
    };
    vec![["settings", "side"].map(String::from).into_iter().chain(headings(true)).collect(), row(0), row(1)]
}

fn headings(is_csv: bool) -> impl Iterator<Item = String> {
    MEASURES.iter().map(move |measure| match measure.unit {
        _ if !is_csv => measure.name.into(),
        Unit::Time => format!("{}_ms", measure.id),
        Unit::Count => measure.id.into(),
    })
}

fn for_programs(measure: &Measure, score: &Score) -> String {
    match ((measure.read)(score), measure.unit) {
        (None, _) => String::new(),
        (Some(micros), Unit::Time) => (micros as f64 / 1_000.0).to_string(),
        (Some(count), Unit::Count) => count.to_string(),
    }
}
