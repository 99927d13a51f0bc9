//! The one offset axis of all the logs. It keeps every log's end in sight by folding the stretches between them.

use isrlab_engine::Offset;

/// The offsets `from..to`: one record, or a fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub from: Offset,
    pub to: Offset,
}

impl Column {
    pub fn is_fold(self) -> bool {
        self.to - self.from > 1
    }
}

/// At most `count` adjoining columns that show the offsets just below each of `marks`, from the lowest up.
/// If not all fit, the later marks are given up first.
pub(crate) fn columns(marks: &[Offset], count: usize) -> Vec<Column> {
    let top = marks.iter().copied().max().unwrap_or(0);
    if top <= count as Offset {
        return (0..count as Offset).map(|from| Column { from, to: from + 1 }).collect();
    }
    let mut marks = marks;
    while marks.len() > 1 && around(marks, 1, 1).len() > count {
        marks = &marks[..marks.len() - 1];
    }
    let fits = |depth, last| around(marks, depth, last).len() <= count;
    // Each mark gets up to three records; the highest takes what is left.
    let depth = (2..=3).take_while(|&depth| fits(depth, depth)).last().unwrap_or(1);
    let last = (depth..=count as Offset).take_while(|&last| fits(depth, last)).last().unwrap_or(depth);
    let mut columns = around(marks, depth, last);
    while let Some(&Column { from: to @ 1.., .. }) = columns.first().filter(|_| columns.len() < count) {
        columns.insert(0, Column { from: to - 1, to });
    }
    columns
}

/// `depth` columns below each mark and `last` below the highest, with a fold for each stretch between them.
fn around(marks: &[Offset], depth: Offset, last: Offset) -> Vec<Column> {
    let top = marks.iter().copied().max().unwrap_or(0);
    let first_of = |mark: Offset| (mark - if mark == top { last } else { depth }).max(0);
    let mut columns = Vec::new();
    let mut from = marks.iter().map(|&mark| first_of(mark)).min().unwrap_or(0);
    while from < top {
        let next = marks.iter().filter(|&&mark| mark > from).map(|&mark| first_of(mark)).min().unwrap_or(top);
        let to = next.max(from + 1);
        columns.push(Column { from, to });
        from = to;
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_young_log_starts_at_zero() {
        assert_eq!(columns(&[2, 3], 5).iter().map(|column| column.from).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
    }

    #[test]
    fn every_mark_is_the_edge_of_a_column() {
        for low in 0..40 {
            for high in low..60 {
                let marks = [high, low, (low + high) / 2];
                let columns = columns(&marks, 8);
                assert_eq!(columns.len(), 8, "{marks:?}");
                assert!(columns.windows(2).all(|pair| pair[0].to == pair[1].from));
                for mark in marks.into_iter().filter(|&mark| mark > 0) {
                    assert!(columns.contains(&Column { from: mark - 1, to: mark }), "{marks:?}");
                }
            }
        }
    }

    #[test]
    fn too_many_marks_lose_the_later_ones() {
        let columns = columns(&[900, 100, 200, 300, 400, 500], 4);
        assert_eq!((columns.len(), columns[3].to), (4, 900));
    }
}
