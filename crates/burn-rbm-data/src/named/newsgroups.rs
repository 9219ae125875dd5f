//! Which of 100 words occur in 16,242 postings from 20 Newsgroups, as prepared by Sam Roweis.
//!
//! The labels 1 to 4 are `comp.*`, `rec.*`, `sci.*` and `talk.*`.

use sha2::{Digest, Sha256};

use super::{NamedSet, Split, original};
use crate::error::Result;
use crate::file::DataFile;
use crate::store::{RemoteFile, Store};
use crate::{Dataset, Labels, Orientation};

pub(super) static SET: NamedSet = NamedSet {
    name: "newsgroups",
    dataset,
    labels,
};

const FILE: RemoteFile = RemoteFile {
    folder: "20news_w100",
    name: "20news_w100.mat",
    sha256: "6667c5459e22eb544a854bff1443edaaea71735cf1af7b12cc5d986e74af7064",
    // Many proxies tunnel only HTTPS, so plain HTTP comes last.
    mirrors: &[
        "https://www.cs.toronto.edu/~roweis/data/",
        "https://cs.nyu.edu/home/people/in_memoriam/roweis/data/",
        "http://www.cs.toronto.edu/~roweis/data/",
    ],
};

const DOCUMENTS: usize = 16_242;
const WORDS: usize = 100;

/// Part of the definition of the splits: changing it would move test rows into training.
const SEED: u32 = 0;

/// The file is sorted by class. Sorting by a standard hash shuffles it in a way that no library
/// can change, and that any language can repeat.
fn rows(split: Split) -> Vec<usize> {
    let mut order = Vec::from_iter(0..DOCUMENTS);
    order.sort_by_cached_key(|row| Sha256::digest(format!("{SEED}:{row}")));
    let part = match split {
        Split::Train => 0..8500,
        Split::Valid => 8500..9745,
        Split::Test => 9745..DOCUMENTS,
    };
    order[part].to_vec()
}

fn dataset(split: Split, store: &Store) -> Result<Dataset> {
    let file = DataFile::from(store.fetch(&FILE)?);
    let source = file.with_array("documents");
    let mut documents =
        original::dataset(&source, Orientation::ColumnPerExample, [DOCUMENTS, WORDS])?;
    let words = original::labels(&file.with_array("wordlist"), WORDS)?;
    documents.column_names = Some(words.iter().map(String::from).collect());
    Ok(documents
        .with_labels(all_labels(store)?)?
        .select(&rows(split)))
}

fn labels(split: Split, store: &Store) -> Result<Labels> {
    Ok(all_labels(store)?.select(&rows(split)))
}

fn all_labels(store: &Store) -> Result<Labels> {
    original::labels(
        &DataFile::from(store.fetch(&FILE)?).with_array("newsgroups"),
        DOCUMENTS,
    )
}
