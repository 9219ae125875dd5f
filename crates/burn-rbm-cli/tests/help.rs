//! Help texts. Having a test here also makes cargo build `rbm` for the end-to-end tests.

use std::path::Path;
use std::process::Command;

#[test]
fn every_command_shows_an_example_of_itself() {
    let help = |command: &[&str]| {
        let mut rbm = Command::new(env!("CARGO_BIN_EXE_rbm"));
        let output = rbm.args(command).arg("-h").output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    let overview = help(&[]);
    let listed = overview.lines().skip_while(|line| *line != "Commands:");
    let commands: Vec<_> = (listed.take_while(|line| !line.is_empty()))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.contains(&"train"));
    for command in commands {
        assert!(help(&[command]).contains(&format!("Example:\n  rbm {command} ")));
    }
}

/// The text of the Rust files under `folder`, without their comments.
fn code_under(folder: &Path) -> std::io::Result<String> {
    let mut code = String::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            code += &code_under(&path)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(path)?;
            code.extend(
                text.lines()
                    .filter(|line| !line.trim_start().starts_with("//")),
            );
        }
    }
    Ok(code)
}

#[test]
fn whatever_the_workflows_messages_mention_is_a_flag_or_a_command() {
    let mut rbm = Command::new(env!("CARGO_BIN_EXE_rbm"));
    let script = rbm.args(["completions", "bash"]).output().unwrap().stdout;
    let script = String::from_utf8(script).unwrap();
    let words = Vec::from_iter(script.split([' ', '"']));

    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../burn-rbm-workflow/src");
    let code = code_under(&sources).unwrap();
    let marked = code.split('‹').skip(1);
    let names = marked.filter_map(|rest| rest.split([' ', '›']).next());
    let names = Vec::from_iter(names.filter(|name| name.starts_with(char::is_alphabetic)));
    assert!(names.contains(&"batch_size") && names.contains(&"probe()"));
    for name in names {
        let word = match name.strip_suffix("()") {
            Some(command) => command.to_owned(),
            None => format!("--{}", name.replace('_', "-")),
        };
        assert!(words.contains(&&*word), "there is no {word}");
    }
}
