//! A draft of a postmortem in Markdown. It quotes no line, so it holds no host name or address.

use super::Replayed;
use super::report::MOST_PARTITIONS;
use crate::Incident;
use crate::clock::{date, time_of_day};

/// `picture` is the address of the timeline's SVG, and `link` that of the incident on the page.
pub fn postmortem(incident: &Incident, replayed: &Replayed, picture: &str, link: Option<&str>) -> String {
    let day = incident.logs.whole.span.map_or(String::new(), |(from, _)| format!(" of {}", date(from)));
    let mut parts = vec![format!("# Postmortem: the Kafka incident{day}")];
    parts.push(format!("A draft, made from {} Times are the logs' own.", plain(&incident.summary())));
    parts.extend(link.map(|link| format!("[Open it in isrlab](<{link}>)")));
    parts.push("## Impact".into());
    let findings = incident
        .findings
        .iter()
        .map(|it| format!("**{}:** {}", crate::words::capital(it.severity.name().into()), plain(&it.text)));
    parts.extend(incident.preface().map(|preface| preface.to_string()));
    parts.extend((!incident.findings.is_empty()).then(|| list(findings)));
    parts.push("## Timeline".into());
    parts.push(format!("![Leaders and ISRs over time](<{picture}>)"));
    let told =
        incident.histories.iter().map(|history| (history, incident.rows(history))).filter(|(_, rows)| !rows.is_empty());
    for (history, rows) in told.take(MOST_PARTITIONS) {
        parts.push(format!("### {}", plain(&history.name)));
        parts.push(table(&["Time", "State"], rows.iter().map(|(time, text)| vec![time.clone(), plain(text)])));
    }
    parts.push("## Cause".into());
    match replayed {
        Err(why) => parts.push(plain(&why.to_string())),
        Ok(replay) => {
            parts.push(replay.verdict());
            let faults = replay.faults.iter();
            let rows =
                faults.map(|it| vec![time_of_day(it.at), plain(&it.text), it.basis.name().into(), it.reason.clone()]);
            parts.push(table(&["Time", "Fault", "Basis", "Why"], rows));
            let differences = replay.differences();
            if !differences.is_empty() {
                parts
                    .extend(["The replay differs from the logs:".into(), list(differences.iter().map(|it| plain(it)))]);
            }
            parts.push(format!("```isrlab\n{}```", replay.scenario));
        }
    }
    let assumptions = replayed.iter().flat_map(|replay| replay.assumptions.clone());
    let unknown: Vec<String> = incident.warnings().into_iter().chain(assumptions).collect();
    if !unknown.is_empty() {
        parts.extend(["## What the logs do not show".into(), list(unknown.iter().map(|text| plain(text)))]);
    }
    parts.push("## Actions".into());
    let what_ifs = replayed.iter().flat_map(|replay| &replay.what_ifs);
    let actions = what_ifs.map(|it| format!("[ ] Compare the replay with `{}={}`.", it.key, it.value));
    parts.push(list(["[ ] Confirm the cause, and say what users saw.".to_owned()].into_iter().chain(actions)));
    parts.join("\n\n") + "\n"
}

/// A topic's name may have underscores, which Markdown would take for emphasis.
fn plain(text: &str) -> String {
    text.replace('_', "\\_").replace('|', "\\|").replace('<', "\\<")
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let head = [format!("| {} |", head.join(" | ")), format!("|{}", "---|".repeat(head.len()))];
    head.into_iter().chain(rows.map(|row| format!("| {} |", row.join(" | ")))).collect::<Vec<_>>().join("\n")
}
