//! The names of mutants.

/// The three-letter codes, and the words for a stop and a deletion.
#[rustfmt::skip]
const WORDS: [(&str, char); 22] = [
    ("ala", 'A'), ("cys", 'C'), ("asp", 'D'), ("glu", 'E'), ("phe", 'F'), ("gly", 'G'),
    ("his", 'H'), ("ile", 'I'), ("lys", 'K'), ("leu", 'L'), ("met", 'M'), ("asn", 'N'),
    ("pro", 'P'), ("gln", 'Q'), ("arg", 'R'), ("ser", 'S'), ("thr", 'T'), ("val", 'V'),
    ("trp", 'W'), ("tyr", 'Y'), ("ter", '*'), ("del", '-'),
];

const WILD_TYPE: [&str; 6] = ["wt", "_wt", "wildtype", "wild-type", "wild type", "="];

/// One residue of a reference, and what it becomes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Substitution {
    /// In upper case, as `to` is.
    pub from: char,
    /// As the reference counts its residues.
    pub number: usize,
    /// A letter, `-` for a deletion, or `*` for a stop.
    pub to: char,
}

/// The substitutions in the name of a variant, if it is one.
///
/// A substitution is written as `V29A` or `p.Val29Ala`, and a deletion as `V29-` or `V29del`. Several
/// are joined by one of `: , ; + / _` or a space. `WT` has none.
///
/// ```
/// use burn_rbm_data::sequences::substitutions;
///
/// assert_eq!(substitutions("V29A:K30R"), substitutions("p.[Val29Ala;Lys30Arg]"));
/// assert_eq!(substitutions("WT"), Some(vec![]));
/// assert_eq!(substitutions("V29"), None);
/// ```
pub fn substitutions(name: &str) -> Option<Vec<Substitution>> {
    let name = name.trim().to_ascii_lowercase().replace("p.", "");
    if WILD_TYPE.contains(&&*name) {
        return Some(Vec::new());
    }
    let parts = name.split(|mark| ":,;+/_ []()".contains(mark));
    let parts = parts.filter(|part| !part.is_empty());
    let all = parts.map(substitution).collect::<Option<Vec<_>>>()?;
    (!all.is_empty()).then_some(all)
}

fn substitution(text: &str) -> Option<Substitution> {
    let is_digit = |mark: char| mark.is_ascii_digit();
    let start = text.find(is_digit)?;
    let end = text.rfind(is_digit)? + 1;
    let from = letter(&text[..start]).filter(char::is_ascii_alphabetic)?;
    Some(Substitution {
        from,
        number: text[start..end].parse::<u32>().ok()? as usize,
        to: match &text[end..] {
            "=" => from,
            other => letter(other)?,
        },
    })
}

fn letter(text: &str) -> Option<char> {
    match text.as_bytes() {
        &[one] if one.is_ascii_alphabetic() || b"-*".contains(&one) => {
            Some(char::from(one.to_ascii_uppercase()))
        }
        _ => Some(WORDS.iter().find(|(word, _)| *word == text)?.1),
    }
}
