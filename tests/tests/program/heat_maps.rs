//! The picture and the list of each unit's strongest columns, for a table.

use burn_rbm_tests::Sandbox;
use burn_rbm_workflow::{Data, Fitted, Loadings};

const NAMES: [&str; 3] = ["=a<b&c", "size", "kind"];

fn row(row: usize) -> [String; 3] {
    let bit = u8::from(row.is_multiple_of(5));
    let size = 100 * (row % 7) + 300 * usize::from(bit) + row % 11;
    let kind = ["cat", "owl", "owl", "dog"][row % 4];
    [bit.to_string(), size.to_string(), kind.to_owned()]
}

fn trained() -> Sandbox {
    let sandbox = Sandbox::empty();
    let lines = (0..400).map(|number| row(number).join(",") + "\n");
    sandbox.write(
        "data.csv",
        NAMES.join(",") + "\n" + &String::from_iter(lines),
    );
    sandbox
        .rbm("train data.csv --variance learned --hidden 3 --epochs 3 --out run")
        .succeeded();
    sandbox
}

/// The oracle changes one cell, and reads the hidden units' inputs off their probabilities.
#[test]
fn an_effect_is_the_change_in_a_units_input_for_one_deviation() {
    let sandbox = trained();
    let fitted = Fitted::load(sandbox.path("run")).unwrap();
    let loadings = fitted.loadings().unwrap();
    let inputs = |row: [&str; 3]| {
        let features = fitted
            .transform(Data::table(NAMES, [row]))
            .unwrap()
            .into_vec();
        Vec::from_iter(features.iter().map(|on| (on / (1.0 - on)).ln()))
    };
    let sizes = Vec::from_iter((0..400).map(|number| row(number)[1].parse::<f32>().unwrap()));
    let mean = sizes.iter().sum::<f32>() / 400.0;
    let variance = sizes.iter().map(|size| (size - mean).powi(2)).sum::<f32>() / 400.0;

    let base = inputs(["0", "300", "cat"]);
    let on = inputs(["1", "300", "cat"]);
    let larger = inputs(["0", "400", "cat"]);
    let dog = inputs(["0", "300", "dog"]);
    let owl = inputs(["0", "300", "owl"]);
    for unit in 0..3 {
        let expected = [
            ("=a<b&c", (on[unit] - base[unit]) * 0.4),
            (
                "size",
                (larger[unit] - base[unit]) * variance.sqrt() / 100.0,
            ),
            (
                "kind=owl",
                (owl[unit] - (base[unit] + dog[unit]) / 2.0) * 0.5,
            ),
        ];
        for (name, expected) in expected {
            let input = loadings.names().iter().position(|own| own == name).unwrap();
            let found = loadings.effects(unit)[input];
            assert!(
                (found - expected).abs() < 0.02 * expected.abs() + 1e-5,
                "{name}: {found}, not {expected}"
            );
        }
    }
}

#[test]
fn a_run_on_a_table_has_a_heat_map_and_a_list() {
    let sandbox = trained();
    sandbox.rbm("plot run --out again.svg").succeeded();
    sandbox.rbm("plot run --out again.csv").succeeded();
    let picture = sandbox.text("run/filters.svg");
    assert_eq!(picture, sandbox.text("again.svg"));
    for label in ["=a&lt;b&amp;c", "kind=dog", "h2"] {
        assert!(picture.lines().any(|line| line == label), "{label}");
    }
    let list = sandbox.text("run/filters.csv");
    assert_eq!(list, sandbox.text("again.csv"));
    assert!(list.starts_with("unit,rank,column,effect,weight\nh0,1,"));
    assert_eq!(list.matches(",'=a<b&c,").count(), 3);
    let size = |line: &str| {
        line.split(',')
            .nth(3)
            .unwrap()
            .parse::<f32>()
            .unwrap()
            .abs()
    };
    let sizes = Vec::from_iter(list.lines().skip(1).map(size));
    assert!(sizes.chunks(5).all(|unit| unit.is_sorted_by(|a, b| a >= b)));
    assert!(sandbox.path("run/filters.png").exists());
}

/// Unit `j` has the weights 3, 2 and 1 on the inputs from `100 j + 7` on, times its strength.
fn planted(strengths: [f32; 4]) -> Loadings {
    let mut weights = vec![0.0; 800 * 4];
    for (unit, strength) in strengths.into_iter().enumerate() {
        for step in 0..3 {
            weights[(100 * unit + 7 + step) * 4 + unit] = (3 - step) as f32 * strength;
        }
    }
    let sandbox = Sandbox::empty();
    let arrays = [
        ("w", &[800, 4][..], &weights[..]),
        ("b", &[800], &[0.0; 800]),
        ("c", &[4], &[0.0; 4]),
    ];
    burn_rbm_data::write_npz(&sandbox.path("m.npz"), &arrays).unwrap();
    let parts = "--weight m.npz:w --visible-bias m.npz:b --hidden-bias m.npz:c";
    sandbox
        .rbm(&format!("import {parts} --out model"))
        .succeeded();
    Fitted::load(sandbox.path("model"))
        .unwrap()
        .loadings()
        .unwrap()
}

#[test]
fn a_wide_table_shows_the_strongest_columns_of_the_strongest_units() {
    let loadings = planted([1.0, 0.01, 5.0, -2.0]);
    assert_eq!(loadings.strongest_inputs(3, 2), [307, 308]);
    let overview = loadings.overview(3, 6);
    assert_eq!(overview.units, [2, 3, 0]);
    assert_eq!(overview.inputs, [207, 208, 308, 307, 7, 8]);
}
