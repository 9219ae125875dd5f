//! A list of ratings that a model cannot learn from.

/// The ratings are at fault. A field `data` is their name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum RatingsError {
    #[error(
        "every rating in {data} is {rating}, which leaves nothing to learn; a list of what was seen or bought needs low ratings too"
    )]
    AllAlike { data: String, rating: f32 },
    #[error(
        "no two rows of {data} have the same {role}, which leaves nothing to learn; if a column numbers the rows, leave it out with ‹ignore_columns›"
    )]
    NoneRecur { data: String, role: &'static str },
}
