//! Help texts. Having a test here also makes cargo build `rbm` for the end-to-end tests.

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
