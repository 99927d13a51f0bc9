//! A reading, an audit and an outage as the page shows them.

use isrlab_analysis::words::{capital, count, number};
use isrlab_audit::{Audit, Finding, Outage, PartitionRef};
use isrlab_engine::{BrokerIx, Version};
use isrlab_import::{Place, Reading, Settings, some_of};
use serde_json::{Value, json};

/// Of any one list. The rest is counted.
const MOST_SHOWN: usize = 60;
/// Partitions that the sandbox opens without a wait.
const MOST_OPENED: usize = 5_000;

/// The first items of a list, and words for how many more there are.
fn shown(items: impl ExactSizeIterator<Item = Value>) -> Value {
    let more = items.len().checked_sub(MOST_SHOWN).filter(|&more| more > 0);
    let more = more.map(|more| format!("and {} more", number(more as u64)));
    json!({"items": items.take(MOST_SHOWN).collect::<Vec<_>>(), "more": more})
}

pub fn reading(reading: &Reading) -> Value {
    let located = |place: Place, last: u32, text: &str| {
        let file = &reading.files[place.file];
        let lines =
            if last > place.line { format!("lines {}–{last}", place.line) } else { format!("line {}", place.line) };
        let label = if file.is_empty() { capital(lines) } else { format!("{file}, {lines}") };
        json!({"label": label, "first": place.line, "last": last, "inBox": file.is_empty(), "text": text})
    };
    let warnings = reading.warnings.iter().map(|it| located(it.place, it.place.line, &it.message));
    let ignored: Vec<_> = reading.spans.iter().filter(|span| span.shape.is_none()).collect();
    let totals = reading.lines_by_shape();
    let shapes = totals.iter().filter_map(|&(shape, lines)| Some(json!([shape?.to_string(), count(lines, "line")])));
    let settings = |whose: &str, settings: &Settings| {
        let pairs: Vec<String> = settings.pairs().map(|(key, value)| format!("{key}={value}")).collect();
        (!pairs.is_empty()).then(|| json!({"whose": whose, "pairs": pairs}))
    };
    let settings = [settings("Brokers", &reading.broker), settings("Producer", &reading.producer)];
    json!({
        "shapes": shapes.collect::<Vec<_>>(),
        "settings": settings.into_iter().flatten().collect::<Vec<_>>(),
        "warnings": shown(warnings),
        "ignored": shown(ignored.iter().map(|span| located(span.first, span.last_line, ""))),
        "ignoredCount": totals.iter().find(|total| total.0.is_none()).map(|total| count(total.1, "line")),
    })
}

pub fn audit(audit: &Audit) -> Value {
    let cluster = &audit.cluster;
    let hosts: Vec<BrokerIx> = cluster.voters.iter().filter_map(|voter| voter.on).collect();
    let first_brokers: Vec<BrokerIx> = (0..cluster.brokers.len().min(3)).map(BrokerIx::new).collect();
    let mut first = 0;
    let kinds = audit.findings.chunk_by(|a, b| a.code == b.code).map(|kind| {
        first += kind.len();
        findings(audit, kind, first - kind.len())
    });
    let kinds: Vec<Value> = kinds.collect();
    let assumptions = cluster.assumptions.iter().map(|it| json!({"about": it.about, "text": it.text}));
    json!({
        "size": audit.size(),
        "verdict": audit.restart_verdict(),
        "caveat": audit.restart_caveat(),
        "tone": if audit.restart_caveat().is_none() && audit.safe_to_restart().len() == cluster.brokers.len() { "good" } else { "warn" },
        "opens": cluster.partition_count() <= MOST_OPENED,
        "findings": kinds,
        "failures": audit.failures.iter().map(|outage| row(audit, outage)).collect::<Vec<_>>(),
        "assumptions": assumptions.collect::<Vec<_>>(),
        "kafka": match cluster.version {
            Version::V3_6 => "3.6",
            Version::V3_9 => "3.9",
            Version::V4_4 => "4.4",
        },
        "zookeeper": cluster.zookeeper,
        "combined": !hosts.is_empty(),
        "voterHosts": cluster.ids(if hosts.is_empty() { &first_brokers } else { &hosts }),
    })
}

/// Findings of one kind, the first of which has this index.
fn findings(audit: &Audit, kind: &[Finding], first: usize) -> Value {
    let code = kind[0].code;
    let item = |(index, finding): (usize, &Finding)| {
        let topic = audit.get(finding.example).0;
        let label = match finding.partitions[..] {
            [] => topic.name.clone(),
            ref all if all.len() == topic.partitions.len() => topic.name.clone(),
            [number] => format!("{}-{number}", topic.name),
            ref some => format!("{} ({} of {})", topic.name, some.len(), topic.partitions.len()),
        };
        json!({"label": format!("Watch on {label}"), "key": format!("finding/{}", first + index), "title": finding.message})
    };
    let (tone, stake) = match (code.is_present(), code.loses_data()) {
        (true, _) => ("bad", "Outage"),
        (_, true) => ("bad", "Can lose data"),
        _ => ("warn", "Can stop writes"),
    };
    let partitions: usize = kind.iter().map(|finding| finding.partitions.len()).sum();
    let is_assumed = |finding: &Finding| code.rests_on_min_isr() && audit.get(finding.example).0.min_isr_assumed;
    let assumed = if kind.iter().any(is_assumed) { ", on an assumed min.insync.replicas" } else { "" };
    json!({
        "title": code.title(),
        "stake": stake,
        "tone": tone,
        "extent": (partitions > 0).then(|| format!("{} in {}{assumed}", count(partitions, "partition"), count(kind.len(), "topic"))),
        "risk": code.risk(&audit.cluster),
        "fix": code.fix(),
        "topics": shown(kind.iter().enumerate().map(item)),
    })
}

fn row(audit: &Audit, outage: &Outage) -> Value {
    let broker = outage.brokers.first().filter(|_| outage.rack.is_none());
    let spec = broker.map(|broker| &audit.cluster.brokers[broker.index()]);
    let (tone, verdict) = match () {
        () if spec.is_some_and(|spec| spec.down) => ("plain", "Down"),
        () if outage.quorum_lost => ("bad", "Quorum lost"),
        () if !outage.unclean.is_empty() => ("bad", "Loses data"),
        () if !outage.is_harmless() => ("bad", if spec.is_some() { "Not safe" } else { "Outage" }),
        () => ("good", if spec.is_some() { "Safe" } else { "Survives" }),
    };
    let counts = [outage.offline.len(), outage.under_min_isr.len(), outage.single_copy.len(), outage.new_leaders.len()];
    json!({
        "label": capital(audit.victims(outage)),
        "ids": outage.brokers.iter().map(|&broker| audit.cluster.id(broker)).collect::<Vec<_>>(),
        "id": spec.map(|spec| spec.id.to_string()),
        "rack": spec.and_then(|spec| spec.rack.as_ref()),
        "down": spec.is_some_and(|spec| spec.down),
        "counts": counts.map(|count| number(count as u64)),
        "tone": tone,
        "verdict": verdict,
    })
}

pub fn outage(audit: &Audit, outage: &Outage) -> Value {
    let item = |at: PartitionRef, label: String| json!({"label": label, "key": format!("partition/{}/{}", at.topic, at.index)});
    let group = |title: &str, tone: &str, total: usize, items: Value| json!({"title": title, "tone": tone, "extent": count(total, "partition"), "partitions": items});
    let headings = outage.headings().into_iter().zip(["bad", "bad", "bad", "warn"]).filter(|(it, _)| !it.1.is_empty());
    let mut groups: Vec<Value> = headings
        .map(|((title, list), tone)| {
            group(title, tone, list.len(), shown(list.iter().map(|&at| item(at, audit.name(at).to_string()))))
        })
        .collect();
    let heir = |&(broker, gained): &(BrokerIx, usize)| {
        format!("broker {} takes {}", audit.cluster.id(broker), number(gained as u64))
    };
    let heirs: Vec<String> = outage.heirs().iter().map(heir).collect();
    if !heirs.is_empty() {
        let moved = |&(at, leader): &(PartitionRef, BrokerIx)| {
            item(at, format!("{} → {}", audit.name(at), audit.cluster.id(leader)))
        };
        let mut moves =
            group("New leaders", "info", outage.new_leaders.len(), shown(outage.new_leaders.iter().map(moved)));
        moves["extent"] = some_of(&heirs).into();
        groups.push(moves);
    }
    let note = match () {
        () if outage.quorum_lost => {
            "No majority of the controller's voters is left: no leader is elected, and no ISR can drop a dead member."
        }
        () if !outage.unclean.is_empty() => {
            "A replica that was out of sync is elected, so acknowledged records may be lost."
        }
        () if outage.is_harmless() => "No partition goes offline or starts to refuse writes.",
        () => "",
    };
    json!({"title": format!("Losing {}", audit.victims(outage)), "note": note, "groups": groups})
}
