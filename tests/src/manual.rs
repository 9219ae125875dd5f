//! The code blocks of the README and of the pages under `docs/`.

use std::fs;
use std::path::{Path, PathBuf};

/// A fenced block.
#[derive(Debug)]
pub struct Block {
    /// The name of its file, without `.md`.
    pub page: String,
    /// What follows the opening fence.
    pub language: String,
    /// Its lines.
    pub code: String,
}

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Every block, page by page and in order.
pub fn blocks() -> Vec<Block> {
    let docs = in_repository("docs").read_dir().unwrap();
    let mut pages = Vec::from_iter(docs.map(|entry| entry.unwrap().path()));
    pages.retain(|path| path.extension().is_some_and(|end| end == "md"));
    pages.push(in_repository("README.md"));
    pages.sort();
    let mut blocks = Vec::new();
    for path in pages {
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        for fenced in text.split("\n```").skip(1).step_by(2) {
            let (language, code) = fenced.split_once('\n').unwrap();
            blocks.push(Block {
                page: path.file_stem().unwrap().to_string_lossy().into_owned(),
                language: language.to_owned(),
                code: code.to_owned(),
            });
        }
    }
    blocks
}
