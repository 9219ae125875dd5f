//! DATA arguments and named sets.

use std::fs;
use std::path::Path;

use burn_rbm_data::{Source, Split, Store, read, read_labels};

use crate::support::*;

fn source(text: &str) -> Source {
    text.parse().unwrap()
}

#[test]
fn text_names_a_file_an_array_or_a_set() {
    for (text, path, split) in [
        ("mnist:valid", None, Some(Split::Valid)),
        ("a.csv", Some("a.csv"), None),
        ("a.npz:train", Some("a.npz"), None),
        ("a.mat:x", Some("a.mat"), None),
        ("12:30.csv", Some("12:30.csv"), None),
        (r"C:\data\a.csv", Some(r"C:\data\a.csv"), None),
        (r"C:\data\a.npz:x", Some(r"C:\data\a.npz"), None),
    ] {
        let source = source(text);
        assert_eq!(
            (source.path(), source.split()),
            (path.map(Path::new), split)
        );
        assert_eq!(source.to_string(), text);
    }
    assert_eq!(
        source("mnist:train").sibling(Split::Test),
        Some(source("mnist:test"))
    );
    let absolute = std::env::current_dir().unwrap().join("a.npz:x");
    assert_eq!(
        source("a.npz:x").absolute().to_string(),
        absolute.to_str().unwrap()
    );
}

#[test]
fn wrong_sources_are_explained() {
    assert_error("mnist".parse::<Source>(), "mnist:train");
    assert_error("cifar:train".parse::<Source>(), "the sets are: mnist");
    assert_error(
        read(&source("absent.csv"), &options()),
        "cannot read absent.csv",
    );
    assert_error(read(&source(FIXTURES), &options()), "it is a folder");
    assert_error(
        read(&source("mnist:test"), &options()),
        "t10k-images-idx3-ubyte.gz is missing",
    );
}

#[cfg(unix)]
#[test]
fn an_existing_file_wins() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npz:x");
    fs::write(&path, "1").unwrap();
    assert_eq!(source(path.to_str().unwrap()).path(), Some(path.as_path()));
}

#[test]
fn the_last_training_rows_validate() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("mnist");
    fs::create_dir(&folder).unwrap();
    let numbers: Vec<u8> = (0..60_000i32).flat_map(i32::to_be_bytes).collect();
    for name in [
        "train-images-idx3-ubyte",
        "train-labels-idx1-ubyte",
        "t10k-labels-idx1-ubyte",
    ] {
        fs::write(folder.join(name), idx(0x0c, &[60_000], &numbers)).unwrap();
    }
    let options = options().with_store(Store::offline(root.path()));
    for (name, rows) in [
        ("mnist:train", 0..50_000u16),
        ("mnist:valid", 50_000..60_000),
    ] {
        let dataset = read(&source(name), &options).unwrap();
        assert!(
            dataset
                .matrix()
                .to_vec()
                .into_iter()
                .eq(rows.clone().map(f32::from))
        );
        assert!(
            dataset
                .labels()
                .unwrap()
                .iter()
                .eq(rows.map(|row| row.to_string()))
        );
    }
    assert_error(
        read_labels(&source("mnist:test"), &options),
        "where MNIST has 10000",
    );
}

/// The counts are NumPy's, from the same files.
#[test]
#[ignore = "needs RBM_DATA_DIR"]
fn real_mnist() {
    let options = options().with_store(Store::offline(std::env::var_os("RBM_DATA_DIR").unwrap()));
    for (name, rows, nonzero, first_labels) in [
        ("mnist:train", 50_000, 7_503_280, ["5", "0", "4"]),
        ("mnist:valid", 10_000, 1_490_876, ["3", "8", "6"]),
        ("mnist:test", 10_000, 1_511_219, ["7", "2", "1"]),
    ] {
        let dataset = read(&source(name), &options).unwrap();
        assert_eq!(
            format!("{:?}", dataset.matrix()),
            format!("Matrix({rows} × 784 bytes)")
        );
        assert_eq!(dataset.matrix().summary().nonzero(), nonzero);
        assert_eq!(dataset.image_shape(), Some([28, 28]));
        assert!(dataset.labels().unwrap().iter().take(3).eq(first_labels));
    }
}
