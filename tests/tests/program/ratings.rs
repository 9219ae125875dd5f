//! Lists of users, items and ratings.

use std::collections::HashSet;
use std::path::Path;

use burn_rbm_data::{Listing, ReadOptions, read_ratings};
use burn_rbm_tests::{Draws, Sandbox};
use burn_rbm_workflow::{Data, Settings, train_ratings};

use crate::number;

const SMALL: &str = "--ratings --hidden 4";
const USERS: usize = 120;
const FILMS: usize = 20;

/// The first hundred users give half of their ratings to `train.dat` and half to `test.dat`. The
/// others give theirs to `given.dat` and `wanted.dat`. A user likes the odd films or the even ones.
fn with_lists() -> Sandbox {
    let mut draws = Draws::new(4);
    let mut lists = [const { String::new() }; 4];
    for user in 0..USERS {
        let level = 3.0 + 0.4 * draws.normal();
        let taste = draws.normal();
        for film in 0..FILMS {
            let liking = if film % 2 == 0 { taste } else { -taste };
            let stars = (2.0 * (level + liking + 0.3 * draws.normal())).round() / 2.0;
            let list = 2 * usize::from(user >= 100) + usize::from(draws.chance(0.5));
            lists[list] += &format!("u{user}::{film:04}::{}::978300760\n", stars.clamp(0.5, 5.0));
        }
    }
    let sandbox = Sandbox::empty();
    for (name, list) in ["train", "test", "given", "wanted"].iter().zip(lists) {
        sandbox.write(&format!("{name}.dat"), list);
    }
    sandbox
}

fn with_model(flags: &str) -> Sandbox {
    let sandbox = with_lists();
    let train = format!("train train.dat {SMALL} {flags} --out run");
    sandbox.rbm(&train).succeeded();
    sandbox
}

fn rows(sandbox: &Sandbox, name: &str) -> Vec<Vec<String>> {
    let text = sandbox.text(name).replace("::", ",");
    let lines = text.lines().skip(usize::from(name.ends_with(".csv")));
    let cells = |line: &str| line.split(',').map(str::to_owned).collect();
    lines.map(cells).collect()
}

/// Of predictions, which must have the pairs of the `truth` in their order.
fn error(sandbox: &Sandbox, predicted: &str, truth: &str) -> f64 {
    let [predicted, truth] = [predicted, truth].map(|name| rows(sandbox, name));
    assert_eq!(predicted.len(), truth.len());
    let squares = predicted.iter().zip(&truth).map(|(found, actual)| {
        assert_eq!(found[..2], actual[..2]);
        (found[2].parse::<f64>().unwrap() - actual[2].parse::<f64>().unwrap()).powi(2)
    });
    (squares.sum::<f64>() / truth.len() as f64).sqrt()
}

#[test]
fn predictions_beat_the_biases_for_training_users_and_for_newcomers() {
    let sandbox = with_lists();
    let run = format!("train train.dat {SMALL} --epochs 25 --test test.dat --out run --json");
    let run = sandbox.rbm(&run).json();
    assert!(
        number(&run, "/test/rmse") < 0.45 && number(&run, "/test/baseline_rmse") > 0.8,
        "{run:#}"
    );

    // The model file needs no other.
    sandbox.write("model.safetensors", sandbox.bytes("run/model.safetensors"));
    let predict = |arguments: &str| {
        let predict = format!("predict model.safetensors {arguments} --json");
        sandbox.rbm(&predict).json()
    };
    predict("test.dat --out stored.csv");
    predict("test.dat --given train.dat --out again.csv");
    assert_eq!(sandbox.text("stored.csv"), sandbox.text("again.csv"));
    assert!((error(&sandbox, "stored.csv", "test.dat") - number(&run, "/test/rmse")).abs() < 1e-5);

    let new = predict("wanted.dat --given given.dat --out new.csv");
    assert_eq!(new["unknown_users"], 0);
    let found = error(&sandbox, "new.csv", "wanted.dat");
    let figures = sandbox
        .rbm("evaluate run wanted.dat --given given.dat --json")
        .json();
    assert!(
        found < 0.5 && (found - number(&figures, "/rmse")).abs() < 1e-5,
        "{found}"
    );
    assert!(number(&figures, "/baseline_rmse") > 0.8);

    predict("wanted.dat --given given.dat --out new.npy");
    let written = rows(&sandbox, "new.csv").into_iter();
    assert!(
        written
            .map(|row| row[2].parse::<f32>().unwrap())
            .eq(sandbox.values("new.npy"))
    );
}

#[test]
fn unknown_users_and_items_get_a_middling_rating_and_a_count() {
    let sandbox = with_model("--epochs 16");
    sandbox.write(
        "pairs.csv",
        "item,user\n0003,u1\n3,u1\n0003,nobody\nnew,=1+1\n",
    );
    let report = sandbox
        .rbm("predict run pairs.csv --out out.csv --json")
        .json();
    assert_eq!([&report["unknown_users"], &report["unknown_items"]], [2, 2]);
    let written = rows(&sandbox, "out.csv");
    assert_eq!(written[3][..2], ["'=1+1", "new"]);
    for row in &written[2..] {
        assert!(
            (2.5..3.5).contains(&row[2].parse::<f64>().unwrap()),
            "{row:?}"
        );
    }
    let strangers = sandbox
        .rbm("predict run wanted.dat --out out.csv")
        .succeeded();
    assert!(strangers.stderr.contains("--given"), "{strangers:?}");
    assert!(strangers.stdout.contains("rows have an unknown user"));
}

#[test]
fn newcomers_get_unrated_films_of_their_taste_and_features_that_tell_them_apart() {
    let sandbox = with_model("--epochs 16");
    let fans = "user,film,stars\neven,0000,5\neven,0001,1\neven,0002,5\neven,unseen,3\nodd,0000,1\nodd,0001,5\n";
    sandbox.write("fans.csv", fans);
    let report = sandbox
        .rbm("recommend run fans.csv --top 5 --out best.csv --json")
        .json();
    assert_eq!([&report["rows"], &report["unknown_items"]], [10, 1]);
    let best = rows(&sandbox, "best.csv");
    for (list, (user, parity)) in best.chunks(5).zip([("even", 0), ("odd", 1)]) {
        let films = HashSet::<usize>::from_iter(list.iter().map(|row| row[1].parse().unwrap()));
        assert!(films.len() == 5 && films.iter().all(|film| *film > 2 && film % 2 == parity));
        assert!(
            list.iter()
                .zip(1..)
                .all(|(row, rank)| row[0] == user && row[2] == rank.to_string())
        );
        assert!(list.is_sorted_by_key(|row| -row[3].parse::<f64>().unwrap()));
    }

    sandbox
        .rbm("transform run fans.csv --out features.csv")
        .succeeded();
    let features = rows(&sandbox, "features.csv");
    let strongest = |row: usize| features[row][1].parse::<f64>().unwrap();
    assert_eq!([&features[0][0], &features[1][0]], ["even", "odd"]);
    assert!(strongest(0) * strongest(1) < -1.0, "{features:?}");
}

#[test]
fn a_run_repeats_from_its_config_on_any_backend_in_two_parts_and_from_rust() {
    let sandbox = with_model("--epochs 12 --holdout 0.1 --seed 3");
    let part = format!("train train.dat {SMALL} --epochs 5 --holdout 0.1 --seed 3 --out parts");
    sandbox.rbm(&part).succeeded();
    sandbox
        .rbm("train test.dat --resume --out parts")
        .failed(1, &["training data", "not the same"]);
    sandbox
        .rbm("train --resume --hidden 5 --out parts")
        .failed(2, &["hidden was 4"]);
    sandbox
        .rbm("train --resume --epochs 12 --out parts")
        .succeeded();
    sandbox
        .rbm("train --config run/config.toml --backend ndarray --threads 1 --out again")
        .succeeded();

    let mut settings = Settings::new(Data::bytes("list", sandbox.bytes("train.dat")));
    settings.sources.holdout = Some(0.1);
    let run = train_ratings(settings.with_hidden(4).with_epochs(12).with_seed(3)).unwrap();
    run.recommender().save(sandbox.path("rust")).unwrap();

    let model = sandbox.bytes("run/model.safetensors");
    for other in ["parts/model.safetensors", "again/model.safetensors", "rust"] {
        assert!(sandbox.bytes(other) == model, "{other}");
    }
    let history = sandbox.text("parts/history.csv");
    assert!(history.starts_with("epoch,steps,seconds,train_rmse,valid_rmse\n"));
    assert_eq!(history.lines().count(), 13);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_goes_on_to_the_unbroken_model() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let sandbox = with_lists();
    let mut endless = sandbox.command(&format!(
        "train train.dat {SMALL} --epochs 1000000 --out run"
    ));
    let mut child = endless.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("epoch 2/")));
    crate::signal(&child, "TERM");
    assert!(lines.last().unwrap().contains("--resume goes on"));
    assert!(!child.wait().unwrap().success());

    let epochs = sandbox.text("run/history.csv").lines().count() + 2;
    let resume = format!("train --resume --epochs {epochs} --out run");
    sandbox.rbm(&resume).succeeded();
    let whole = format!("train train.dat {SMALL} --epochs {epochs} --out whole");
    sandbox.rbm(&whole).succeeded();
    assert!(sandbox.bytes("run/model.safetensors") == sandbox.bytes("whole/model.safetensors"));
}

#[test]
fn a_list_without_the_flag_gets_a_message_that_names_it() {
    let sandbox = with_lists();
    let list = rows(&sandbox, "train.dat");
    let form = |line: &dyn Fn(&[String]) -> String| {
        String::from_iter(list.iter().map(|row| line(row) + "\n"))
    };
    let words = form(&|row| format!("{},f{},{}", row[0], row[1], row[2]));
    let numbers = form(&|row| format!("{}\t{}\t{}", &row[0][1..], row[1], row[2]));
    let dates = form(&|row| {
        format!(
            "{},f{},{},2020-01-1{}",
            row[0],
            row[1],
            row[2],
            row[0].len()
        )
    });
    let dated = format!("a,b,c,d\n{dates}");
    let named = "rating,userId,movieId\n4,1,1\n3,1,2\n5,2,1\n".to_owned();
    for text in [sandbox.text("train.dat"), words, numbers, dated, named] {
        sandbox.write("list", text);
        sandbox
            .rbm("train list --out run")
            .failed(1, &["--ratings"]);
    }
}

#[test]
fn what_does_not_apply_is_refused_by_name_and_nothing_is_written() {
    let sandbox = with_model("--epochs 1");
    sandbox.write("table.csv", "a,b\n0,1\n1,0\n1,1\n");
    sandbox
        .rbm("train table.csv --hidden 2 --epochs 1 --out table")
        .succeeded();
    sandbox.write("likes.csv", "a,x,1\na,y,1\nb,x,1\n");
    sandbox.write("numbered.csv", "0,1,5,4\n1,1,6,3\n2,2,5,1\n");
    let before = sandbox.snapshot();
    let train = "train train.dat --ratings --out new";
    for (arguments, code, phrase) in [
        (
            &*format!("{train} --learning-rate 0.1"),
            2,
            "--learning-rate does not apply",
        ),
        (
            &format!("{train} --label-column 3"),
            2,
            "--label-column does not apply",
        ),
        (
            &format!("{train} --preset generative"),
            2,
            "--preset does not apply",
        ),
        (&format!("{train} --hidden 4,4"), 2, "one number"),
        (&format!("{train} --hidden 1000"), 2, "from 1 to 256"),
        ("train --ratings --out new", 2, "needs a file"),
        ("train likes.csv --ratings --out new", 1, "every rating"),
        (
            "train numbered.csv --ratings --out new",
            1,
            "--ignore-columns",
        ),
        (
            "train train.dat --ratings --resume --out table",
            2,
            "ratings was unset",
        ),
        (
            "train table.csv --init run --out new",
            1,
            "a model of ratings",
        ),
        (
            "pretrain train.dat --ratings --hidden 4,4 --out new",
            2,
            "--ratings is not for",
        ),
        ("score run test.dat --out new.csv", 1, "a model of ratings"),
        ("sample run --out new.csv", 1, "a model of ratings"),
        (
            "evaluate run test.dat --likelihood",
            2,
            "--likelihood does not apply",
        ),
        (
            "predict run test.dat --out new.csv --probabilities p.csv",
            2,
            "--probabilities",
        ),
        (
            "predict run test.dat --out new.csv --id-column 1",
            2,
            "--id-column",
        ),
        (
            "predict run test.dat --given likes.csv --out likes.csv",
            2,
            "is an input",
        ),
        (
            "predict table table.csv --given train.dat --out new.csv",
            2,
            "--given needs",
        ),
        ("recommend table train.dat --out new.csv", 2, "--ratings"),
        ("recommend run train.dat --top 0 --out new.csv", 2, "--top"),
    ] {
        sandbox.rbm(arguments).failed(code, &[phrase]);
    }
    assert!(sandbox.snapshot() == before);
}

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn the_defaults_beat_regularized_biases_on_movietweetings() {
    let folder = std::env::var_os("RBM_DATA_DIR").unwrap();
    let path = Path::new(&folder).join("ratings/movietweetings-100k.dat.gz");
    let list = read_ratings(&(&*path).into(), Listing::Ratings, &ReadOptions::default()).unwrap();
    let mut parts = [String::new(), String::new()];
    for (([user, item], rating), line) in list.pairs().zip(list.ratings()).zip(1..) {
        let row = format!("{}::{}::{rating}\n", list.users()[user], list.items()[item]);
        parts[usize::from(line % 10 == 0)] += &row;
    }
    let sandbox = Sandbox::empty();
    sandbox.write("train.dat", &parts[0]);
    sandbox.write("test.dat", &parts[1]);
    sandbox
        .rbm("train train.dat --ratings --out run")
        .succeeded();
    sandbox
        .rbm("predict run test.dat --given train.dat --out predicted.csv")
        .succeeded();
    assert_eq!(parts[1].lines().count(), 10_000);
    assert!(error(&sandbox, "predicted.csv", "test.dat") < 1.533);
}

#[test]
fn a_gap_value_is_no_rating_in_training_or_later() {
    let sandbox = with_model("");
    for name in ["train", "given"] {
        let list = sandbox.text(&format!("{name}.dat"));
        let first = list.split("::").next().unwrap();
        let unrated = format!("{list}{first}::0001::-999::978300760\n");
        sandbox.write(&format!("{name}-gaps.dat"), unrated);
    }
    let train = format!("train train-gaps.dat {SMALL} --gap-value -999 --out gaps");
    sandbox.rbm(&train).succeeded();
    for call in [
        "run wanted.dat --given given.dat --out clean.csv",
        "gaps wanted.dat --given given-gaps.dat --out gaps.csv",
    ] {
        sandbox.rbm(&format!("predict {call}")).succeeded();
    }
    assert_eq!(sandbox.text("gaps.csv"), sandbox.text("clean.csv"));
}

#[test]
fn a_list_in_parquet_keeps_its_ids() {
    let sandbox = with_model("");
    let read = |name: &str| {
        let call = format!("predict run wanted.dat --given given.dat --out {name}");
        sandbox.rbm(&call).succeeded();
        let source = sandbox.path(name).to_str().unwrap().parse().unwrap();
        read_ratings(&source, Listing::Ratings, &ReadOptions::default()).unwrap()
    };
    let [text, parquet] = ["list.csv", "list.parquet"].map(read);
    assert!(parquet.items().contains(&"0007".to_owned()));
    assert_eq!(parquet.items(), text.items());
    assert_eq!(parquet.ratings(), text.ratings());
    assert!(parquet.pairs().eq(text.pairs()));
}
