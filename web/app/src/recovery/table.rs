//! The table of designs and disasters. A phone has room for the chosen design's column alone.

use isrlab_analysis::words;
use isrlab_recovery::{Design, Disaster, KNOBS, Knobs, Table};
use isrlab_ui::{CopyableTable, tone_class};
use yew::prelude::*;

use super::knobs::Choice;
use super::{DESIGN, DISASTER};
use crate::browser::document;
use crate::lab::Lab;

const LEGEND: &str =
    "Each cell: acknowledged data lost for good; the time until writes and reads go on; what the consumer got wrong.";

pub fn card(lab: &Lab, table: &Table, knobs: Knobs, pair: (Design, Disaster)) -> Html {
    let column = |design| (design == pair.0).then_some("own");
    let cell = |design: Design, disaster: Disaster| {
        let answer = table.cell(design, disaster).answer;
        let onclick = lab.on(move |lab| {
            lab.set_param(DESIGN, Some(design.id()));
            lab.set_param(DISASTER, Some(disaster.id()));
            bring_run_into_sight();
        });
        let briefs = answer.iter().flat_map(|it| it.findings()).filter(|it| !it.brief.is_empty());
        let class = answer.map_or("plain", |it| tone_class(it.tone()));
        html! {
            <td class={column(design)} data-cell={format!("{} {}", design.id(), disaster.id())}>
                <button type="button" {class} aria-pressed={((design, disaster) == pair).to_string()} {onclick}>
                    for finding in briefs {
                        <span class={finding.id}>{ finding.brief }<span class="stop">{ ". " }</span></span>
                    }
                    { answer.is_none().then_some("Running…") }
                </button>
            </td>
        }
    };
    let chooser = lab.clone();
    let onchoose = move |index: usize| chooser.set_param(DESIGN, Some(Design::ALL[index].id()));
    let remaining = table.remaining();
    html! {
        <section class="card recovery-table" aria-label="Designs against disasters" aria-busy={(remaining > 0).to_string()}>
            <Choice label="Design" options={Design::ALL.map(Design::name).to_vec()} chosen={pair.0 as usize} {onchoose} />
            <CopyableTable legend={legend(knobs, remaining)}>
                <table>
                    <thead>
                        <tr>
                            <th scope="col">{ "Disaster" }</th>
                            for design in Design::ALL {
                                <th scope="col" class={column(design)} title={design.about()}>{ design.name() }</th>
                            }
                        </tr>
                    </thead>
                    <tbody>
                        for disaster in Disaster::ALL {
                            <tr>
                                <th scope="row">{ disaster.name() }</th>
                                { Design::ALL.into_iter().map(|design| cell(design, disaster)).collect::<Html>() }
                            </tr>
                        }
                    </tbody>
                </table>
                <p class="muted">{ if remaining > 0 { words::count(remaining, "run") + " to go…" } else { LEGEND.into() } }</p>
            </CopyableTable>
        </section>
    }
}

/// A copy of the table must say what it assumes.
fn legend(knobs: Knobs, remaining: usize) -> String {
    let mut text = format!("{LEGEND} Backups are a generic model.");
    for knob in &KNOBS {
        let chosen = knob.choices.iter().find(|choice| choice.0 == knobs.value(knob.id));
        text.extend(chosen.map(|choice| format!(" {}: {}.", knob.label, choice.1)));
    }
    text.extend((remaining > 0).then(|| format!(" Unfinished: {} to go.", words::count(remaining, "run"))));
    text
}

/// In a narrow window the chosen run is told of below the table.
fn bring_run_into_sight() -> Option<()> {
    let find = |selector| document().query_selector(selector).ok()?;
    let (run, table) = (find(".recovery-run")?, find(".recovery-table")?);
    (run.get_bounding_client_rect().left() < table.get_bounding_client_rect().right())
        .then(|| run.scroll_into_view_with_bool(true))
}
