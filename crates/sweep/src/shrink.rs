//! Makes a failing case as short as it can while it still fails in the same way.

use crate::Case;

/// `fails` is asked about the text of each smaller case, which need not parse.
pub fn shrink(mut case: Case, fails: &dyn Fn(&str) -> bool) -> Case {
    while let Some(smaller) = candidates(&case).into_iter().find(|smaller| fails(&smaller.text())) {
        case = smaller;
    }
    case
}

/// Every case that lacks one fault, header line, setting or partition, or has one time rounded.
fn candidates(case: &Case) -> Vec<Case> {
    let mut found = Vec::new();
    let mut add = |change: &dyn Fn(&mut Case)| {
        let mut smaller = case.clone();
        change(&mut smaller);
        found.push(smaller);
    };
    for index in (0..case.faults.len()).rev() {
        add(&|case| drop(case.faults.remove(index)));
    }
    for (index, line) in case.header.iter().enumerate().rev() {
        add(&|case| drop(case.header.remove(index)));
        for word in line.split(' ').skip(2) {
            match word.strip_prefix("replicas=").map(|lists| lists.rfind('/').map(|slash| &lists[slash..])) {
                Some(Some(last)) => {
                    add(&|case| case.header[index] = line.replace(word, &word[..word.len() - last.len()]))
                }
                None if word.contains('=') => add(&|case| case.header[index] = line.replace(&format!(" {word}"), "")),
                _ => {}
            }
        }
    }
    for (index, _) in case.faults.iter().enumerate().filter(|(_, (at, _))| at % 1000 != 0) {
        add(&|case| {
            case.faults[index].0 -= case.faults[index].0 % 1000;
            case.faults.sort_by_key(|&(at, _)| at);
        });
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Reach, judge};

    #[test]
    fn only_what_the_failure_needs_is_kept() {
        let header = ["brokers 1 2 3", "latency 20ms", "topic t replicas=1,2,3/2,3,1 flush.messages=1", "producer app"];
        let faults = [(2300, "pause 3"), (4100, "resume 3"), (9700, "kill 1"), (30_000, "send app 5")];
        let case = Case { header: header.map(String::from).into(), faults: faults.map(|(t, w)| (t, w.into())).into() };
        let small = shrink(case, &|text| judge(text).is_ok_and(|reached| reached.contains(&Reach::Failover)));
        assert_eq!(small.header, ["brokers 1 2 3", "topic t replicas=1,2,3"]);
        assert_eq!(small.faults, [(9000, "kill 1".into())]);
    }
}
