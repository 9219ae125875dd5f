//! A model, a reference or variants that do not suit work on a family.

use burn_rbm_data::sequences::Alphabet;

/// A field `range` has the numbers of the reference's first and last residues, and `fitting_start`
/// the number for the first with which all variants would fit.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum FamilyError {
    // The model.
    #[error("{work} needs a model that was trained on an alignment, such as a FASTA file")]
    OtherModel { work: &'static str },
    #[error("{work} needs a plain RBM, and this model is a classifier or a network")]
    OtherKind { work: &'static str },
    #[error(
        "the model file lacks its hidden units' variances; train it for one more epoch with ‹init›"
    )]
    NoVariances,

    // The reference.
    #[error("{data} is not a FASTA file, and so holds no reference")]
    NoReference { data: String },
    #[error("the reference {name:?} has the ambiguous letter {letter} at site {}; put a residue there", site + 1)]
    AmbiguousReference {
        name: String,
        letter: char,
        site: usize,
    },
    #[error("the reference {name:?} has a gap at every site")]
    EmptyReference { name: String },
    #[error("the reference was read for a model with another alphabet")]
    OtherReference,

    // Variants.
    #[error("{data} holds no variants; give a file of them")]
    NoVariants { data: String },
    #[error("{variant} does not fit the reference, whose residue {number} is {found}; {}", numbering(*range, *fitting_start))]
    WildType {
        variant: String,
        number: usize,
        found: char,
        range: [usize; 2],
        fitting_start: Option<usize>,
    },
    #[error("{variant} ends in {letter}, which is not one of the {alphabet} letters {}", alphabet.letters())]
    MutantLetter {
        variant: String,
        letter: char,
        alphabet: Alphabet,
    },
    #[error("{variant} changes residue {number} twice")]
    ChangedTwice { variant: String, number: usize },
    #[error("no variant in {data} has a score, since each has a stop or lies at no site of the model, as {example} does; {}", numbering(*range, *fitting_start))]
    NoScores {
        data: String,
        example: String,
        range: [usize; 2],
        fitting_start: Option<usize>,
    },
}

fn numbering([first, last]: [usize; 2], fitting_start: Option<usize>) -> String {
    let remedy = match fitting_start.filter(|&start| start != first) {
        Some(start) => format!("all variants fit with ‹first_residue = {start}›"),
        None => "‹first_residue› changes that".to_owned(),
    };
    format!("the reference's residues are numbered from {first} to {last}, and {remedy}")
}
