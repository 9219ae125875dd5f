//! What a list's header calls its columns.

/// For the user, the item and the rating. An earlier word is the likelier meaning.
#[rustfmt::skip]
const ROLES: [&[&str]; 3] = [
    &["user", "uid", "customer", "cust", "reviewer", "rater", "viewer", "reader", "member",
      "visitor", "person", "client", "profile", "username"],
    &["item", "iid", "movie", "film", "product", "book", "isbn", "asin", "anime", "song", "track",
      "game", "joke", "business", "article", "sku", "title"],
    &["rating", "ratings", "bookrating", "stars", "star", "starrating", "score", "overall",
      "grade", "vote"],
];

/// Only its letters and digits, in lower case.
fn bare(name: &str) -> String {
    let name = name.to_lowercase();
    name.chars().filter(|mark| mark.is_alphanumeric()).collect()
}

/// The likeliest of the `columns` to hold the user (0), the item (1) or the rating (2).
pub(super) fn find(role: usize, names: &[String], columns: &[usize]) -> Option<usize> {
    let likelihood = |&column: &usize| {
        let name = bare(&names[column]);
        let stem = name.strip_suffix("id").or(name.strip_prefix("id"));
        let is_it = |word: &&str| *word == name || Some(*word) == stem;
        Some((stem.is_none(), ROLES[role].iter().position(is_it)?, column))
    };
    let (.., column) = columns.iter().filter_map(likelihood).min()?;
    Some(column)
}

pub(super) fn is_time(name: &str) -> bool {
    let name = bare(name);
    ["time", "timestamp", "date"]
        .iter()
        .any(|end| name.ends_with(end))
        || ["ts", "createdat", "ratedat", "updatedat"].contains(&&*name)
}

/// Whether it is what programs call the column that numbers the rows.
pub(super) fn is_index(name: &str) -> bool {
    ["", "unnamed0", "index", "row", "id", "1"].contains(&&*bare(name))
}

/// The columns of the user, the item and the rating, if a header names those and little else.
pub fn rating_columns(names: &[String]) -> Option<[usize; 3]> {
    let is_other = |name: &&String| !is_time(name) && !is_index(name);
    if names.iter().filter(is_other).count() > ROLES.len() {
        return None;
    }
    let columns = Vec::from_iter(0..names.len());
    let [user, item, rating] = [0, 1, 2].map(|role| find(role, names, &columns));
    Some([user?, item?, rating?])
}
