//! How a message names a setting, so that each interface can spell it as its own.

use burn_rbm_data::{Header, Hint, IndexBase};

const OPEN: char = '‹';
const CLOSE: char = '›';

/// What a message names between `‹` and `›`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mention<'a> {
    /// `‹batch_size›`, or `‹sampler = pcd›`.
    Setting {
        /// The name of its field.
        name: &'a str,
        /// The value that is advised for it, if any.
        value: Option<&'a str>,
    },
    /// `‹probe()›`: a function of this crate, or a method of [`Fitted`](crate::Fitted).
    Operation(&'a str),
}

impl<'a> Mention<'a> {
    fn parse(text: &'a str) -> Self {
        match (text.split_once(" = "), text.strip_suffix("()")) {
            (Some((name, value)), _) => Self::Setting {
                name,
                value: Some(value),
            },
            (None, Some(name)) => Self::Operation(name),
            (None, None) => Self::Setting {
                name: text,
                value: None,
            },
        }
    }

    /// As on the command line of `rbm`, such as `--batch-size 10`.
    #[cfg(feature = "clap")]
    pub fn as_argument(self) -> String {
        match self {
            Self::Setting { name, value } => {
                let value = value.map(|value| format!(" {value}")).unwrap_or_default();
                format!("--{}{value}", name.replace('_', "-"))
            }
            Self::Operation(name) => format!("`rbm {name}`"),
        }
    }
}

/// The text of an error, a note or a warning, with each [`Mention`] in your own `words`.
///
/// ```
/// use burn_rbm_workflow::{Mention, spell};
///
/// let message = spell("‹chains› needs ‹sampler = pcd›", |mention| match mention {
///     Mention::Setting { name, value } => format!("{name}={}", value.unwrap_or_default()),
///     Mention::Operation(name) => format!("{name}()"),
/// });
/// assert_eq!(message, "chains= needs sampler=pcd");
/// ```
pub fn spell(message: impl ToString, words: impl Fn(Mention<'_>) -> String) -> String {
    let spell_last = |piece: &str| {
        let marked = piece
            .strip_suffix(CLOSE)
            .and_then(|piece| piece.rsplit_once(OPEN));
        match marked {
            Some((before, mention)) => before.to_owned() + &words(Mention::parse(mention)),
            None => piece.to_owned(),
        }
    };
    message
        .to_string()
        .split_inclusive(CLOSE)
        .map(spell_last)
        .collect()
}

/// The setting behind an option that a message of `burn-rbm-data` points to, marked for [`spell`].
pub fn mention(hint: &Hint) -> String {
    match hint {
        Hint::LabelColumn => "‹label_column›".into(),
        Hint::IdColumn => "‹id_column›".into(),
        Hint::WeightColumn => "‹weight_column›".into(),
        Hint::IgnoredColumns(columns) if columns.is_empty() => "‹ignore_columns›".into(),
        Hint::IgnoredColumns(columns) => {
            let columns = Vec::from_iter(columns.iter().map(usize::to_string));
            format!("‹ignore_columns = {}›", columns.join(","))
        }
        Hint::Categorical => "‹categorical›".into(),
        Hint::Header(Header::Present) => "‹header = yes›".into(),
        Hint::Header(Header::Absent) => "‹header = no›".into(),
        Hint::ColumnPerExample => "‹transpose›".into(),
        Hint::IndexBase(IndexBase::Zero) => "‹index_base = 0›".into(),
        Hint::IndexBase(IndexBase::One) => "‹index_base = 1›".into(),
        Hint::Encoding => "‹encoding›".into(),
        Hint::Alphabet => "‹alphabet›".into(),
        Hint::Ratings => "‹ratings›".into(),
        Hint::MaxSide(None) => "‹max_side›".into(),
        Hint::MaxSide(Some(side)) => format!("‹max_side = {side}›"),
        other => other.to_string(),
    }
}
