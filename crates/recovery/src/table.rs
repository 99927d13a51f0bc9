//! Every design against every disaster. The runs are played one after the other, in slices.

use std::rc::Rc;

use isrlab_analysis::Runner;
use isrlab_engine::TopicIx;

use crate::drill::TOPIC;
use crate::{Answer, Design, Disaster, Drill, Knobs};

pub struct Cell {
    pub drill: Drill,
    /// `None` until it has been run.
    pub answer: Option<Answer>,
}

impl Cell {
    /// What a CI job should hold this plan to: its own results.
    pub fn expect_lines(&self) -> Option<String> {
        Some(self.answer?.expect_lines(TOPIC, self.drill.end))
    }

    /// The scenario, with its `expect` lines once they are known.
    pub fn text(&self) -> String {
        let targets =
            self.expect_lines().map(|lines| format!("\n# The plan's targets, as this run met them.\n{lines}"));
        self.drill.text() + &targets.unwrap_or_default()
    }
}

pub struct Table {
    /// Disaster by disaster.
    cells: Vec<Cell>,
    running: Option<(usize, Runner)>,
}

impl Table {
    pub fn new(knobs: Knobs) -> Self {
        let row =
            |disaster| Design::ALL.map(|design| Cell { drill: Drill::new(design, disaster, knobs), answer: None });
        Self { cells: Disaster::ALL.into_iter().flat_map(row).collect(), running: None }
    }

    /// Keeps the answers of the runs that these knobs do not change.
    pub fn turn_to(&mut self, knobs: Knobs) {
        let old = std::mem::replace(self, Self::new(knobs));
        for (cell, old) in self.cells.iter_mut().zip(old.cells) {
            cell.answer = old.answer.filter(|_| old.drill.text() == cell.drill.text());
        }
    }

    pub fn cell(&self, design: Design, disaster: Disaster) -> &Cell {
        &self.cells[disaster as usize * Design::ALL.len() + design as usize]
    }

    /// How many runs are still to be played.
    pub fn remaining(&self) -> usize {
        self.cells.iter().filter(|cell| cell.answer.is_none()).count()
    }

    /// Handles up to `max_work` inputs of a run, that of `first` before any other. Returns whether all are done.
    pub fn advance(&mut self, max_work: u64, first: Option<(Design, Disaster)>) -> bool {
        let open = || self.cells.iter().enumerate().filter(|(_, cell)| cell.answer.is_none());
        let wanted = || open().find(|(_, cell)| Some((cell.drill.design, cell.drill.disaster)) == first);
        let begin = |(index, cell): (usize, &Cell)| {
            let scenario = isrlab_scenario::parse(&cell.drill.text()).expect("the tests parse every drill");
            (index, Runner::once(Rc::new(scenario)))
        };
        let next = || wanted().or_else(|| open().min_by_key(|(_, cell)| cell.drill.end)).map(begin);
        let Some((index, mut runner)) = self.running.take().or_else(next) else { return true };
        match runner.advance(max_work) {
            true => self.cells[index].answer = Some(Answer::of(&runner.finish(), TopicIx(0))),
            false => self.running = Some((index, runner)),
        }
        self.remaining() == 0
    }
}
