//! The units that columns get with no flag, and the new rows that a model then takes.

use burn_rbm_tests::{Draws, Outcome, Sandbox, table};

use crate::{assert_close, number};

/// Trains briefly on `train.csv`, into `run`.
fn trained(rows: &[Vec<impl ToString>], flags: &str) -> (Sandbox, Outcome) {
    let text = |row: &Vec<_>| Vec::from_iter(row.iter().map(ToString::to_string));
    let sandbox = Sandbox::empty();
    sandbox.write("train.csv", table(&Vec::from_iter(rows.iter().map(text))));
    let call = format!("train train.csv --hidden 6 --epochs 2 --out run {flags}");
    let outcome = sandbox.rbm(&call).succeeded();
    (sandbox, outcome)
}

fn rows(
    count: usize,
    columns: usize,
    mut cell: impl FnMut(&mut Draws, usize) -> f64,
) -> Vec<Vec<f64>> {
    let mut draws = Draws::new(1);
    let row = |_| Vec::from_iter((0..columns).map(|column| cell(&mut draws, column)));
    (0..count).map(row).collect()
}

#[track_caller]
fn assert_types(rows: &[Vec<f64>], expected: &str) {
    let (_, outcome) = trained(rows, "");
    let notes = outcome.stderr.lines();
    let notes = Vec::from_iter(notes.filter(|line| line.contains("the columns of")));
    let expected = format!("the columns of train.csv: {expected}");
    assert!(
        notes.len() == 1 && notes[0].contains(&expected),
        "{outcome:#?}"
    );
}

fn flags(count: usize, columns: usize) -> Vec<Vec<f64>> {
    rows(count, columns, |draws, _| f64::from(draws.chance(0.4)))
}

#[test]
fn values_from_0_to_1_are_probabilities_only_if_they_behave_so() {
    let scaled = |draws: &mut Draws, _| (0.5 + 0.15 * draws.normal()).clamp(0.0, 1.0);
    assert_types(&rows(100, 8, scaled), "8 Gaussian;");
    assert_types(&rows(100, 8, |draws, _| draws.uniform()), "8 Gaussian;");
    assert_types(
        &rows(100, 8, |draws, _| draws.uniform().powi(12) / 9.0),
        "8 Gaussian;",
    );
    let ink = |draws: &mut Draws, _| (4.0 * draws.uniform() - 2.5).clamp(0.0, 1.0);
    assert_types(
        &rows(100, 8, ink),
        "8 binary, for values that behave as probabilities",
    );
}

#[test]
fn counts_are_not_image_bytes_and_none_is_refused() {
    let mut genes = rows(60, 80, |draws, _| draws.count(4.0));
    genes[0][0] = 140.0;
    assert_types(&genes, "80 count;");

    let mut words = rows(150, 10, |draws, column| match column {
        9 => f64::from(draws.chance(0.15)),
        _ => draws.count(4.0),
    });
    words[7][9] = 2.0;
    assert_types(&words, "10 count;");

    // Whole numbers that are far from 0, that have a top, or that vary too much are no counts.
    let pressures = |draws: &mut Draws, _| (120.0 + 15.0 * draws.normal()).round();
    assert_types(&rows(150, 8, pressures), "8 Gaussian;");
    let shades = |draws: &mut Draws, _| (40.0 * draws.uniform() - 15.0).clamp(0.0, 16.0).round();
    assert_types(&rows(150, 8, shades), "8 Gaussian;");
    let prices = |draws: &mut Draws, _| (4.0 + 2.0 * draws.normal()).exp().round();
    assert_types(&rows(150, 8, prices), "8 Gaussian;");

    let genotypes = rows(150, 30, |draws, site| {
        let frequency = 0.05 + 0.015 * site as f64;
        f64::from(draws.chance(frequency)) + f64::from(draws.chance(frequency))
    });
    assert_types(&genotypes, "30 Gaussian;");

    let mut texts = rows(100, 300, |draws, _| draws.count(0.07));
    texts[3][5] = 9.0;
    assert_types(&texts, "300 binary, each on where its value is above 0");
}

#[test]
fn a_sparse_table_that_is_not_of_words_keeps_its_amounts() {
    let rare_alleles = |draws: &mut Draws, _| (0..2).map(|_| f64::from(draws.chance(0.04))).sum();
    assert_types(&rows(200, 300, rare_alleles), "300 Gaussian;");
    for columns in [21, 300] {
        let mut gains = rows(400, columns, |draws, _| f64::from(draws.chance(0.08)));
        for (index, row) in gains.iter_mut().enumerate() {
            row[0] = if index < 3 {
                2000.0 + index as f64
            } else {
                0.0
            };
        }
        assert_types(
            &gains,
            &format!("1 Gaussian (\"c0\"), {} binary", columns - 1),
        );
    }
}

#[test]
fn a_constant_column_is_written_as_its_value() {
    let cell = |draws: &mut Draws, column| [draws.normal(), 0.001][column];
    let (sandbox, _) = trained(&rows(40, 2, cell), "");
    sandbox.write("gappy.csv", table(&[vec![0.5, f64::NAN], vec![1.5, 0.001]]));
    for call in [
        "sample run --count 3 --gibbs-steps 5",
        "impute run gappy.csv --gibbs-steps 5",
        "reconstruct run train.csv",
    ] {
        sandbox.rbm(&format!("{call} --out out.csv")).succeeded();
        let values = sandbox.values("out.csv");
        assert!(
            values.chunks(2).all(|row| row[1] == 0.001),
            "{call}: {values:?}"
        );
    }
}

#[test]
fn a_column_is_constant_no_longer_once_the_model_has_trained_on_other_values() {
    let (sandbox, _) = trained(
        &rows(40, 2, |draws, column| [draws.normal(), 7.0][column]),
        "",
    );
    let varied = rows(40, 2, |draws, _| 7.0 + draws.normal());
    sandbox.write("varied.csv", table(&varied));
    for (call, out) in [
        ("train --init run", "rbm"),
        ("finetune --autoencoder run", "network"),
    ] {
        sandbox
            .rbm(&format!("{call} varied.csv --epochs 1 --out {out}"))
            .succeeded();
        sandbox
            .rbm(&format!("reconstruct {out} varied.csv --out back.csv"))
            .succeeded();
        assert!(
            sandbox
                .values("back.csv")
                .chunks(2)
                .any(|row| row[1] != 7.0),
            "{call}"
        );
    }
}

#[test]
fn a_likelihood_sums_out_a_value_that_became_a_gap() {
    let mut slipped = flags(60, 4);
    slipped[5][2] = 9.0;
    let (sandbox, _) = trained(&slipped, "--patience 1");
    slipped[5][2] = f64::NAN;
    sandbox.write("gap.csv", table(&slipped));
    let [found, expected] = ["train", "gap"].map(|name| {
        let report = sandbox.rbm(&format!("evaluate run {name}.csv --likelihood --json"));
        number(&report.json(), "/log_likelihood")
    });
    assert_eq!(found, expected);
}

#[test]
fn a_column_of_two_values_trains_as_zeros_and_ones_do_and_comes_back_in_its_own() {
    let plain = flags(60, 7);
    let (reference, _) = trained(&plain, "");
    reference
        .rbm("reconstruct run train.csv --out back.csv")
        .succeeded();
    reference
        .rbm("sample run --count 9 --gibbs-steps 5 --out new.csv")
        .succeeded();
    for [off, on] in [[-1.0, 1.0], [1.0, 2.0], [0.0, 255.0], [0.25, 0.75]] {
        let own = |&unit: &f64| off + unit * (on - off);
        let coded = plain.iter().map(|row| Vec::from_iter(row.iter().map(own)));
        let (sandbox, _) = trained(&Vec::from_iter(coded), "");
        sandbox
            .rbm("reconstruct run train.csv --out back.csv")
            .succeeded();
        sandbox
            .rbm("sample run --count 9 --gibbs-steps 5 --out new.csv")
            .succeeded();
        for file in ["back.csv", "new.csv"] {
            let units = reference.values(file).into_iter();
            let expected = Vec::from_iter(units.map(|unit| own(&unit.into()) as f32));
            assert_close(&sandbox.values(file), &expected, 1e-3);
        }

        let mut gappy = vec![vec![on; 7]; 2];
        gappy[0][3] = f64::NAN;
        sandbox.write("gappy.csv", table(&gappy));
        sandbox
            .rbm("impute run gappy.csv --gibbs-steps 5 --out whole.csv")
            .succeeded();
        assert!([off, on].contains(&sandbox.values("whole.csv")[3].into()));
    }
}

#[test]
fn an_inferred_binary_unit_takes_a_stray_value_and_a_declared_one_does_not() {
    let with_first = |value: f64| table(&[vec![value, 0.0, 1.0], vec![0.0, 1.0, 1.0]]);
    let (sandbox, _) = trained(&flags(40, 3), "");
    let features = |value: f64| {
        sandbox.write("new.csv", with_first(value));
        sandbox
            .rbm("transform run new.csv --out features.csv")
            .succeeded();
        sandbox.values("features.csv")
    };
    assert_eq!(features(1.02), features(1.0));
    assert_eq!(features(-0.019), features(0.0));
    assert_eq!(features(-999.0), features(f64::NAN));

    for declared in ["--visible bernoulli", "--bernoulli c0"] {
        let (sandbox, _) = trained(&flags(40, 3), declared);
        sandbox.write("new.csv", with_first(1.02));
        let refusal = sandbox.rbm("transform run new.csv --out features.csv");
        refusal.failed(1, &["row 1, column 1", "1.02"]);
    }
}

#[test]
fn a_column_that_was_constant_or_binary_among_counts_takes_any_count() {
    let mut pixels = rows(80, 20, |draws, _| draws.count(6.0));
    for (index, row) in pixels.iter_mut().enumerate() {
        row[0] = 0.0;
        row[1] = f64::from(index % 30 == 0);
    }
    let (sandbox, _) = trained(&pixels, "");
    sandbox.write("new.csv", table(&[vec![4.0; 20], vec![9.0; 20]]));
    sandbox
        .rbm("transform run new.csv --out features.csv")
        .succeeded();
    assert_eq!(sandbox.values("features.csv").len(), 2 * 6);
}

#[test]
fn a_level_that_training_did_not_see_is_a_gap_unless_the_column_was_declared() {
    let letters =
        |row: usize| Vec::from_iter([1, 2, 5].map(|step| ["A", "C", "G"][row / step % 3]));
    let letters = Vec::from_iter((0..45).map(letters));
    let (sandbox, _) = trained(&letters, "");
    let score = |first: &str| {
        sandbox.write(
            "new.csv",
            table(&[vec![first, "C", "G"], vec!["A", "C", first]]),
        );
        let outcome = sandbox
            .rbm("score run new.csv --out scores.csv")
            .succeeded();
        (sandbox.values("scores.csv"), outcome.stderr)
    };
    let (scores, said) = score("W");
    assert_eq!(scores, score("").0);
    assert!(said.contains("2 of its 6 values"), "{said}");
    let rows = [vec!["W", "C", "G"], vec!["A", "C", "G"]];
    sandbox.write("new.csv", table(&rows));
    let report = sandbox
        .rbm("evaluate run new.csv --likelihood --json")
        .json();
    assert!(report["rows"] == 2 && report["gaps"]["rows"] == 1);

    let (sandbox, _) = trained(&letters, "--visible categorical");
    sandbox.write("new.csv", table(&[vec!["W", "C", "G"]]));
    sandbox
        .rbm("score run new.csv --out scores.csv")
        .failed(1, &["\"W\""]);
}

#[test]
fn a_dark_file_is_on_the_scale_of_the_training_pictures_or_is_refused() {
    let bytes = rows(40, 64, |draws, _| {
        (1000.0 * draws.uniform() - 600.0).clamp(0.0, 255.0).round()
    });
    let (sandbox, _) = trained(&bytes, "");
    let features = |rows: &[Vec<f64>], flags: &str| {
        sandbox.write("new.csv", table(rows));
        sandbox
            .rbm(&format!("transform run new.csv --out features.csv {flags}"))
            .succeeded();
        sandbox.values("features.csv")[..6].to_vec()
    };
    let mut dark = vec![1.0; 64];
    dark[0] = 2.0;
    let among_others = features(&[dark.clone(), bytes[0].clone()], "");
    assert_eq!(features(&[dark.clone()], ""), among_others);

    dark[0] = 0.0;
    let among_others = features(&[dark.clone(), bytes[0].clone()], "");
    assert_eq!(features(&[dark], "--pixels bytes"), among_others);
    sandbox
        .rbm("transform run new.csv --out features.csv")
        .failed(1, &["--pixels"]);
}

#[test]
fn a_list_of_ratings_is_refused_by_name() {
    let mut draws = Draws::new(2);
    let mut list = String::new();
    for (user, film) in (1..=60).flat_map(|user| (1..=20).map(move |film| (user, film))) {
        if draws.chance(0.2) {
            let stars = (5.0 * draws.uniform()).ceil();
            list += &format!(
                "{user}\t{film}\t{stars}\t{}\n",
                1_500_000_000 + 977 * user * film
            );
        }
    }
    let sandbox = Sandbox::empty();
    sandbox.write("list.tsv", list);
    sandbox
        .rbm("train list.tsv --out run")
        .failed(1, &["a list of ratings", "20 items"]);
}

#[test]
fn exported_weights_take_the_files_own_values_and_import_again() {
    let bytes = rows(30, 64, |draws, _| {
        (1000.0 * draws.uniform() - 600.0).clamp(0.0, 255.0).round()
    });
    let spins = rows(
        30,
        64,
        |draws, _| if draws.chance(0.5) { 1.0 } else { -1.0 },
    );
    for (rows, scale) in [(spins, "spins"), (bytes, "bytes")] {
        let (sandbox, _) = trained(&rows, "");
        sandbox.rbm("export run --out run.npz").succeeded();
        sandbox
            .rbm("transform run train.csv --out features.csv")
            .succeeded();
        let weight = sandbox.values("run.npz:weight");
        let bias = sandbox.values("run.npz:hidden_bias");
        let feature = |unit: usize| {
            let terms = (rows[0].iter().enumerate())
                .map(|(at, &value)| value as f32 * weight[6 * at + unit]);
            1.0 / (1.0 + (-bias[unit] - terms.sum::<f32>()).exp())
        };
        let features = sandbox.values("features.csv");
        assert_close(&Vec::from_iter((0..6).map(feature)), &features[..6], 1e-4);

        if scale == "bytes" {
            let arrays = "--weight run.npz:weight --visible-bias run.npz:visible_bias --hidden-bias run.npz:hidden_bias";
            sandbox
                .rbm(&format!("import {arrays} --out again.safetensors"))
                .succeeded();
            sandbox
                .rbm("transform again.safetensors train.csv --out again.csv")
                .succeeded();
            assert_close(&sandbox.values("again.csv"), &features, 1e-5);
        }
    }
}
