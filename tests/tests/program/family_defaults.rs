//! The settings that follow from an alignment.

use burn_rbm_tests::{Draws, Sandbox};

/// 2,000 unrelated proteins, each so many times.
fn proteins(copies: usize) -> String {
    let mut draws = Draws::new(0);
    let record = |row| {
        let letters = [0; 25].map(|_| b"ACDEFGHIKLMNPQRSTVWY"[(20.0 * draws.uniform()) as usize]);
        format!(">{row}\n{}\n", String::from_utf8_lossy(&letters))
    };
    // Weights that are all alike would not tell the effective number from the number.
    let times = |(row, record): (usize, String)| record.repeat(1 + row % 2 * (copies - 1));
    (0..2000).map(record).enumerate().map(times).collect()
}

#[test]
fn copies_weaken_the_penalty_only_if_they_count() {
    let strength = |copies, flags: &str| -> f64 {
        let sandbox = Sandbox::empty();
        sandbox.write("family.fasta", proteins(copies));
        let command = format!("train family.fasta --hidden 2 --epochs 1 {flags} --out run");
        sandbox.rbm(&command).succeeded();
        let config = sandbox.text("run/config.toml");
        let (_, rest) = config.split_once("\"l1b=").unwrap();
        rest.split('"').next().unwrap().parse().unwrap()
    };
    let distinct = strength(1, "");
    assert_eq!(strength(3, ""), distinct);
    let ratio = strength(3, "--identity 0") / distinct;
    assert!((ratio - 0.5).abs() < 0.03, "{ratio}");
}
