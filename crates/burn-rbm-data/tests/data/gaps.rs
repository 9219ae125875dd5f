//! Missing values: where they are, and files with them filled.

use burn_rbm_data::{
    Categorical, Dataset, KnownColumn, ReadOptions, UnseenLevels, read_bytes, write_filled,
};

fn read(bytes: &[u8]) -> Dataset {
    let options = ReadOptions::default().with_gaps().with_text_kept();
    read_bytes(
        "t",
        bytes,
        &options.with_categorical(Categorical::Inferred(Vec::new())),
    )
    .unwrap()
}

fn filled(dataset: &Dataset, fills: &[f32], name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write_filled(&folder.path().join(name), dataset, fills).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn a_gap_is_marked_and_holds_a_value_of_its_column() {
    let dataset = read(b"a,b,c\n,red,7\n5,NA,\n6,blue,?\nNaN,red,8\n");
    let gaps = [1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0].map(|gap| gap as f32);
    assert_eq!(dataset.gaps().unwrap().to_vec(), gaps);
    let values = [5, 1, 7, 5, 1, 7, 6, 0, 7, 6, 1, 8].map(|value| value as f32);
    assert_eq!(dataset.matrix().to_vec(), values);
    assert_eq!(dataset.levels(1).unwrap(), ["blue", "red"]);
    assert_eq!(
        dataset.select(&[2]).gaps().unwrap().to_vec(),
        [0.0, 0.0, 1.0]
    );
    assert!(read(b"1,2\n3,4\n").gaps().is_none());
}

#[test]
fn a_last_column_that_is_mostly_empty_is_still_a_column() {
    for (text, rows) in [
        ("1,2,\n3,4,\n5,6,7\n8,9,\n", 4),
        ("a,b,c\n1,2,\n3,4,\n5,6,7\n8,9,\n", 4),
        ("Survey,,\nx,y,z\nu,p,\nv,q,\nu,q,k\nv,p,\nu,p,k\nv,p,\n", 6),
    ] {
        let dataset = read(text.as_bytes());
        assert_eq!(
            [dataset.matrix().rows(), dataset.matrix().columns()],
            [rows, 3],
            "{text}"
        );
    }
}

#[test]
fn filling_changes_nothing_but_the_gaps() {
    for (text, fills, expected) in [
        (
            "Plants\r\n\r\n;size;\"kind; or sort\";ill\r\n\"a;1\";1,50;\"oak; old\";\r\nb;;;YES\r\n\r\nc;007;\"oak; old\";NO\r\nd;\"\";fir;NO\r\ne;2;fir;NO",
            &[1.0, 2.25, 1.0, 3.0][..],
            "Plants\r\n\r\n;size;\"kind; or sort\";ill\r\n\"a;1\";1,50;\"oak; old\";YES\r\nb;2,25;\"oak; old\";YES\r\n\r\nc;007;\"oak; old\";NO\r\nd;3;fir;NO\r\ne;2;fir;NO",
        ),
        (
            "  1.0   NA  3\n  nan  2.0  ?",
            &[0.5, 4.0, 6.0],
            "  1.0   0.5  3\n  4  2.0  6",
        ),
        (
            "a\tb\ntrue\t\n\t1\n",
            &[7.0, 0.0],
            "a\tb\ntrue\t7\nfalse\t1\n",
        ),
    ] {
        let found = filled(&read(text.as_bytes()), fills, "out.csv");
        assert_eq!(String::from_utf8(found).unwrap(), expected);
    }
}

#[test]
fn fills_follow_reordered_columns() {
    let names = ["b", "a"].map(String::from);
    let dataset = read(b"a,b\nNA,NA\n1,2\n").with_columns(&names).unwrap();
    assert_eq!(
        filled(&dataset, &[20.0, 10.0], "out.csv"),
        b"a,b\n10,20\n1,2\n"
    );
}

#[test]
fn nan_in_an_array_is_a_gap() {
    let mut array = filled(&read(b"1.5,2\n3,4\n"), &[], "out.npy");
    let last = array.len() - 4;
    array[last..].copy_from_slice(&f32::NAN.to_le_bytes());
    assert!(read_bytes("t", &array, &ReadOptions::default()).is_err());
    assert_eq!(
        filled(&read(&array), &[9.0], "out.csv"),
        b"v0,v1\n1.5,2\n3,9\n"
    );
}

fn for_model(bytes: &[u8], columns: [(&str, [&str; 2]); 2]) -> Dataset {
    let known = columns.map(|(name, levels)| {
        KnownColumn::new(Some(name.into()), Some(levels.map(String::from).to_vec()))
            .with_unseen_levels(UnseenLevels::Gap)
    });
    let options = ReadOptions::default().with_gaps().with_text_kept();
    read_bytes("t", bytes, &options.with_known_columns(known.to_vec())).unwrap()
}

#[test]
fn an_unseen_level_is_a_gap_that_is_never_filled() {
    let columns = [("size", ["big", "small"]), ("hue", ["blue", "red"])];
    let dataset = for_model(b"hue,size\nteal,big\nred,\nteal,tiny\n", columns);
    let gaps = dataset.gaps().unwrap().to_vec();
    assert_eq!(gaps, [0.0, 1.0, 1.0, 0.0, 1.0, 1.0]);
    assert_eq!(dataset.unseen_count(), 3);
    let [notice] = &crate::support::notices(&dataset)[..] else {
        panic!("{:?}", dataset.notices())
    };
    assert!(notice.contains("3 cells of columns \"hue\", \"size\", such as \"teal\""));
    assert_eq!(
        filled(&dataset, &[1.0; 4], "out.csv"),
        b"hue,size\nteal,big\nred,small\nteal,tiny\n"
    );
    assert_eq!(
        filled(&dataset.select(&[2, 1]), &[1.0; 3], "out.csv"),
        b"size,hue\ntiny,teal\nsmall,red\n"
    );
}

#[test]
fn the_zeros_of_a_sparse_file_can_be_an_unseen_level() {
    let file = b"%%MatrixMarket matrix coordinate integer general\n3 2 3\n1 1 2\n2 2 9\n3 1 1\n";
    let dataset = for_model(file, [("a", ["1", "2"]), ("b", ["0", "1"])]);
    let gaps = dataset.gaps().unwrap().to_vec();
    assert_eq!(gaps, [0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(
        filled(&dataset, &[1.0; 2], "out.csv"),
        b"v0,v1\n2,0\n0,9\n1,0\n"
    );
}
