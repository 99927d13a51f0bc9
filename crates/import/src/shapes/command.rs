//! Shell prompts and commands. They set nothing, but they part one tool's output from the next.

use super::configs::Subject;
use crate::lines::Line;

const PROGRAMS: [&str; 14] = [
    "cat",
    "docker",
    "docker-compose",
    "grep",
    "kafkacat",
    "kcat",
    "kubectl",
    "less",
    "more",
    "oc",
    "ssh",
    "sudo",
    "tail",
    "Get-Content",
];

pub(super) fn is_command(line: &Line) -> bool {
    let text = line.trimmed();
    let mut words = text.trim_start_matches("# ").split_whitespace();
    let first = words.next().unwrap_or_default();
    let prompt = ["$", "%", "PS", "❯", "➜", "==>"].contains(&first)
        || !line.is_comment() && first.ends_with(['$', '#', '>']) && !first.contains('=')
        || first.contains('@') && words.next().is_some_and(|second| second.ends_with(['$', '#', '%']));
    let program = first.rsplit(['/', '\\']).next().unwrap_or_default();
    prompt || PROGRAMS.contains(&program) || program.starts_with("kafka-") && text.contains(" --")
}

/// What a `kafka-configs.sh` command asks about, for output that `grep` has robbed of its heading.
pub(super) fn configs_subject(command: &str) -> Option<Subject> {
    let words: Vec<&str> = command.split([' ', '\t', '=']).filter(|word| !word.is_empty()).collect();
    let option = |name: &str| words.windows(2).find(|pair| pair[0] == name).map(|p| p[1].trim_matches(['"', '\'']));
    if !command.contains("kafka-configs") {
        return None;
    }
    match (option("--entity-type"), option("--entity-name"), option("--topic")) {
        (Some("topics"), Some(name), _) | (_, _, Some(name)) => Some(Subject::Topic(name.to_owned())),
        _ => None,
    }
}
