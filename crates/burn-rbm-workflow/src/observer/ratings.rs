//! What work on ratings has to tell.

/// It displays as one line. A field `data` is the data's name.
#[derive(Debug, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum RatingsNote {
    #[display(
        "{repeats} of the rows of {data} repeat a user and an item; such a pair gets the mean of its ratings"
    )]
    Repeats { data: String, repeats: usize },
    #[display(
        "{rows} of the ratings in {data} are of items that the model does not know, such as {example:?}, and are not used"
    )]
    UnknownItems {
        data: String,
        rows: usize,
        example: String,
    },
    #[display(
        "{users} of the users in {data} have no ratings in {given}, so their training ratings are used"
    )]
    NotGiven {
        data: String,
        given: String,
        users: usize,
    },
}

/// The same, for signs that the results may not be what was wanted.
#[derive(Debug, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum RatingsWarning {
    #[display(
        "the first epochs on ratings overfit on purpose, and {epochs} may be too few to undo it; give ‹epochs› at least {enough}"
    )]
    FewEpochs { epochs: usize, enough: usize },
    #[display(
        "the model knows none of the items in {data}, such as {found:?}; its own are written like {known:?}"
    )]
    NoKnownItem {
        data: String,
        found: String,
        known: String,
    },
    #[display(
        "there are no ratings of any user in {data}, such as {found:?}, so each gets an average user's; ‹given› names a file with theirs"
    )]
    NoKnownUser { data: String, found: String },
    #[display(
        "check the scale of {data}: {outside} of its ratings are outside the training ratings' range, from {} to {}", range[0], range[1]
    )]
    Scale {
        data: String,
        outside: usize,
        range: [f32; 2],
    },
}
