//! The commands that use a trained model.

use burn_rbm_tests::Sandbox;

use crate::{assert_close, number};

/// `fixtures/make.py` wrote this archive.
fn with_scikit_learns_model() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("peer.npz", include_bytes!("fixtures/scikit_learn.npz"));
    let import = "import --weight peer.npz:components --visible-bias peer.npz:intercept_visible \
                  --hidden-bias peer.npz:intercept_hidden --out model.safetensors";
    sandbox.rbm(import).succeeded();
    sandbox
}

#[test]
fn an_imported_model_computes_what_scikit_learn_does() {
    let sandbox = with_scikit_learns_model();
    for (command, expected) in [
        ("transform", "features"),
        ("reconstruct", "reconstruction"),
        ("score", "free_energy"),
    ] {
        let expected = sandbox.values(&format!("peer.npz:{expected}"));
        for out in ["out.npy", "out.csv"] {
            let call = format!("{command} model.safetensors peer.npz:data --out {out}");
            sandbox.rbm(&call).succeeded();
            assert_close(&sandbox.values(out), &expected, 2e-5);
        }
    }

    let figures = "evaluate model.safetensors peer.npz:data --json";
    let found = number(&sandbox.rbm(figures).json(), "/free_energy");
    let energies = sandbox.values("peer.npz:free_energy");
    let mean = energies.iter().sum::<f32>() / energies.len() as f32;
    assert_close(&[found as f32], &[mean], 1e-4);
}

#[test]
fn a_foreign_safetensors_file_is_imported_as_its_error_advises() {
    use safetensors::Dtype;
    use safetensors::tensor::TensorView;

    let sandbox = with_scikit_learns_model();
    let export = "export model.safetensors --out own.npz";
    sandbox.rbm(export).succeeded();
    let arrays = [
        ("linear.weight", "peer.npz:components"),
        ("v", "own.npz:visible_bias"),
        ("h", "own.npz:hidden_bias"),
    ];
    let arrays = arrays.map(|(name, array)| {
        let matrix = sandbox.dataset(array).into_matrix();
        let bytes = Vec::from_iter(matrix.to_vec().into_iter().flat_map(f32::to_le_bytes));
        let mut shape = vec![matrix.rows(), matrix.columns()];
        shape.retain(|&length| length > 1);
        (name, shape, bytes)
    });
    let views = arrays.iter().map(|(name, shape, bytes)| {
        (
            name,
            TensorView::new(Dtype::F32, shape.clone(), bytes).unwrap(),
        )
    });
    sandbox.write(
        "torch.safetensors",
        safetensors::serialize(views, None).unwrap(),
    );

    let transform = "transform torch.safetensors peer.npz:data --out out.npy";
    sandbox
        .rbm(transform)
        .failed(1, &["rbm import", "FILE:NAME"]);
    let import = |weight: &str| {
        sandbox.rbm(&format!(
            "import --weight torch.safetensors{weight} --visible-bias torch.safetensors:v \
             --hidden-bias torch.safetensors:h --out again.safetensors"
        ))
    };
    import("").failed(1, &["linear.weight ("]);
    import(":linear.weight").succeeded();
    assert!(sandbox.bytes("again.safetensors") == sandbox.bytes("model.safetensors"));
}

#[test]
fn export_then_import_changes_nothing() {
    let sandbox = with_scikit_learns_model();
    let export = "export model.safetensors --out own.npz";
    sandbox.rbm(export).succeeded();
    let import = "import --weight own.npz:weight --visible-bias own.npz:visible_bias \
                  --hidden-bias own.npz:hidden_bias --out again.safetensors";
    sandbox.rbm(import).succeeded();
    assert!(sandbox.bytes("again.safetensors") == sandbox.bytes("model.safetensors"));
    let transposed = sandbox.dataset("peer.npz:components").matrix().transposed();
    assert_eq!(sandbox.values("own.npz:weight"), transposed.to_vec());
}

#[test]
fn new_data_is_treated_as_the_training_data_was() {
    let sandbox = Sandbox::empty();
    sandbox.write("bytes.csv", "a,b,c\n0,200,255\n130,20,0\n255,0,100\n");
    sandbox.write("bits.csv", "c,name,a,b\n1,x,0,1\n0,y,1,0\n0,z,1,0\n");
    let run = "train bytes.csv --binarize threshold --hidden 4 --epochs 30 --out run";
    assert!(sandbox.rbm(run).succeeded().stderr.contains("by 255"));

    let from_bytes = "transform run bytes.csv --out first.csv";
    sandbox.rbm(from_bytes).succeeded();
    let from_bits = "transform run bits.csv --id-column name --out second.csv";
    sandbox.rbm(from_bits).succeeded();
    let first = sandbox.text("first.csv");
    let expected = ["name", "x", "y", "z"].into_iter().zip(first.lines());
    let expected: String = expected.map(|(id, row)| format!("{id},{row}\n")).collect();
    assert_eq!(sandbox.text("second.csv"), expected);
}

#[test]
fn threads_that_share_the_rows_keep_their_order() {
    let sandbox = Sandbox::empty();
    let bits = |row: usize| (0..14).map(move |bit| (row >> bit & 1) as f32);
    let line = |row| Vec::from_iter(bits(row).map(|bit| bit.to_string())).join(",") + "\n";
    sandbox.write("counting.csv", String::from_iter((0..9000).map(line)));
    // The free energy of a row is then minus its number, less ln 2.
    let biases = (0..14).map(|bit| format!("{}\n", 1 << bit));
    sandbox.write("b.csv", String::from_iter(biases));
    sandbox.write("w.csv", "0\n".repeat(14));
    sandbox.write("c.csv", "0\n");
    let import =
        "import --weight w.csv --visible-bias b.csv --hidden-bias c.csv --out m.safetensors";
    sandbox.rbm(import).succeeded();
    let expected = Vec::from_iter((0..9000).map(|row| -(row as f32) - std::f32::consts::LN_2));
    for threads in [1, 2, 3, 5, 8] {
        let score = format!("score m.safetensors counting.csv --threads {threads} --out out.npy");
        sandbox.rbm(&score).succeeded();
        assert_close(&sandbox.values("out.npy"), &expected, 1e-3);
    }
}

#[test]
fn the_features_do_not_depend_on_the_threads() {
    let sandbox = Sandbox::empty();
    // The kernels add dense and sparse rows in different orders, chosen for a block at a time.
    let line = |row: usize| {
        let cell = |column: usize| (column * column + 7 * row) % 97 < row % 90;
        Vec::from_iter((0..400).map(|column| if cell(column) { "1" } else { "0" })).join(",") + "\n"
    };
    sandbox.write("x.csv", String::from_iter((0..1100).map(line)));
    sandbox
        .rbm("train x.csv --rows 0..100 --hidden 8 --epochs 1 --out run")
        .succeeded();
    let [one, three] = [1, 3].map(|threads| {
        sandbox
            .rbm(&format!(
                "transform run x.csv --threads {threads} --out out.npy"
            ))
            .succeeded();
        sandbox.bytes("out.npy")
    });
    assert!(one == three);
}

#[test]
fn a_sparse_file_trains_the_model_that_its_dense_form_does() {
    let sandbox = Sandbox::empty();
    let ones = |row: usize| [row % 7, 100 + row % 11, 299];
    let (mut dense, mut sparse) = (String::new(), String::new());
    for row in 0..40 {
        let cells = (0..300).map(|column| {
            if ones(row).contains(&column) {
                "1"
            } else {
                "0"
            }
        });
        dense += &(Vec::from_iter(cells).join(",") + "\n");
        sparse.extend(ones(row).map(|column| format!("{} {}\n", row + 1, column + 1)));
    }
    sandbox.write("x.csv", dense);
    let header = "%%MatrixMarket matrix coordinate pattern general\n40 300 120\n";
    sandbox.write("x.mtx", header.to_owned() + &sparse);
    let [dense, sparse] = ["csv", "mtx"].map(|kind| {
        sandbox
            .rbm(&format!(
                "train x.{kind} --hidden 3 --epochs 2 --out {kind}"
            ))
            .succeeded();
        sandbox
            .rbm(&format!("transform {kind} x.{kind} --out {kind}.npy"))
            .succeeded();
        sandbox.values(&format!("{kind}.npy"))
    });
    assert_eq!(dense, sparse);
}

#[test]
fn gaussian_hidden_units_are_not_taken_for_probabilities() {
    use burn_rbm::{Backend, ModelFile, RbmConfig, Units};

    let sandbox = Sandbox::with_bars();
    let config = RbmConfig::new(16, 3).with_hidden_units(Some(Units::Gaussian));
    let rbm = config.init(&Backend::default().device().unwrap()).unwrap();
    ModelFile::new(rbm).save(sandbox.path("model")).unwrap();

    let export = sandbox.rbm("export model --out arrays.npz").succeeded();
    assert!(export.stderr.contains("hidden_shape"), "{export:#?}");
    assert_eq!(sandbox.values("arrays.npz:hidden_shape"), [0.0; 3]);

    sandbox
        .rbm("plot model --activations bars.csv --out plot.svg")
        .succeeded();
    for shown in [
        sandbox.text("plot.svg"),
        sandbox.rbm("evaluate model bars.csv").succeeded().stdout,
    ] {
        assert!(shown.contains("hidden activation"), "{shown}");
        assert!(
            !shown.contains("probability") && !shown.contains("dead"),
            "{shown}"
        );
    }
    let run = sandbox
        .rbm("train bars.csv --init model --epochs 1 --out run")
        .succeeded();
    assert!(!run.stderr.contains("dead"), "{}", run.stderr);
}
