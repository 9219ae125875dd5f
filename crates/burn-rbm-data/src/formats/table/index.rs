//! The columns that pandas and R write to identify the rows, and do not name.

use super::layout::Layout;
use crate::error::{counted, listed};
use crate::roles::Roles;
use crate::{Hint, Message, ReadOptions};

/// A notice lists at most so many columns to leave out.
const MOST_HINTED: usize = 12;

/// Whether pandas or readr made this name up for a column that had none.
pub(super) fn is_made_up(name: &str) -> bool {
    position_in(name).is_some()
}

/// Where the column was, from 0, when its name was made up.
fn position_in(name: &str) -> Option<usize> {
    if let Some(number) = name.strip_prefix("...") {
        return number.parse::<usize>().ok()?.checked_sub(1);
    }
    let number = name.strip_prefix("Unnamed: ")?;
    // A name that is taken gets a suffix, and so does each level of a header of several rows.
    number.split(['.', '_']).next()?.parse().ok()
}

fn is_unnamed(name: &str) -> bool {
    name.is_empty() || is_made_up(name)
}

impl Layout {
    /// Whether the first column is an index.
    pub(super) fn has_index(&self) -> bool {
        let first = self.names.as_ref().and_then(|names| names.first());
        self.columns > 1 && first.is_some_and(|name| is_unnamed(name))
    }
}

/// Takes the index out of the values. Its first column becomes the IDs, unless there are others.
pub(super) fn set_aside(
    names: &[String],
    roles: &mut Roles,
    options: &ReadOptions,
) -> Vec<Message> {
    let known = options.known_names().unwrap_or_default();
    // A model that was trained on such a column still needs it.
    let is_needed = |column: usize| {
        let own = names
            .iter()
            .skip(column)
            .filter(|&name| *name == names[column]);
        own.count() <= known.iter().filter(|&name| *name == names[column]).count()
    };
    let is_leading = |column: &usize| is_unnamed(&names[*column]) || roles.id == Some(*column);
    let leading = (0..names.len() - 1).take_while(is_leading).count();
    let was_first = |column: usize| names.len() > 1 && position_in(&names[column]) == Some(0);
    let (index, others): (Vec<usize>, Vec<usize>) = (roles.values())
        .filter(|&column| is_unnamed(&names[column]) && !is_needed(column))
        .partition(|&column| column < leading || was_first(column));

    let mut notices = Vec::new();
    if let Some(&first) = index.first() {
        let fate = match (roles.id, index.len()) {
            (Some(_), _) => "left out",
            (None, 1) => "used as IDs",
            (None, _) => "left out but for its first column, the IDs",
        };
        let notice = match index[..] {
            [0] => format!("the first column has no name, so it is taken as an index and {fate}"),
            _ => format!(
                "took {} without a name ({}) as an index, which is {fate}",
                counted(index.len(), "column"),
                positions(&index)
            ),
        };
        notices.push(notice.into());
        roles.id.get_or_insert(first);
        roles.ignore(index);
    }
    if !others.is_empty() && names.len() > 1 && known.is_empty() {
        let columns = counted(others.len(), "column");
        let notice = Message::from(format!("took {columns} without a name as data"));
        let positions = others.iter().take(MOST_HINTED).map(|column| column + 1);
        let hint = Hint::IgnoredColumns(positions.collect());
        notices.push(notice.remedy("to leave that out, pass", [hint], ""));
    }
    notices
}

fn positions(columns: &[usize]) -> String {
    listed(columns.iter().map(|column| (column + 1).to_string()))
}
