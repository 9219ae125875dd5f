//! Fine-tuning for quantities and for rare classes. The oracle is the rule that made the labels.

use burn_rbm_tests::{Draws, Sandbox, table};

use crate::{assert_close, number};

/// `size` is linear in the inputs, with a noise of 0.5, and `price` is not. One row in 20 has a `fault`,
/// which moves `c` by two deviations.
fn with_tables() -> Sandbox {
    let sandbox = Sandbox::empty();
    let mut draws = Draws::new(0);
    for name in ["train.csv", "test.csv"] {
        let row = |index: usize| {
            let fault = f64::from(index.is_multiple_of(20));
            let [a, b, c] = [draws.normal(), draws.normal(), draws.normal() + 2.0 * fault];
            vec![
                a,
                b,
                c,
                30.0 + 4.0 * a - 3.0 * b + 0.5 * draws.normal(),
                1e5 * a.abs(),
                fault,
            ]
        };
        sandbox.write(
            name,
            table(&Vec::from_iter((0..400).map(row)))
                .replace("c0,c1,c2,c3,c4,c5", "a,b,c,size,price,fault"),
        );
    }
    sandbox.rbm("pretrain train.csv --ignore-columns size,price,fault --hidden 16 --epochs 10 --out stack").succeeded();
    sandbox
}

#[test]
fn several_targets_come_back_in_their_own_units() {
    let sandbox = with_tables();
    let call =
        "finetune stack train.csv --targets size,Price --ignore-columns fault --test test.csv";
    let report = sandbox.rbm(&format!("{call} --out net --json")).json();
    let figure = |pointer: &str| number(&report, pointer);
    assert!(
        (0.4..0.6).contains(&figure("/regressor/0/test/rmse")),
        "{report}"
    );
    assert!(
        figure("/regressor/1/test/r_squared") > 0.9
            && figure("/linear/regressor/1/test/r_squared") < 0.1,
        "{report}"
    );

    let predicted = sandbox
        .rbm("predict net test.csv --ignore-columns fault --out out.csv --json")
        .json();
    assert_eq!(
        number(&predicted, "/targets/1/rmse"),
        figure("/regressor/1/test/rmse")
    );
    assert!(sandbox.text("out.csv").starts_with("size,price\n"));
    let (truth, found) = (sandbox.values("test.csv"), sandbox.values("out.csv"));
    let squares = truth
        .chunks(6)
        .zip(found.chunks(2))
        .map(|(row, found)| (row[3] - found[0]).powi(2));
    assert_close(
        &[(squares.sum::<f32>() / 400.0).sqrt()],
        &[figure("/regressor/0/test/rmse") as f32],
        1e-4,
    );

    sandbox.write("new.csv", "c,b,a\n0,1,-1\n");
    sandbox.rbm("predict net new.csv --out new.npy").succeeded();
    let [size, price] = sandbox.values("new.npy")[..] else {
        panic!("not two predictions")
    };
    assert_close(&[size / 23.0, price / 1e5], &[1.0, 1.0], 0.15);
    sandbox
        .rbm(&format!("{call} --class-weight balanced --out x"))
        .failed(2, &["a quantity"]);
}

#[test]
fn a_row_without_one_of_its_targets_is_left_out() {
    let sandbox = with_tables();
    let rows =
        (0..400).map(|row| format!("{},{}\n", row % 7, if row < 300 { "1.5" } else { "NA" }));
    sandbox.write("y.csv", "u,v\n".to_owned() + &String::from_iter(rows));
    let call = "finetune stack train.csv --ignore-columns size,price,fault --labels y.csv --targets u,v --epochs 1";
    let report = sandbox.rbm(&format!("{call} --out net --json")).json();
    assert_eq!(number(&report, "/rows"), 300.0);
    assert!(
        number(&report, "/regressor/1/train/rmse") < 1e-4,
        "{report}"
    );
}

#[test]
fn balanced_weights_find_a_rare_fault() {
    let sandbox = with_tables();
    let call =
        "finetune stack train.csv --label-column fault --ignore-columns size,price --epochs 30";
    let run = |flags: &str| sandbox.rbm(&format!("{call} {flags} --json")).json();
    let [plain, balanced] = [
        "--test test.csv --out plain",
        "--test test.csv --class-weight balanced --out balanced",
    ]
    .map(run);
    let recalls = [&plain, &balanced].map(|report| number(report, "/classes/by_class/1/recall"));
    assert!(recalls[0] < 0.6 && recalls[1] >= 0.7, "{recalls:?}");
    // The best rule errs on 16% of each class.
    assert!(
        number(&balanced, "/linear/balanced_classifier/test_error") < 0.25,
        "{balanced}"
    );
    assert!(
        number(&plain, "/linear/classifier/test_error") < 0.06,
        "{plain}"
    );

    let evaluate = "evaluate balanced test.csv --ignore-columns size,price --out matrix.svg";
    assert_eq!(
        sandbox.rbm(&format!("{evaluate} --json")).json()["classes"],
        balanced["classes"]
    );
    assert!(
        sandbox
            .rbm(evaluate)
            .succeeded()
            .stdout
            .contains("precision")
    );
    assert_eq!(
        sandbox.text("matrix.svg"),
        sandbox.text("balanced/confusion.svg")
    );

    let held = run("--holdout 0.1 --out held");
    assert_eq!(
        [0, 1].map(|class| number(&held, &format!("/classes/by_class/{class}/rows"))),
        [38.0, 2.0]
    );
}

#[test]
fn an_autoencoder_stands_beside_principal_components() {
    let sandbox = with_tables();
    let ignored = "--ignore-columns size,price,fault";
    sandbox
        .rbm(&format!(
            "pretrain train.csv {ignored} --hidden 8,2 --epochs 2 --out narrow"
        ))
        .succeeded();
    let report = sandbox
        .rbm(&format!(
            "finetune narrow train.csv {ignored} --autoencoder --epochs 1 --out net --json"
        ))
        .json();
    // Two components of three columns leave the least of their variances, which are near 1.
    assert!(
        (0.8..1.05).contains(&number(&report, "/linear/autoencoder/train_squared_error")),
        "{report}"
    );
}
