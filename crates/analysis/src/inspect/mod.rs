//! One thing of a run up close: a node, a message or a record, as a sheet of plain rows.

mod life;
mod message;
mod nodes;
mod stepping;

pub use life::life;
pub use message::message;
pub use nodes::{broker, client, controller};
pub use stepping::neighbour;

/// A table whose rows each start with a label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sheet {
    pub title: String,
    pub subtitle: String,
    /// Empty if the rows need none.
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl Sheet {
    fn new(title: String, subtitle: String) -> Self {
        Self { title: crate::words::capital(title), subtitle: crate::words::capital(subtitle), ..Self::default() }
    }

    fn row(&mut self, label: &str, value: &dyn ToString) {
        self.rows.push(vec![label.into(), value.to_string()]);
    }
}
