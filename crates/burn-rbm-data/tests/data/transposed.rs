//! Tables with an example a column. The oracle is the same table with an example a row.

use burn_rbm_data::{Dataset, Header, Orientation, ReadOptions, read_bytes};

use crate::support::{assert_alike, assert_refused, filled, lenient, names, read_table};

const BY_ROWS: &str = "id,CD4,CD8,ACTB\nc1,0,2.5,900\nc2,1,,800\nc3,3,0,750\nc4,0,1,1200\n";

fn transposing() -> ReadOptions {
    lenient().with_orientation(Orientation::ColumnPerExample)
}

fn ids(dataset: &Dataset) -> Vec<&str> {
    let ids = dataset.ids().unwrap();
    (0..).map_while(|row| ids.get(row)).collect()
}

#[test]
fn the_first_column_gives_the_names_and_the_first_row_the_ids() {
    let expected = read_table(BY_ROWS, &lenient().with_id_column("id"));
    for text in [
        "gene,c1,c2,c3,c4\nCD4,0,1,3,0\nCD8,2.5,,0,1\nACTB,900,800,750,1200\n",
        ",c1,c2,c3,c4\nCD4,0,1,3,0\nCD8,2.5,NA,0,1\n,,,,\nACTB,900,800,750,1200\n",
        "\"c1\" \"c2\" \"c3\" \"c4\"\n\"CD4\" 0 1 3 0\n\"CD8\" 2.5 NA 0 1\n\"ACTB\" 900 800 750 1200\n",
        "Counts\r\n\r\nGene;c1;c2;c3;c4\r\nCD4;0;1;3;0\r\nCD8;2,5;;0;1\r\nACTB;900;800;750;1200\r\n",
    ] {
        let dataset = read_table(text, &transposing());
        assert_alike(&dataset, &expected);
        assert_eq!(dataset.column_names(), expected.column_names());
        assert_eq!(ids(&dataset), ids(&expected));
        assert_eq!(dataset.ids().unwrap().name(), "id");
    }
}

#[test]
fn either_may_be_missing() {
    let bare = read_table("1,2.5\n7,4\n5,6\n", &transposing());
    assert_eq!(bare.matrix().to_vec(), [1.0, 7.0, 5.0, 2.5, 4.0, 6.0]);
    assert_eq!((bare.column_names(), bare.ids()), (None, None));

    let named = read_table("a,1,2.5\nb,7,4\nc,5,6\n", &transposing());
    assert_alike(&named, &bare);
    assert_eq!(named.column_names().unwrap(), names(&["a", "b", "c"]));

    let identified = read_table("x,y\n1,2.5\n7,4\n5,6\n", &transposing());
    assert_alike(&identified, &bare);
    assert_eq!(ids(&identified), ["x", "y"]);

    let options = transposing().with_header(Header::Present);
    let numbered = read_table("gene,11,12\na,1,2.5\nb,7,4\nc,5,6\n", &options);
    assert_alike(&numbered, &bare);
    assert_eq!(ids(&numbered), ["11", "12"]);
}

#[test]
fn a_first_row_of_words_that_recur_is_data() {
    let dataset = read_table("sex,m,f,f,m\nage,30,41,52,63\n", &transposing());
    let expected = read_table("sex,age\nm,30\nf,41\nf,52\nm,63\n", &lenient());
    assert_alike(&dataset, &expected);
}

#[test]
fn the_options_for_columns_name_rows() {
    let text =
        "x,c1,c2,c3,c4\ntype,T,B,T,B\nw,1,2,0,1\nnote,so,\"a, b\",,?\nsite,n,s,s,n\nCD4,0,1,3,0\n";
    let roles = transposing()
        .with_label_column("type")
        .with_weight_column("w");
    let dataset = read_table(text, &roles.with_ignored_columns(names(&["note"])));
    assert_alike(
        &dataset,
        &read_table("site,CD4\nn,0\ns,1\ns,3\nn,0\n", &lenient()),
    );
    assert!(dataset.labels().unwrap().iter().eq(["T", "B", "T", "B"]));
    assert_eq!(dataset.weights().unwrap(), [1.0, 2.0, 0.0, 1.0]);
    assert_eq!(ids(&dataset), ["c1", "c2", "c3", "c4"]);
}

#[test]
fn a_fault_is_located() {
    let text = "gene,c1,c2,c3\nCD4,0,1,3\nCD8,2,1O,0\n";
    let place = "once transposed: row 2, column 3 (\"CD8\"): \"1O\" is not a number";
    assert_refused(text, &transposing(), place);
    assert_refused(
        "gene,c1,c2\nCD4,0,1\nCD8,2\nCD9,2,3\n",
        &transposing(),
        "(line 3)",
    );
}

#[test]
fn filling_keeps_the_layout_of_the_file() {
    let text = "Counts\n\ngene;c1;c2;c3\nCD4;;1,5;_\ntype;;B;T\nlive;yes;;no\n";
    let options = transposing().with_label_column("type").with_gap_value("_");
    let dataset = read_table(text, &options.with_text_kept());
    // The fills go example after example.
    let fills = [0.5, 1.0, 7.0];
    let expected = "Counts\n\ngene;c1;c2;c3\nCD4;0,5;1,5;7\ntype;;B;T\nlive;yes;yes;no\n";
    assert_eq!(filled(&dataset, &fills, "csv"), expected.as_bytes());

    let options = transposing().with_label_column("type");
    let again = read_bytes("input", &filled(&dataset, &fills, "parquet"), &options).unwrap();
    assert_alike(&again, &read_table(expected, &options));
    assert_eq!(ids(&again), ["c1", "c2", "c3"]);
}
