//! The name of a text encoding.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// What Python and Windows call the encodings that the web has other names for.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("cp874", "windows-874"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("latin-1", "latin1"),
    ("mac-roman", "macintosh"),
    ("macroman", "macintosh"),
    ("utf-16-be", "utf-16be"),
    ("utf-16-le", "utf-16le"),
    ("utf-8-sig", "utf-8"),
];

/// How a text file spells its characters. It is parsed from a name such as `windows-1252`, `gbk` or
/// `shift_jis`, and is UTF-8 by default.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let find = |name: &str| encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        let dashed = name.to_ascii_lowercase().replace('_', "-");
        let other = OTHER_NAMES.iter().find(|(other, _)| *other == dashed);
        let found = find(name).or_else(|| find(other.map_or(&dashed, |(_, name)| name)));
        found.map(Self).ok_or_else(|| {
            let examples = "utf-8, windows-1252, windows-1251, gbk, shift_jis or utf-16le";
            Error::setting(
                "encoding",
                format!("must be a name such as {examples}, not {name:?}"),
            )
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

impl TryFrom<String> for Encoding {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

impl From<Encoding> for String {
    fn from(encoding: Encoding) -> Self {
        encoding.to_string()
    }
}
