//! The named sets that come in MAT files.

use std::fs;

use burn_rbm_data::{
    Categorical, Dataset, KnownColumn, Orientation, PixelOrder, ReadOptions, Result, Store, read,
    read_labels,
};
use tempfile::TempDir;

use crate::mat_bytes::*;
use crate::support::*;

const CALTECH: &str = "caltech101_silhouettes/caltech101_silhouettes_28_split1.mat";
const DOCUMENTS: u32 = 16_242;

/// A data folder with a stand-in for one file, and options that use it.
fn stand_in(name: &str, variables: &[Vec<u8>]) -> (TempDir, ReadOptions) {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join(name);
    fs::create_dir(path.parent().unwrap()).unwrap();
    fs::write(path, file(variables)).unwrap();
    let options = options().with_store(Store::offline(root.path()));
    (root, options)
}

fn set(name: &str, options: &ReadOptions) -> Result<Dataset> {
    read(&name.parse().unwrap(), options)
}

fn vocabulary() -> Vec<String> {
    (0..100).map(|word| format!("w{word}")).collect()
}

/// Each document has its position in the file as its label, and that modulo 100 as its one word.
fn numbered_documents() -> (TempDir, ReadOptions) {
    let positions = Vec::from_iter(0..=DOCUMENTS);
    let rows = Vec::from_iter((0..DOCUMENTS).map(|document| document % 100));
    let labels = part(6, &words(&positions[..DOCUMENTS as usize]));
    let variables = [
        sparse_logical("documents", &[100, DOCUMENTS], &rows, &positions),
        cells("wordlist", &vocabulary()),
        variable("newsgroups", DOUBLE, &[1, DOCUMENTS], &[labels]),
    ];
    stand_in("20news_w100/20news_w100.mat", &variables)
}

fn numbers(dataset: &Dataset) -> Vec<u64> {
    let labels = dataset.labels().unwrap().iter();
    labels.map(|label| label.parse().unwrap()).collect()
}

/// The sum of each number times its position, which changes if any two are swapped.
fn weighted(numbers: &[u64]) -> u64 {
    numbers
        .iter()
        .zip(0..)
        .map(|(number, row)| number * row)
        .sum()
}

/// The figures are from Python's `hashlib`, by the recipe in the manual.
#[test]
fn the_shuffle_of_newsgroups_never_changes() {
    let (_root, options) = numbered_documents();
    for (name, rows, start, sum) in [
        (
            "newsgroups:train",
            8500,
            [9977, 4506, 9079],
            293_137_105_048,
        ),
        ("newsgroups:valid", 1245, [12931, 6545, 7849], 6_590_837_086),
        (
            "newsgroups:test",
            6497,
            [3280, 12744, 2659],
            171_731_049_989,
        ),
    ] {
        let dataset = set(name, &options).unwrap();
        let order = numbers(&dataset);
        assert_eq!(
            (order.len(), &order[..3], weighted(&order)),
            (rows, &start[..], sum)
        );
        for (row, document) in dataset.matrix().to_vec().chunks(100).zip(order) {
            assert_eq!(row[document as usize % 100], 1.0);
        }
        assert_eq!(dataset.column_names().unwrap(), vocabulary());
        assert_eq!(
            read_labels(&name.parse().unwrap(), &options).ok().as_ref(),
            dataset.labels()
        );
    }
}

#[test]
fn a_named_set_can_be_categorical_but_not_transposed() {
    let (_root, options) = numbered_documents();
    let valid = |options: ReadOptions| set("newsgroups:valid", &options);
    let plain = valid(options.clone()).unwrap();
    let coded = valid(
        options
            .clone()
            .with_categorical(Categorical::Columns(names(&["w3"]))),
    )
    .unwrap();
    assert_eq!(
        (coded.levels(2), coded.levels(3).unwrap()),
        (None, &names(&["0", "1"])[..])
    );
    assert_eq!(coded.matrix(), plain.matrix());

    let known = |levels: &[&str]| {
        let columns = vocabulary()
            .into_iter()
            .rev()
            .map(|word| KnownColumn::new(Some(word), Some(names(levels))));
        valid(options.clone().with_known_columns(columns.collect()))
    };
    let reversed = plain.matrix().to_vec().into_iter().take(100).rev();
    let flipped = known(&["1", "0"]).unwrap().matrix().to_vec();
    assert!(
        reversed
            .zip(flipped)
            .all(|(value, code)| code == 1.0 - value)
    );
    assert_error(
        known(&["0"]),
        "newsgroups:valid: row 1, column 32: the model has not seen",
    );

    let turned = valid(
        options
            .clone()
            .with_orientation(Orientation::ColumnPerExample),
    )
    .unwrap();
    assert_eq!(turned.matrix(), plain.matrix());
    assert!(notices(&turned)[0].contains("`Orientation::ColumnPerExample` was not applied"));
}

#[test]
fn caltech_is_as_in_its_file() {
    let pixels = Vec::from_iter((0..2264 * 784).map(|index| u8::from(index % 11 == 0)));
    let variables = [
        doubles("val_data", &[2264, 784], &pixels),
        doubles("val_labels", &[2264, 1], &[5; 2264]),
        doubles("test_data", &[1, 784], &[0; 784]),
    ];
    let (root, options) = stand_in(CALTECH, &variables);
    let named = set("caltech:valid", &options).unwrap().select(&[0, 2263]);
    let direct = set(
        &format!("{}/{CALTECH}:val_data", root.path().display()),
        &options,
    )
    .unwrap();
    assert_eq!(named.matrix(), &direct.matrix().select(&[0, 2263]));
    assert_eq!(
        (named.image_shape(), numbers(&named)),
        (Some([28, 28]), vec![5, 5])
    );
    assert_eq!(
        [named.pixel_order(), direct.pixel_order()],
        [PixelOrder::ByColumn, PixelOrder::ByRow]
    );
    assert_error(
        set("caltech:test", &options),
        "where the published set has 2307",
    );
}

/// The figures are SciPy's, from the same files.
#[test]
#[ignore = "needs RBM_DATA_DIR"]
fn real_caltech_and_newsgroups() {
    let options = options().with_store(Store::offline(std::env::var_os("RBM_DATA_DIR").unwrap()));
    for (name, size, values, labels) in [
        (
            "caltech:train",
            "4100 × 784",
            [1_771_310, 3_636_871_038, 692_222_910],
            393_497_561,
        ),
        (
            "caltech:valid",
            "2264 × 784",
            [951_315, 1_074_986_849, 372_073_309],
            75_717_344,
        ),
        (
            "caltech:test",
            "2307 × 784",
            [974_910, 1_129_510_461, 381_147_095],
            78_843_584,
        ),
        (
            "newsgroups:train",
            "8500 × 100",
            [33_901, 143_861_483, 1_709_495],
            92_214_361,
        ),
        (
            "newsgroups:valid",
            "1245 × 100",
            [4946, 3_045_840, 248_626],
            2_050_641,
        ),
        (
            "newsgroups:test",
            "6497 × 100",
            [26_604, 86_341_604, 1_345_353],
            54_010_868,
        ),
    ] {
        let dataset = set(name, &options).unwrap();
        assert_eq!(
            format!("{:?}", dataset.matrix()),
            format!("Matrix({size} bits)")
        );
        assert_eq!(
            (moments(dataset.matrix()), weighted(&numbers(&dataset))),
            (values, labels)
        );
    }
    let documents = set("newsgroups:test", &options).unwrap();
    assert_eq!(documents.column_names().unwrap()[..2], ["aids", "baseball"]);
}
