//! The workflow crate gives the program's results, bit for bit.

use std::ops::ControlFlow;
use std::sync::mpsc::{Sender, channel};

use burn_rbm::{Progress, Sampler, Stop};
use burn_rbm_tests::{Draws, Sandbox};
use burn_rbm_workflow::{
    Binarize, ChainSettings, Checkpoints, Classifier, Data, DataError, Error, EvaluationSettings,
    Fitted, Fixed, ImputeSettings, LikelihoodSettings, Note, Observer, Penalty, Preset, Run,
    SampleSettings, SettingError, Settings, StackSettings, Start, Training, TuningSettings, Watch,
    finetune, pretrain, train,
};

const NAMES: [&str; 5] = ["colour", "size", "smokes", "age", "kind"];

/// Words, real numbers, yes and no, and gaps in the first two. The last column is a label.
fn survey(seed: u64, count: usize) -> Vec<[String; 5]> {
    let mut draws = Draws::new(seed);
    let row = |index: usize| {
        let kind = index % 3;
        let size = 10.0 * kind as f64 + draws.normal();
        let mut cells = [
            ["red", "green", "blue"][kind].to_owned(),
            format!("{size:.2}"),
            if draws.chance(0.3 * kind as f64) {
                "yes"
            } else {
                "no"
            }
            .to_owned(),
            format!("{:.1}", 40.0 + size + 3.0 * draws.normal()),
            ["a", "b", "c"][kind].to_owned(),
        ];
        if index % 7 < 2 {
            cells[index % 7].clear();
        }
        cells
    };
    (0..count).map(row).collect()
}

/// A folder with `train.csv` and `new.csv`, and the rows of the second.
fn with_surveys() -> (Sandbox, Data) {
    let sandbox = Sandbox::empty();
    let new = survey(2, 9);
    for (name, rows) in [("train.csv", &survey(1, 45)), ("new.csv", &new)] {
        let lines = rows.iter().map(|row| row.join(",") + "\n");
        sandbox.write(name, NAMES.join(",") + "\n" + &String::from_iter(lines));
    }
    (sandbox, Data::table(NAMES, new))
}

fn file(sandbox: &Sandbox, name: &str) -> Data {
    sandbox.path(name).to_str().unwrap().parse().unwrap()
}

#[track_caller]
fn assert_same_model(sandbox: &Sandbox, run: &Run, folder: &str) {
    run.fitted().save(sandbox.path("rust.safetensors")).unwrap();
    let program = sandbox.bytes(&format!("{folder}/model.safetensors"));
    assert!(
        sandbox.bytes("rust.safetensors") == program,
        "the model differs from that in {folder}"
    );
}

#[track_caller]
fn assert_same_bits(found: Vec<f32>, expected: Vec<f32>) {
    let bits = |values: Vec<f32>| Vec::from_iter(values.into_iter().map(f32::to_bits));
    assert!(!expected.is_empty());
    assert_eq!(bits(found), bits(expected));
}

#[test]
fn a_table_with_words_and_gaps() {
    let (sandbox, new) = with_surveys();
    sandbox
        .rbm("train train.csv --label-column kind --epochs 8 --out run")
        .succeeded();
    let settings = |data| Settings::new(data).with_label_column("kind").with_epochs(8);
    let run = train(settings(file(&sandbox, "train.csv"))).unwrap();
    assert_same_model(&sandbox, &run, "run");
    assert_eq!(run.config(), sandbox.text("run/config.toml"));
    let in_memory = train(settings(Data::table(NAMES, survey(1, 45)))).unwrap();
    assert_same_model(&sandbox, &in_memory, "run");

    sandbox
        .rbm("transform run new.csv --out features.npy")
        .succeeded();
    let loaded = Fitted::load(sandbox.path("run")).unwrap();
    for fitted in [run.fitted(), &loaded] {
        for data in [&new, &file(&sandbox, "new.csv")] {
            let features = fitted.transform(data).unwrap();
            assert_eq!(features.dims(), [9, 100]);
            assert_same_bits(features.into_vec(), sandbox.values("features.npy"));
        }
    }
    sandbox
        .rbm("reconstruct run new.csv --out back.npy")
        .succeeded();
    assert_same_bits(
        loaded.reconstruct(&new).unwrap().into_vec(),
        sandbox.values("back.npy"),
    );

    let chains = ChainSettings::default().with_gibbs_steps(10).with_seed(3);
    sandbox
        .rbm("impute run new.csv --gibbs-steps 10 --seed 3 --out filled.csv")
        .succeeded();
    let filled = loaded
        .impute(&new, &ImputeSettings::default().with_chains(chains.clone()))
        .unwrap();
    filled.save(sandbox.path("rust.csv")).unwrap();
    assert_eq!(sandbox.text("rust.csv"), sandbox.text("filled.csv"));
    assert_eq!(filled.filled(), 4);
    let values = filled.values();
    for (row, line) in sandbox.text("filled.csv").lines().skip(1).enumerate() {
        let cells = Vec::from_iter(line.split(','));
        assert_eq!(values.level(row, 0), Some(cells[0]));
        assert_eq!(Ok(values.rows().nth(row).unwrap()[1]), cells[1].parse());
    }

    sandbox
        .rbm("sample run --count 6 --fix colour=red --gibbs-steps 10 --seed 3 --out drawn.csv")
        .succeeded();
    let settings = SampleSettings::default()
        .with_count(6)
        .with_fix([Fixed::new("colour", "red")])
        .with_chains(chains);
    let drawn = loaded.sample(&settings).unwrap();
    assert_eq!(drawn.dims(), [6, 4]);
    for (row, line) in sandbox.text("drawn.csv").lines().skip(1).enumerate() {
        let cells = Vec::from_iter(line.split(','));
        assert_eq!(drawn.level(row, 0), Some(cells[0]));
        assert_eq!(Ok(drawn.rows().nth(row).unwrap()[3]), cells[3].parse());
    }
}

#[test]
fn an_array_of_image_bytes() {
    const SHAPE: [usize; 3] = [40, 8, 8];
    let mut draws = Draws::new(4);
    let pixel = |index: usize| match index % 8 == index / 64 % 8 {
        true => 255 - (40.0 * draws.uniform()) as u8,
        false => 0,
    };
    let pixels = Vec::from_iter((0..SHAPE.iter().product()).map(pixel));
    let sandbox = Sandbox::empty();
    let lengths = SHAPE.map(|length| (length as u32).to_be_bytes()).concat();
    sandbox.write(
        "pictures.idx",
        [&[0, 0, 8, 3], &lengths[..], &pixels[..]].concat(),
    );
    let pictures = Data::array(&pixels, &SHAPE).unwrap();

    sandbox.rbm("train pictures.idx --preset generative --hidden 6 --epochs 5 --regularizer entropy=0.001 --out run").succeeded();
    let settings = Settings::new(pictures.clone())
        .with_preset("generative".parse::<Preset>().unwrap())
        .with_hidden(6)
        .with_epochs(5)
        .with_regularizer([Penalty::new("entropy", 0.001).unwrap()]);
    let run = train(settings).unwrap();
    assert_same_model(&sandbox, &run, "run");
    assert_eq!(run.fitted().file().image_shape(), Some([8, 8]));

    sandbox
        .rbm("score run pictures.idx --out scores.npy")
        .succeeded();
    assert_same_bits(
        run.fitted().score(&pictures).unwrap().into_vec(),
        sandbox.values("scores.npy"),
    );

    let program = sandbox
        .rbm("evaluate run pictures.idx --likelihood --binarize threshold --json")
        .json();
    let likelihood = LikelihoodSettings::default().with_likelihood(true);
    let settings = EvaluationSettings::default()
        .with_binarize(Binarize::Threshold)
        .with_likelihood(likelihood);
    let figures =
        serde_json::to_string(&run.fitted().evaluate(&pictures, &settings).unwrap()).unwrap();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&figures).unwrap(),
        program
    );

    let misshapen = Data::array(&pixels, &[40, 8, 9]);
    assert!(matches!(
        misshapen,
        Err(Error::Data(DataError::ArrayShape { values: 2560, .. }))
    ));
}

#[test]
fn a_stack_that_is_fine_tuned() {
    let (sandbox, new) = with_surveys();
    let data = file(&sandbox, "train.csv");
    sandbox.rbm("pretrain train.csv --label-column kind --hidden 8,5 --epochs 6 --layer 2:sampler=pcd --out stack").succeeded();
    let shared = Settings::new(data.clone())
        .with_label_column("kind")
        .with_hidden([8, 5])
        .with_epochs(6);
    let upper = Settings::default().with_sampler(Sampler::Pcd);
    let stack = pretrain(StackSettings::from(shared).with_layer(2, upper)).unwrap();
    assert_same_model(&sandbox, &stack, "stack");
    assert_eq!(stack.config(), sandbox.text("stack/config.toml"));

    sandbox
        .rbm("finetune stack train.csv --epochs 10 --holdout 0.2 --out net")
        .succeeded();
    let mut settings = TuningSettings::new(data).with_epochs(10);
    settings.sources.holdout = Some(0.2);
    let network = finetune(stack.fitted(), settings).unwrap();
    assert_same_model(&sandbox, &network, "net");

    sandbox
        .rbm("predict net new.csv --out labels.txt --probabilities probs.npy")
        .succeeded();
    let prediction = network.fitted().predict(&new).unwrap();
    assert_eq!(
        prediction.labels(),
        Vec::from_iter(sandbox.text("labels.txt").lines())
    );
    assert_same_bits(
        network.fitted().class_probs(&new).unwrap().into_vec(),
        sandbox.values("probs.npy"),
    );
}

/// Passes the notes on, and stops training after so many steps.
struct Listener {
    notes: Sender<Note>,
    steps: u64,
}

impl Observer for Listener {
    fn note(&self, note: Note) {
        self.notes.send(note).unwrap();
    }

    fn watch(&self, _: Start) -> Watch {
        let steps = self.steps;
        Box::new(move |progress| match progress {
            Progress::Step { done, .. } if done == steps => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })
    }
}

#[test]
fn the_program_resumes_a_run_that_an_observer_has_stopped() {
    let (sandbox, _) = with_surveys();
    let settings = Settings::new(file(&sandbox, "train.csv"))
        .with_label_column("kind")
        .with_classifier(Classifier::Hybrid)
        .with_hidden(6)
        .with_epochs(4);
    let (notes, heard) = channel();
    let checkpoints = Checkpoints::new(sandbox.path("run"));
    let training = Training::rbm(settings.clone(), checkpoints, Listener { notes, steps: 7 });
    assert_eq!(training.unwrap().fit().unwrap().stop(), Stop::Interrupted);
    let notes = Vec::from_iter(heard.try_iter());
    assert!(
        notes.iter().any(|note| matches!(
            note,
            Note::Gaps {
                gaps: 14,
                cells: 180,
                ..
            }
        )),
        "{notes:?}"
    );

    sandbox.rbm("train --resume --out run").succeeded();
    assert_same_model(&sandbox, &train(settings).unwrap(), "run");
}

#[test]
fn an_error_has_its_values_and_names_no_flag() {
    let (sandbox, new) = with_surveys();
    let mut settings = Settings::new(new);
    settings.sources.holdout = Some(1.5);
    let error = train(settings).unwrap_err();
    assert!(matches!(
        error,
        Error::Setting(SettingError::HoldoutRange { share: 1.5 })
    ));
    assert_eq!(
        error.to_string(),
        "‹holdout› must be from 0 to below 1, not 1.5"
    );
    sandbox
        .rbm("train new.csv --holdout 1.5 --out run")
        .failed(2, &["--holdout must be from 0 to below 1, not 1.5"]);
}

#[test]
fn words_in_memory_are_levels_whatever_marks_they_hold() {
    for words in [
        ["New York 1", "Los Angeles 2"],
        ["a;b", "c,d"],
        ["#one", "=two"],
        ["say \"no\"", "x|y"],
    ] {
        for width in [1, 2] {
            let rows = (0..12).map(|row| vec![words[row % 2]; width]);
            let data = Data::table(&["first name", "other name"][..width], rows);
            let run = train(Settings::new(data.clone()).with_hidden(2).with_epochs(1)).unwrap();
            let values = run
                .fitted()
                .impute(&data, &ImputeSettings::default())
                .unwrap()
                .values();
            assert_eq!(values.dims(), [12, width]);
            assert_eq!(values.columns().names[0], "first name");
            assert_eq!([0, 1].map(|row| values.level(row, 0)), words.map(Some));
            let with_gaps = ["", words[0], ""].map(|word| vec![word; width]);
            let new = Data::table(&values.columns().names, with_gaps);
            assert_eq!(run.fitted().transform(new).unwrap().dims(), [3, 2]);
        }
    }
}

#[test]
fn a_model_is_trained_on_one_thread_and_shared_among_others() {
    let (_, new) = with_surveys();
    let settings = Settings::new(new.clone()).with_hidden(3).with_epochs(2);
    let run = std::thread::spawn(|| train(settings))
        .join()
        .unwrap()
        .unwrap();
    let fitted = run.fitted();
    let features = std::thread::scope(|scope| scope.spawn(|| fitted.transform(&new)).join());
    assert_eq!(features.unwrap().unwrap(), fitted.transform(&new).unwrap());
}
