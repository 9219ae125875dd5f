//! Pipes, colour and completions.

use std::fs::File;
use std::process::Command;

use burn_rbm_tests::{Outcome, Sandbox};

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::with_bars();
    for call in [
        "presets",
        "completions zsh",
        "train --help",
        "train bars.csv --hidden 16 --epochs 150 --quiet --out run",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::from(sandbox.command(call).stdout(writer).output().unwrap());
        assert_eq!(outcome.succeeded().stderr, "", "{call}");
    }
}

#[test]
fn colour_obeys_no_color() {
    let has_colour = |no_color: &str| {
        let sandbox = Sandbox::empty();
        let mut help = sandbox.command("--help");
        help.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        help.output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!([has_colour(""), has_colour("1")], [true, false]);
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "rbm.bash",
        sandbox.rbm("completions bash").succeeded().stdout,
    );
    let complete = |words: &str| {
        let script = format!(
            "source rbm.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _rbm rbm ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        let mut bash = Command::new("bash");
        let output = bash
            .args(["-c", &script])
            .current_dir(sandbox.path(""))
            .output();
        Outcome::from(output.unwrap()).succeeded().stdout
    };
    assert_eq!(complete("rbm fine"), "finetune\n");
    assert_eq!(complete("rbm train --gibbs"), "--gibbs-steps\n");
    assert_eq!(complete("rbm train --sampler p"), "pcd\n");
}

#[test]
fn standard_input_is_read_as_its_file_is() {
    let sandbox = Sandbox::with_bars();
    let piped = |call: &str| {
        let bars = File::open(sandbox.path("bars.csv")).unwrap();
        Outcome::from(sandbox.command(call).stdin(bars).output().unwrap())
    };
    piped("train - --hidden 3 --epochs 2 --out piped").succeeded();
    let train = "train bars.csv --hidden 3 --epochs 2 --out named";
    sandbox.rbm(train).succeeded();
    assert!(sandbox.bytes("piped/model.safetensors") == sandbox.bytes("named/model.safetensors"));
    piped("train - --valid - --out twice").failed(1, &["standard input", "read it already"]);
}
