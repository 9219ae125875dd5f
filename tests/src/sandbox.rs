//! A temporary folder to run the program in.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use burn_rbm_data::{Dataset, ReadOptions};
use tempfile::TempDir;

use crate::Outcome;

/// A folder that is removed with this value. Commands in it never download.
pub struct Sandbox(TempDir);

impl Sandbox {
    /// An empty folder.
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with `bars.csv`: 96 pictures of 4 × 4 pixels, each one row or one column of ones.
    /// `labelled.csv` adds a header, an `id`, and a `kind` that says which of the two it is.
    /// No line separates the two kinds in the space of the pixels.
    pub fn with_bars() -> Self {
        let names: Vec<_> = (0..16).map(|pixel| format!("p{pixel}")).collect();
        let mut labelled = format!("id,{},kind\n", names.join(","));
        let mut plain = String::new();
        for row in 0..96 {
            let (bar, is_column) = (row % 4, row % 8 < 4);
            let place = |pixel| if is_column { pixel % 4 } else { pixel / 4 };
            let pixels = (0..16).map(|pixel| if place(pixel) == bar { "1" } else { "0" });
            let pixels = pixels.collect::<Vec<_>>().join(",");
            let kind = if is_column { "column" } else { "row" };
            plain += &format!("{pixels}\n");
            labelled += &format!("bar{row},{pixels},{kind}\n");
        }
        let sandbox = Self::empty();
        sandbox.write("bars.csv", plain);
        sandbox.write("labelled.csv", labelled);
        sandbox
    }

    /// The path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Makes a file.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// A file's bytes.
    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// A file's text.
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// A table or an array, such as `model.npz:weight`.
    pub fn dataset(&self, name: &str) -> Dataset {
        let source = self.path(name).to_str().unwrap().parse().unwrap();
        burn_rbm_data::read(&source, &ReadOptions::default()).unwrap()
    }

    /// The values of a table or an array, row after row.
    pub fn values(&self, name: &str) -> Vec<f32> {
        self.dataset(name).matrix().to_vec()
    }

    /// Every file and folder, with the files' contents.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.0.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap() {
                let path = entry.unwrap().path();
                folders.extend(path.is_dir().then(|| path.clone()));
                found.insert(path.clone(), fs::read(path).ok());
            }
        }
        found
    }

    /// `rbm` with these arguments, which spaces separate, ready to start.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(program());
        (command.args(arguments.split_whitespace()))
            .current_dir(self.0.path())
            .env("RBM_OFFLINE", "1");
        command
    }

    /// Another program, ready to start in the folder, with `rbm` on its path.
    pub fn beside_rbm(&self, name: &str) -> Command {
        let others = env::var_os("PATH").unwrap_or_default();
        let folder = program().parent().unwrap().to_owned();
        let path = env::join_paths([folder].into_iter().chain(env::split_paths(&others)));
        let mut command = Command::new(name);
        (command.current_dir(self.0.path()))
            .env("RBM_OFFLINE", "1")
            .env("PATH", path.unwrap());
        command
    }

    /// Runs `rbm` to its end.
    pub fn rbm(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }
}

/// `RBM_BIN`, or else the program that cargo built beside the running test.
fn program() -> PathBuf {
    let beside_test = || {
        let mut path = env::current_exe().unwrap();
        path.pop();
        path.with_file_name(format!("rbm{}", env::consts::EXE_SUFFIX))
    };
    let path = env::var_os("RBM_BIN").map_or_else(beside_test, PathBuf::from);
    assert!(path.is_file(), "no {path:?}; run `cargo test --workspace`");
    path
}
