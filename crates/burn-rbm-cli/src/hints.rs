//! The data crate's options, spelled as the program's flags.

use burn_rbm_data::{Header, Hint, IndexBase};

pub(crate) fn flag(hint: &Hint) -> String {
    match hint {
        Hint::LabelColumn => "--label-column".into(),
        Hint::IdColumn => "--id-column".into(),
        Hint::IgnoredColumns(columns) if columns.is_empty() => "--ignore-columns".into(),
        Hint::IgnoredColumns(columns) => {
            let columns = Vec::from_iter(columns.iter().map(usize::to_string));
            format!("--ignore-columns {}", columns.join(","))
        }
        Hint::Categorical => "--categorical".into(),
        Hint::Header(Header::Present) => "--header yes".into(),
        Hint::Header(Header::Absent) => "--header no".into(),
        Hint::ColumnPerExample => "--transpose".into(),
        Hint::IndexBase(IndexBase::Zero) => "--index-base 0".into(),
        Hint::IndexBase(IndexBase::One) => "--index-base 1".into(),
        Hint::Encoding => "--encoding".into(),
        Hint::MaxSide(None) => "--max-side".into(),
        Hint::MaxSide(Some(side)) => format!("--max-side {side}"),
        other => other.to_string(),
    }
}

/// An error and its causes on one line.
pub(crate) fn with_flags(error: &anyhow::Error) -> String {
    let causes = error.chain().map(|cause| match cause.downcast_ref() {
        Some(cause) => burn_rbm_data::Error::spelled(cause, &flag),
        None => cause.to_string(),
    });
    Vec::from_iter(causes).join(": ")
}
