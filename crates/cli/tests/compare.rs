//! `compare`, through the real command.

use std::process::Command;

use isrlab_scenario::link::{Link, encode};

const ALONE: &str = "duration 70s\ntopic orders replicas=1,2,3 unclean.leader.election.enable=true\nproducer app\n\
                     at 5s stop 2,3\nat 15s kill 1\nat 30s start 2,3\nat 50s start 1\n";

/// The exit status, standard output and standard error, for a link to `ALONE` with this side B.
fn compare(linked: &[(&str, &str)], args: &str) -> (i32, String, String) {
    let compare = linked.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    let link = encode(&Link { text: ALONE.into(), at: None, compare });
    let mut command = Command::new(env!("CARGO_BIN_EXE_isrlab"));
    let output = command.args(["compare", &link]).args(args.split_whitespace()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn column(csv: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let index = reader.headers().unwrap().iter().position(|known| known == name).unwrap();
    reader.records().map(|row| row.unwrap()[index].to_owned()).collect()
}

#[test]
fn it_states_what_differs_and_what_that_changes() {
    let (status, table, _) = compare(&[], "--with min.insync.replicas=2");
    assert_eq!(status, 0);
    assert!(table.starts_with("A: min.insync.replicas=1\nB: min.insync.replicas=2\n"), "{table}");
    let lost = table.lines().find_map(|line| line.strip_prefix("Records lost")).unwrap();
    assert_eq!(lost.split_whitespace().collect::<Vec<_>>(), ["10", "0", "−10"]);
    assert_eq!(compare(&[("min.insync.replicas", "2")], "").1, table, "a link brings its side B");
    assert!(compare(&[], "--set acks=1 --with acks=1").1.starts_with("B is the same as A."));
    assert_eq!(column(&compare(&[], "--with min.insync.replicas=2 --csv").1, "lost"), ["10", "0"]);
}

#[test]
fn a_sweep_has_a_row_for_each_run_and_names_those_that_are_refused() {
    let (status, csv, warnings) = compare(&[], "--sweep min.insync.replicas=1,2,@x --with linger.ms=0 --csv");
    assert_eq!(status, 0);
    assert_eq!(column(&csv, "min.insync.replicas"), ["1", "1", "2", "2", "'@x", "'@x"]);
    assert_eq!(column(&csv, "side"), ["A", "B", "A", "B", "A", "B"]);
    assert_eq!(column(&csv, "lost"), ["10", "10", "0", "0", "", ""]);
    assert!(column(&csv, "refused")[4].contains("`@x`") && warnings.contains("`@x`"), "{csv}");
    assert_eq!(column(&compare(&[], "--sweep acks --csv").1, "acks"), ["0", "1", "all"]);
}

#[test]
fn bad_input_names_its_cause() {
    for (args, cause) in [
        ("", "expected --with"),
        ("--sweep broker.sesion.timeout.ms", "broker.session.timeout.ms"),
        ("--sweep segment.jitter.ms", "not modelled"),
        ("--sweep acks=", "expected 1 to 100 values"),
        ("--sweep acks=7,8", "`7`"),
        ("--with acks=7", "`7`"),
        ("--with acks=1 --partition orders-9", "orders-9"),
    ] {
        let (status, out, message) = compare(&[], args);
        assert_eq!((status, out.as_str()), (2, ""), "{args}");
        assert!(message.contains(cause), "{args}: {message}");
    }
}
