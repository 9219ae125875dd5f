//! The roles of a table's columns: those that were asked for, and those that their names show.

use super::index;
use crate::error::{Parsed, counted, listed, quoted};
use crate::roles::Roles;
use crate::{Hint, Message, ReadOptions, columns};

/// The first `index` of the `columns` are known to identify the rows.
pub(crate) fn roles(
    names: Option<&[String]>,
    columns: usize,
    index: usize,
    options: &ReadOptions,
    notices: &mut Vec<Message>,
) -> Parsed<Roles> {
    let mut roles = Roles::find(options, names, columns)?;
    let is_input = |column: usize| names.is_some_and(|names| options.takes(&names[column]));
    let index = (0..index).filter(|&column| roles.is_value(column) && !is_input(column));
    let index = Vec::from_iter(index);
    roles.id = roles.id.or(index.first().copied());
    roles.ignore(index);
    if let Some(names) = names {
        notices.extend(index::set_aside(names, &mut roles, options));
        notices.extend(set_unknown_aside(names, &mut roles, options));
    }
    Ok(roles)
}

/// Leaves out the columns that a model was not trained on.
fn set_unknown_aside(
    names: &[String],
    roles: &mut Roles,
    options: &ReadOptions,
) -> Option<Message> {
    let known = options.known_names()?;
    let values = Vec::from_iter(roles.values());
    let own = Vec::from_iter(values.iter().map(|&column| names[column].clone()));
    let unwanted = columns::unwanted(&own, &known);
    let extra = Vec::from_iter(unwanted.into_iter().map(|index| values[index]));
    if extra.is_empty() {
        return None;
    }
    let notice = Message::from(format!(
        "left out {} that the model does not know: {}",
        counted(extra.len(), "column"),
        listed(extra.iter().map(|&column| quoted(&names[column])))
    ));
    let mut notice = notice.pass([Hint::IGNORED_COLUMNS], "if that is meant");
    if options.id_column.is_none() {
        notice = notice.pass([Hint::IdColumn], "if one names the rows");
    }
    roles.ignore(extra);
    Some(notice)
}
