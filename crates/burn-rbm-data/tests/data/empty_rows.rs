//! Rows without a filled cell.

use burn_rbm_data::write_filled;

use crate::support::*;

#[test]
fn a_row_of_empty_cells_keeps_its_place() {
    for (text, rows, empty) in [
        ("a,b\n,\n1,0\n0,1\n1,1\n", 4, &[0][..]),
        ("a;b\r\n1;0\r\n;\r\n\r\n0;1\r\n;\r\n", 4, &[1, 3]),
        ("a\tb\n1\t0\n\t\n", 2, &[1]),
        (",\n1,0\n\"\",\"\"\n1,1\n", 4, &[0, 2]),
        ("Survey,\n,\na,b\n1,0\n,\n", 2, &[1]),
        ("a\n\n1\n\n\n2\n\"\"\n", 6, &[0, 2, 3, 5]),
        ("a\r\n1\r\n\r\n2\r\n", 3, &[1]),
        ("a\r1\r\r2", 3, &[1]),
    ] {
        let dataset = read_table(text, &lenient());
        assert_eq!(dataset.matrix().rows(), rows, "{text:?}");
        assert_eq!(dataset.empty_rows(), empty, "{text:?}");
        let gaps = dataset.gaps().unwrap().to_vec();
        for (row, gaps) in gaps.chunks(dataset.matrix().columns()).enumerate() {
            assert_eq!(gaps.iter().all(|&gap| gap == 1.0), empty.contains(&row));
        }
        assert!(
            notices(&dataset)
                .concat()
                .contains("of empty cells as gaps")
        );
        let filled = dataset.without_empty_rows();
        assert_eq!(filled.matrix().rows(), rows - empty.len());
        assert!(filled.gaps().is_none());
    }
}

#[test]
fn spacing_is_no_row() {
    for (text, notice) in [
        ("a,b\n\n1,0\n\n1,1\n\n", ""),
        ("a\r\r\n1\r\r\n2\r\r\n", ""),
        ("a\n1\n2\n\n\n", "skipped the empty lines at the end"),
        (
            ",a\n0,1\n,\n1,1\n",
            "skipped 1 row of empty cells, starting at line 3",
        ),
    ] {
        let dataset = read_table(text, &lenient());
        assert_eq!(dataset.matrix().rows(), 2, "{text:?}");
        assert!(dataset.gaps().is_none());
        assert!(notices(&dataset).concat().contains(notice), "{text:?}");
    }
}

#[test]
fn an_empty_row_is_filled() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    for (text, expected) in [
        ("a,b\n,\n1,0\n\n,", "a,b\n5,6\n1,0\n\n7,8"),
        (
            "a\r\n\r\n1\r\n\r\n\"\"\r\n \r\n2\r\n\r\n",
            "a\r\n5\r\n1\r\n6\r\n7\r\n8\r\n2\r\n\r\n",
        ),
    ] {
        let dataset = read_table(text, &lenient().with_text_kept());
        write_filled(&path, &dataset, &[5.0, 6.0, 7.0, 8.0]).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    }
}
