//! The Markdown pages of the repository, and their code blocks.

use std::fs;
use std::path::{Path, PathBuf};

/// A Markdown file.
#[derive(Debug)]
pub struct Page {
    /// Its path from the root of the repository, with `/` between the parts.
    pub path: String,
    /// Its text outside the fenced blocks.
    pub prose: String,
    /// Its fenced blocks, in order.
    pub blocks: Vec<Block>,
}

/// A fenced block.
#[derive(Debug)]
pub struct Block {
    /// What follows the opening fence.
    pub language: String,
    /// Its lines.
    pub code: String,
}

impl Page {
    /// Reads the file at a path from the root of the repository.
    pub fn read(path: &str) -> Self {
        let text = fs::read_to_string(in_repository(path)).unwrap();
        let text = text.replace("\r\n", "\n");
        let parts = text.split("\n```");
        let blocks = parts.clone().skip(1).step_by(2).map(|fenced| {
            let (language, code) = fenced.split_once('\n').unwrap();
            Block {
                language: language.to_owned(),
                code: code.to_owned(),
            }
        });
        Self {
            path: path.to_owned(),
            prose: parts.step_by(2).collect(),
            blocks: blocks.collect(),
        }
    }
}

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The README, and every page under `docs/`.
pub fn pages() -> Vec<Page> {
    let mut paths = vec!["README.md".to_owned()];
    let mut folders = vec!["docs".to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in in_repository(&folder).read_dir().unwrap() {
            let entry = entry.unwrap();
            let path = format!("{folder}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                folders.push(path);
            } else if path.ends_with(".md") {
                paths.push(path);
            }
        }
    }
    paths.sort();
    paths.iter().map(|path| Page::read(path)).collect()
}
