//! The shell, TOML and Python blocks, in the order of their page and in a folder of the files they name.
//!
//! Long runs are cut short by further flags. A benchmark is only asked whether it knows its flags.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use burn_rbm_tests::{Outcome, Page, Sandbox, in_repository, pages};

/// Its commands run as they stand, and must print what it shows.
const TUTORIAL: &str = "docs/tutorial.md";

/// What the docs leave to the reader.
const PLACEHOLDERS: [(&str, &str); 2] = [(" SETTING ", " --max-norm 2 "), (" E ", " 1 ")];

/// If a line has the first text and lacks the flag, it gets the flag.
const SHORTCUTS: &[(&str, &str)] = &[
    (":train", "--rows 0..300"),
    ("rbm train", "--epochs 1"),
    ("rbm train", "--no-probe"),
    ("rbm pretrain", "--epochs 1"),
    ("rbm finetune", "--epochs 1"),
    ("--likelihood", "--temperatures 100"),
    ("rbm sample", "--gibbs-steps 10"),
    ("plans/tomczak", "--dry-run"),
];

/// The test command is running, and `.ci/run` runs the examples that it has built and installs the
/// Python package. It also builds and tests the program with MPI. The others make a Python environment
/// for the peers, and need a cluster.
const RUN_ELSEWHERE: [&str; 9] = [
    "cargo install --locked --path crates/burn-rbm-cli --features mpi",
    "mpirun ",
    "pip install ",
    "python benchmarks/estimators.py",
    "micromamba run -n rbm-openblas pip install ",
    "cargo test --workspace",
    "cargo run --release -p burn-rbm-examples --example custom_loop",
    "micromamba create ",
    "sbatch ",
];

#[test]
#[ignore = "needs RBM_DATA_DIR, a release build as RBM_BIN, GNU parallel, and Python with its packages"]
fn every_script_in_the_docs_runs() {
    let wanted = env::var("RBM_PAGES").unwrap_or_default();
    let is_wanted = |page: &Page| page.path.starts_with(&wanted) && page.path != TUTORIAL;
    for page in pages().into_iter().filter(is_wanted) {
        let sandbox = with_files();
        for block in &page.blocks {
            match &*block.language {
                "sh" => shell(&sandbox, &block.code),
                "toml" => toml(&sandbox, &block.code),
                // The Python package's own tests run its blocks.
                "python" if block.code.contains("burn_rbm") => {}
                "python" => python(&sandbox, &page, &block.code),
                _ => {}
            }
        }
    }
}

#[test]
#[ignore = "needs a release build as RBM_BIN"]
fn the_tutorial_prints_what_it_shows() {
    let sandbox = Sandbox::empty();
    std::os::unix::fs::symlink(in_repository(""), sandbox.path("burn-rbm")).unwrap();
    let mut printed = String::new();
    for block in Page::read(TUTORIAL).blocks {
        match &*block.language {
            "sh" => {
                let script = format!("exec 2>&1\n{}", block.code);
                printed = succeed(sandbox.beside_rbm("bash").args(["-ec", &script]));
            }
            "text" => assert_shows(&block.code, &printed),
            other => panic!("the tutorial's {other} is not run"),
        }
    }
}

/// The `shown` lines were `printed`, in that order. Dots stand for lines, or for the rest of a line.
fn assert_shows(shown: &str, printed: &str) {
    let mut lines = printed.lines().map(without_numbers);
    for line in shown.lines().filter(|line| *line != "...") {
        let start = without_numbers(line.trim_end_matches("..."));
        let is_printed = lines.any(|printed| printed.starts_with(&start));
        assert!(is_printed, "{line}\nis not in\n{printed}");
    }
}

/// The numbers differ between processors, and so do the spaces that align them.
fn without_numbers(line: &str) -> String {
    line.replace(
        |letter: char| letter.is_ascii_digit() || ". ".contains(letter),
        "",
    )
}

fn with_files() -> Sandbox {
    let sandbox = Sandbox::with_bars();
    let table = sandbox.text("labelled.csv");
    let without_ids = (table.lines()).map(|line| line.split_once(',').unwrap().1.to_owned() + "\n");
    sandbox.write("data.csv", String::from_iter(without_ids));
    sandbox.write("survey.csv", table.replace("kind", "outcome"));
    let houses = (0..60).map(|row| {
        format!(
            "{},{},{},{}.5\n",
            40 + row,
            1 + row % 5,
            3000 * row,
            9 * row
        )
    });
    sandbox.write(
        "houses.csv",
        "area,rooms,price,rent\n".to_owned() + &String::from_iter(houses),
    );
    sandbox.write("gaps.csv", format!("0,NA{}\n", ",0".repeat(782)).repeat(2));
    let data = PathBuf::from(env::var_os("RBM_DATA_DIR").unwrap());
    let link = |from: &Path, name| std::os::unix::fs::symlink(from, sandbox.path(name)).unwrap();
    link(&data.join("natural_images"), "photos");
    link(&data.join("dunhuang_murals"), "more-photos");
    for name in ["mnistvh_CD25.mat", "testdata.mat"] {
        link(&data.join("rbm_cd25").join(name), name);
    }
    for name in ["kunitz.fasta.gz", "blat.a2m.gz", "blat-mutants.csv"] {
        link(&data.join("sequences").join(name), name);
    }
    for name in ["benchmarks", "docs", "examples"] {
        link(&in_repository(name), name);
    }
    link(&in_repository(""), "burn-rbm");
    sandbox
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}\n{errors}");
    Outcome::from(output).stdout
}

fn shell(sandbox: &Sandbox, code: &str) {
    let mut variables = String::new();
    for line in code.lines().map(|line| line.split(" # ").next().unwrap()) {
        let line =
            (PLACEHOLDERS.iter()).fold(line.to_owned(), |line, (from, to)| line.replace(from, to));
        let words = Vec::from_iter(line.split_whitespace());
        match words[..] {
            [] => {}
            _ if RUN_ELSEWHERE.iter().any(|start| line.starts_with(start)) => {}
            [assignment] if assignment.contains('=') => variables += &format!("{assignment}; "),
            ["cargo", ..] => cargo(sandbox, &words[1..]),
            ["python", "benchmarks/redo_tomczak.py", ..] => {
                let tables = succeed(sandbox.beside_rbm("python").arg(words[1]));
                assert!(
                    sandbox
                        .text("docs/results/tomczak.md")
                        .contains(tables.trim()),
                    "{tables}"
                );
            }
            ["python", script, ..] | ["micromamba", "run", _, _, "python", script, ..] => {
                let help = succeed(sandbox.beside_rbm("python").args([script, "--help"]));
                let mut flags = words.iter().filter(|word| word.starts_with("--"));
                assert!(flags.all(|flag| help.contains(flag)), "{line}\n{help}");
            }
            _ => {
                // A page may use the name of a run again.
                if let ["rbm", "train" | "pretrain" | "finetune", .., "--out", out] = words[..] {
                    fs::remove_dir_all(sandbox.path(out)).ok();
                }
                let script = format!("{variables}{}", shortened(&line));
                succeed(sandbox.beside_rbm("bash").args(["-c", &script]));
            }
        }
    }
}

fn shortened(line: &str) -> String {
    let applies = |(text, flag): &&(&str, &str)| {
        line.contains(text) && !line.contains(flag.split(' ').next().unwrap())
    };
    let flags = SHORTCUTS.iter().filter(applies).map(|(_, flag)| *flag);
    Vec::from_iter([line].into_iter().chain(flags)).join(" ")
}

fn cargo(sandbox: &Sandbox, words: &[&str]) {
    let mut cargo = sandbox.beside_rbm("cargo");
    cargo
        .arg(words[0])
        .env("CARGO_INSTALL_ROOT", sandbox.path("installed"));
    match words[0] {
        "install" => cargo.current_dir(in_repository("")),
        _ => cargo
            .arg("--manifest-path")
            .arg(in_repository("Cargo.toml")),
    };
    succeed(cargo.args(&words[1..]));
}

/// A dependency, a plan or a config file.
fn toml(sandbox: &Sandbox, code: &str) {
    if code.starts_with("[dependencies]") {
        let package = "[package]\nname = 'user'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
                       [workspace]\nexclude = ['burn-rbm']\n";
        sandbox.write("Cargo.toml", format!("{package}{code}"));
        sandbox.write("Cargo.lock", sandbox.bytes("burn-rbm/Cargo.lock"));
        let tree = succeed(sandbox.beside_rbm("cargo").args(["tree", "--offline"]));
        let needless: &[&str] = match code.contains("burn-rbm-workflow =") {
            true => &["clap ", "plotters "],
            false => &["clap ", "plotters ", "ureq ", "calamine "],
        };
        assert!(!needless.iter().any(|name| tree.contains(name)), "{tree}");
    } else if code.contains("[grid]") {
        sandbox.write("plan.toml", code);
        sandbox.rbm("sweep plan.toml --dry-run").succeeded();
    } else {
        sandbox.write("config.toml", code);
        sandbox
            .rbm("train bars.csv --config config.toml --out configured")
            .succeeded();
    }
}

/// The file named for the page runs `BLOCK`, and checks what it has computed.
fn python(sandbox: &Sandbox, page: &Page, code: &str) {
    let name = Path::new(&page.path).file_stem().unwrap().display();
    let frame = format!("tests/tests/program/manual/frames/{name}.py");
    let mut python = sandbox.beside_rbm("python");
    succeed(python.arg(in_repository(&frame)).env("BLOCK", code));
}
