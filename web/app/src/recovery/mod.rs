//! The Recovery view: each design against each disaster, as a table of runs. The address holds all of its state.

mod chosen;
mod knobs;
mod table;

use std::cell::RefCell;

use isrlab_recovery::{Design, Disaster, KNOBS, Table};
use isrlab_ui::use_slices;
use yew::prelude::*;

use crate::lab::{use_figure, use_lab};

const DESIGN: &str = "design";
const DISASTER: &str = "disaster";

pub const PARAMS: &[&str] = &{
    let (mut names, mut index) = ([DESIGN; 2 + KNOBS.len()], 0);
    names[1] = DISASTER;
    while index < KNOBS.len() {
        names[2 + index] = KNOBS[index].id;
        index += 1;
    }
    names
};

thread_local! {
    /// It outlives the view, so that coming back from watching a run plays nothing again.
    static TABLE: RefCell<Table> = RefCell::new(Table::new(Default::default()));
}

#[component]
pub fn Recovery() -> Html {
    let lab = use_lab();
    let place = &lab.state.place;
    let design = Design::ALL.into_iter().find(|it| place.param(DESIGN) == Some(it.id()));
    let disaster = Disaster::ALL.into_iter().find(|it| place.param(DISASTER) == Some(it.id()));
    let (knobs, mut unknown) = knobs::read(place);
    for (name, is_known) in [(DESIGN, design.is_some()), (DISASTER, disaster.is_some())] {
        unknown.extend(place.param(name).filter(|_| !is_known).map(|value| format!("{name}={value}")));
    }
    let pair = (design.unwrap_or(Design::Mirror), disaster.unwrap_or(Disaster::Region));
    use_memo(knobs, |&knobs| TABLE.with_borrow_mut(|table| table.turn_to(knobs)));
    let (remaining, text) = TABLE.with_borrow(|table| (table.remaining(), table.cell(pair.0, pair.1).text()));
    let advance = move |work| TABLE.with_borrow_mut(|table| table.advance(work, Some(pair)));
    use_slices((remaining > 0).then(|| Box::new(advance) as _));
    use_figure(Some(text.into()));
    TABLE.with_borrow(|table| {
        html! {
            <div class="survey recovery">
                <style>{ include_str!("../../styles/recovery.css") }</style>
                <header>
                    <h1>{ "What would a disaster cost?" }</h1>
                    <p class="muted">{ "Six designs meet six disasters. Every cell is a simulated run that you can watch." }</p>
                </header>
                if !unknown.is_empty() {
                    <p class="note warn" role="alert">
                        { format!("This link asks for {}, which is not on offer. The default stands in its place.", unknown.join(", ")) }
                    </p>
                }
                { table::card(&lab, table, knobs, pair) }
                { chosen::card(&lab, table.cell(pair.0, pair.1)) }
                { knobs::card(&lab, knobs) }
            </div>
        }
    })
}
