//! A number or word of the user's own for gaps. The oracle is the same data with empty cells.

use burn_rbm_data::{read, read_bytes};

use crate::support::{assert_alike, assert_refused, filled, floats, lenient, names, read_table};

#[test]
fn it_is_a_gap_before_the_columns_get_their_types() {
    let table = "size;kind;tame\n1,5;cat;_\n_;dog;no\n2;_;yes\n3;cat;no\n4;dog;_\n";
    let expected = read_table(&table.replace('_', ""), &lenient());
    for (value, written) in [("0", "0"), ("-999", "-999,0"), ("missing", "Missing")] {
        let options = lenient().with_gap_value(value);
        let found = read_table(&table.replace('_', written), &options);
        assert_alike(&found, &expected);
        assert_eq!(found.select(&[0]).gap_value(), Some(value));
    }
}

#[test]
fn a_word_for_gaps_does_not_make_a_header() {
    let options = lenient().with_gap_value("none");
    let found = read_table("none,none,1\n1,2,3\n4,5,none\n", &options);
    assert_alike(&found, &read_table("NA,NA,1\n1,2,3\n4,5,NA\n", &lenient()));
    let named = read_table("none,some\n1,none\n2,3\n", &options);
    assert_eq!(named.column_names().unwrap(), names(&["none", "some"]));
}

#[test]
fn labels_ids_and_weights_keep_it() {
    let roles = lenient().with_label_column("y").with_id_column("id");
    let options = roles.with_weight_column("w").with_gap_value("0");
    let dataset = read_table("id,x,y,w\n0,0,0,0\n1,5,1,2\n", &options);
    assert_eq!(dataset.gaps().unwrap().to_vec(), [1.0, 0.0]);
    assert_eq!(dataset.labels().unwrap().get(0), Some("0"));
    assert_eq!(dataset.ids().unwrap().get(0), Some("0"));
    assert_eq!(dataset.weights().unwrap(), [0.0, 2.0]);
}

#[test]
fn arrays_and_sparse_files_have_the_same_gaps() {
    let expected = read_table("a,b,c\n5,,7\n,2,7\n5,2,\n", &lenient());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.npy");
    for gap in [0.0, -999.0] {
        let options = lenient().with_gap_value(&gap.to_string());
        let values = [5.0, gap, 7.0, gap, 2.0, 7.0, 5.0, 2.0, gap];
        std::fs::write(&path, floats("3, 3", &values)).unwrap();
        for (limit, is_on_disk) in [(u64::MAX, false), (1, true)] {
            let options = options.clone().with_memory_limit(limit);
            let found = read(&path.as_path().into(), &options).unwrap();
            assert_eq!(found.matrix().block_rows().is_some(), is_on_disk);
            assert_alike(&found, &expected);
        }

        let entries = (values.iter().enumerate())
            .filter(|(_, value)| **value != 0.0)
            .map(|(index, value)| format!("{} {} {value}\n", index / 3 + 1, index % 3 + 1));
        let entries = Vec::from_iter(entries);
        let header = "%%MatrixMarket matrix coordinate real general";
        let market = format!("{header}\n3 3 {}\n{}", entries.len(), entries.concat());
        let found = read_bytes("input", market.as_bytes(), &options).unwrap();
        assert_alike(&found, &expected);
    }
}

#[test]
fn a_vast_sparse_matrix_of_gaps_is_refused() {
    let market = "%%MatrixMarket matrix coordinate real general\n30000 30000 1\n1 1 5\n";
    assert_refused(market, &lenient().with_gap_value("0"), "its zeros are gaps");
}

#[test]
fn filling_replaces_it() {
    let options = lenient().with_gap_value("0").with_text_kept();
    let dataset = read_table("a,b,y\n0,4,0\n3,0.0,1\n", &options.with_label_column("y"));
    assert_eq!(
        filled(&dataset, &[2.5, 5.0], "csv"),
        b"a,b,y\n2.5,4,0\n3,5,1\n"
    );
}
