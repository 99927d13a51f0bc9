//! `isrlab check` for one file, with no IO, so that the npm package runs the very same code.

use std::rc::Rc;

use isrlab_scenario::{Diagnostic, link, markdown, parse, rerun_text};

use crate::{Report, Run, words};

/// What checking a file prints, and how it ends.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Checked {
    pub out: String,
    pub err: String,
    /// 0 if all hold, 1 if an expectation failed, 2 for bad input.
    pub status: u8,
}

/// Runs the expectations of a scenario, of a link, or of each ` ```isrlab ` fence of a Markdown text.
pub fn check(name: &str, text: &str) -> Checked {
    let mut checker = Checker { name, checked: Checked::default(), held: 0, failed: 0 };
    let fences = markdown::fences(text);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_markdown = ["md", "mdx", "markdown"].iter().any(|known| known.eq_ignore_ascii_case(extension));
    if fences.is_empty() && !is_markdown {
        checker.text(text, 0);
    }
    for (first_line, text) in &fences {
        checker.text(text, first_line - 1);
    }
    let Checker { mut checked, held, failed, .. } = checker;
    let all = words::count(held + failed, "expectation");
    match (held, failed) {
        (_, 1..) => checked.out += &format!("{name}: {failed} of {all} failed\n"),
        _ if checked.status > 0 => {}
        (0, _) => checked.err += &format!("{name}: warning: there are no expectations to check\n"),
        _ => checked.out += &format!("{name}: {all} held\n"),
    }
    checked
}

impl Report<'_> {
    /// What each failed `expect` line of `text`, the scenario of this run, asked for and found.
    pub fn failures(&self, text: &str) -> Vec<Diagnostic> {
        let lines: Vec<&str> = text.lines().collect();
        let failure = |outcome: &crate::Outcome| {
            let line = lines.get(outcome.line as usize - 1).and_then(|line| line.split('#').next()).unwrap_or("");
            let message = format!("`{}` failed: found {}", line.trim_ascii(), outcome.actual);
            Diagnostic { line: outcome.line, column: 1, length: 1, message }
        };
        self.expectations.iter().filter(|outcome| !outcome.ok).map(failure).collect()
    }
}

struct Checker<'a> {
    name: &'a str,
    checked: Checked,
    held: usize,
    failed: usize,
}

impl Checker<'_> {
    /// Checks a scenario or a link that has `above` lines of the file above it.
    fn text(&mut self, text: &str, above: u32) {
        if !link::is_only_link(text) {
            return self.scenario(text, &|line| line + above);
        }
        match link::decode(text) {
            // A link in a fence takes up one line, whatever it holds.
            Ok(link) => self.scenario(&link.text, &|line| if above > 0 { above + 1 } else { line }),
            Err(error) => {
                let error = Diagnostic { line: above + 1, column: 1, length: 1, message: error.to_string() };
                self.checked.err += &(error.in_file(self.name, "") + "\n");
                self.checked.status = 2;
            }
        }
    }

    fn scenario(&mut self, text: &str, place: &dyn Fn(u32) -> u32) {
        let name = self.name;
        let print = |found: &Diagnostic, label| {
            Diagnostic { line: place(found.line), ..found.clone() }.in_file(name, label) + "\n"
        };
        // The header's warnings would otherwise come again with each rerun.
        let mut warned = Vec::new();
        let reruns = (0..).map_while(|index| rerun_text(text, index));
        for run in std::iter::once(text.to_owned()).chain(reruns) {
            let scenario = match parse(&run) {
                Ok(scenario) => scenario,
                Err(errors) => {
                    self.checked.err.extend(errors.iter().map(|error| print(error, "")));
                    self.checked.status = 2;
                    return;
                }
            };
            let played = Run::once(Rc::new(scenario));
            let report = played.report();
            let failures = report.failures(&run);
            self.checked.out.extend(failures.iter().map(|failure| print(failure, "")));
            self.checked.status = self.checked.status.max(u8::from(!failures.is_empty()));
            self.failed += failures.len();
            self.held += report.expectations.len() - failures.len();
            let fresh = report.warnings.iter().filter(|warning| !warned.contains(*warning));
            self.checked.err.extend(fresh.map(|warning| print(warning, "warning: ")));
            warned.extend(report.warnings);
        }
    }
}
