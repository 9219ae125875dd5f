//! Parquet. The files are made with the library's own writer, and compared with the same table as text.

use std::sync::Arc;

use burn_rbm_data::{
    Dataset, KnownColumn, ReadOptions, RowWriter, read_bytes, read_label_bytes, write_filled,
    write_labels,
};
use bytes::Bytes;
use parquet::basic::Compression;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type,
};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::TypePtr;
use proptest::prelude::*;

use crate::support::{
    assert_alike, assert_error, filled, lenient, names, options, read_table, seeded,
};

type Group<'a> = SerializedRowGroupWriter<'a, Vec<u8>>;

/// A file with these `fields`, whose group of rows is there twice.
fn file(fields: &str, pandas: Option<&str>, write: impl Fn(&mut Group)) -> Vec<u8> {
    let schema = parse_message_type(&format!("message table {{ {fields} }}")).unwrap();
    let notes = pandas.map(|notes| vec![KeyValue::new("pandas".into(), notes.to_owned())]);
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(notes);
    let mut file =
        SerializedFileWriter::new(Vec::new(), schema.into(), Arc::new(properties.build())).unwrap();
    for _ in 0..2 {
        let mut group = file.next_row_group().unwrap();
        write(&mut group);
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

fn column<T: DataType>(group: &mut Group, cells: &[Option<impl Into<T::T> + Clone>]) {
    let values = Vec::from_iter(cells.iter().flatten().cloned().map(Into::into));
    let levels = Vec::from_iter(cells.iter().map(|cell| i16::from(cell.is_some())));
    let mut column = group.next_column().unwrap().unwrap();
    let starts = vec![0; cells.len()];
    column
        .typed::<T>()
        .write_batch(&values, Some(&levels), Some(&starts))
        .unwrap();
    column.close().unwrap();
}

fn typed() -> Vec<u8> {
    let fields = "optional boolean tame; optional int32 legs (UINT_32); required float size;
        optional double mass; optional binary kind (STRING); optional int32 born (DATE);
        optional int64 fed (TIMESTAMP(MILLIS,true)); optional fixed_len_byte_array(2) price (DECIMAL(4,2));";
    file(fields, None, |group| {
        column::<BoolType>(group, &[Some(true), Some(false), None]);
        column::<Int32Type>(group, &[None, Some(4), Some(-1)]);
        column::<FloatType>(group, &[Some(0.1_f32), Some(f32::NAN), Some(3.0)]);
        column::<DoubleType>(group, &[Some(2.0), None, Some(-0.3)]);
        column::<ByteArrayType>(group, &[Some("owl"), None, Some("cat, wild")]);
        column::<Int32Type>(group, &[Some(19_782), Some(-1), None]);
        column::<Int64Type>(group, &[None, Some(90_500_i64), Some(0)]);
        column::<FixedLenByteArrayType>(group, &[Some(vec![0xff, 0xfb]), None, Some(vec![1, 0])]);
    })
}

const HEADER: &str = "tame,legs,size,mass,kind,born,fed,price\n";
const ROWS: &str = "True,,0.1,2,owl,2024-02-29,,-0.05
False,4,,,,1969-12-31,1970-01-01 00:01:30.5,
,4294967295,3,-0.3,\"cat, wild\",,1970-01-01,2.56\n";

#[track_caller]
fn read(bytes: &[u8], options: &ReadOptions) -> Dataset {
    read_bytes("input", bytes, options).unwrap()
}

/// Its fields and its rows, as the library's own reader gives them.
fn contents(bytes: Vec<u8>) -> (Vec<TypePtr>, Vec<String>) {
    let reader = SerializedFileReader::new(Bytes::from(bytes)).unwrap();
    let rows = reader
        .get_row_iter(None)
        .unwrap()
        .map(|row| row.unwrap().to_string());
    (
        reader
            .metadata()
            .file_metadata()
            .schema()
            .get_fields()
            .to_vec(),
        rows.collect(),
    )
}

#[test]
fn every_type_reads_as_its_text_does() {
    let text = [HEADER, ROWS, ROWS].concat();
    for options in [
        lenient(),
        lenient()
            .with_label_column("kind")
            .with_id_column("legs")
            .with_gap_value("2"),
    ] {
        let dataset = read(&typed(), &options);
        let expected = read_table(&text, &options);
        assert_alike(&dataset, &expected);
        assert_eq!(dataset.column_names(), expected.column_names());
        assert_eq!(
            (dataset.labels(), dataset.ids()),
            (expected.labels(), expected.ids())
        );
    }
    assert_error(
        read_bytes("input", &typed(), &options()),
        "row 1, column 2 (\"legs\"): the value is missing",
    );
    let weighted = lenient().with_weight_column("mass");
    assert_error(
        read_bytes("input", &typed(), &weighted),
        "row 2, column 4 (\"mass\"): the weight is missing",
    );
}

#[test]
fn only_nulls_are_gaps_and_strings_are_levels() {
    let bytes = file(
        "optional binary land (STRING); optional binary zip (STRING);",
        None,
        |group| {
            column::<ByteArrayType>(group, &[Some("NA"), Some("DE"), None]);
            column::<ByteArrayType>(group, &[Some("007"), None, Some("120")]);
        },
    );
    let dataset = read(&bytes, &lenient().with_text_kept());
    assert_eq!(dataset.levels(0).unwrap(), ["DE", "NA"]);
    assert_eq!(dataset.levels(1).unwrap(), ["7", "120"]);
    let text = filled(&dataset, &[0.0, 1.0, 1.0, 0.0], "csv");
    assert_eq!(
        text,
        b"land,zip\nNA,007\nDE,007\nNA,120\nNA,007\nDE,120\nDE,120\n"
    );
}

#[test]
fn the_index_of_pandas_gives_the_ids_and_its_categories_levels() {
    let notes = r#"{"index_columns": ["key"], "columns": [{"field_name": "grade", "pandas_type": "categorical"}]}"#;
    let bytes = file(
        "required int64 grade; required int64 y; required int64 key;",
        Some(notes),
        |group| {
            column::<Int64Type>(group, &[Some(5), Some(3)]);
            column::<Int64Type>(group, &[Some(0), Some(1)]);
            column::<Int64Type>(group, &[Some(1), Some(i64::MAX)]);
        },
    );
    let options = lenient().with_label_column("last");
    let dataset = read(&bytes, &options);
    assert_eq!(dataset.column_names().unwrap(), ["grade"]);
    assert_eq!(dataset.levels(0).unwrap(), ["3", "5"]);
    assert_eq!(dataset.ids().unwrap().get(1), Some("9223372036854775807"));
    assert!(dataset.labels().unwrap().iter().eq(["0", "1", "0", "1"]));
    assert_eq!(
        read_label_bytes("input", &bytes, &options).ok().as_ref(),
        dataset.labels()
    );
}

#[test]
fn a_nested_column_is_refused_unless_it_is_ignored() {
    let bytes = file("repeated int32 tags; optional double x;", None, |group| {
        column::<Int32Type>(group, &[Some(8), None]);
        column::<DoubleType>(group, &[None, Some(1.5)]);
    });
    assert_error(
        read_bytes("input", &bytes, &lenient()),
        "column 1 (\"tags\"): it is nested",
    );
    let dataset = read(
        &bytes,
        &lenient()
            .with_ignored_columns(names(&["tags"]))
            .with_text_kept(),
    );
    let (_, rows) = contents(filled(&dataset, &[2.5, 3.5], "parquet"));
    assert_eq!(rows[2..], ["{tags: [8], x: 3.5}", "{tags: [], x: 1.5}"]);
    let folder = tempfile::tempdir().unwrap();
    assert_error(
        write_filled(&folder.path().join("x.csv"), &dataset, &[2.5, 3.5]),
        "write .parquet",
    );
}

#[test]
fn filling_keeps_the_types() {
    let dataset = read(&typed(), &lenient().with_text_kept());
    let fills = [2.6, 0.0, 0.25, 1e-3, 1.0, 1.237, 1.0, 1.0].repeat(2);
    let bytes = filled(&dataset, &fills, "parquet");
    let rows = "True,3,0.1,2,owl,2024-02-29,1970-01-01,-0.05
False,4,0.25,0.001,owl,1969-12-31,1970-01-01 00:01:30.5,1.24
True,4294967295,3,-0.3,\"cat, wild\",2024-02-29,1970-01-01,2.56\n";
    let again = read(&bytes, &lenient().with_text_kept());
    assert_eq!(
        filled(&again, &[], "csv"),
        [HEADER, rows, rows].concat().as_bytes()
    );
    assert_eq!(contents(bytes).0, contents(typed()).0);
}

#[test]
fn a_column_whose_type_cannot_hold_its_fills_gets_another() {
    let bytes = file("optional int32 kind;", None, |group| {
        column::<Int32Type>(group, &[None::<i32>])
    });
    let known = vec![KnownColumn::new(
        Some("kind".into()),
        Some(names(&["cat", "owl"])),
    )];
    let dataset = read(
        &bytes,
        &lenient().with_known_columns(known).with_text_kept(),
    );
    let (_, rows) = contents(filled(&dataset, &[1.0, 0.0], "parquet"));
    assert_eq!(rows, [r#"{kind: "owl"}"#, r#"{kind: "cat"}"#]);
}

#[test]
fn text_is_filled_into_the_types_that_hold_it() {
    let options = lenient()
        .with_id_column("id")
        .with_label_column("y")
        .with_text_kept();
    let dataset = read_table("id;n;x;ok;y\n007;1;0,5;TRUE;a\n010;;2;FALSE;\n", &options);
    let (_, rows) = contents(filled(&dataset, &[4.0], "parquet"));
    assert_eq!(rows[0], r#"{id: "007", n: 1, x: 0.5, ok: true, y: "a"}"#);
    assert_eq!(rows[1], r#"{id: "010", n: 4, x: 2.0, ok: false, y: null}"#);
}

#[test]
fn results_have_their_ids_and_levels() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.parquet");
    let written = || contents(std::fs::read(&path).unwrap()).1;
    let source = read_table("key,x\n=a,1\nb,2\n", &lenient().with_id_column("key"));
    let levels = vec![None, Some(names(&["cat", "owl"])), Some(names(&["3", "5"]))];
    let writer = RowWriter::create(&path, 2, &names(&["x", "kind", "grade"]), source.ids());
    let mut writer = writer.unwrap().with_levels(levels).unwrap();
    writer.write(&[0.1, 1.0, 0.0]).unwrap();
    writer.write(&[2.5, 0.0, 1.0]).unwrap();
    writer.finish().unwrap();
    assert_eq!(
        written(),
        [
            r#"{key: "=a", x: 0.1, kind: "owl", grade: 3}"#,
            r#"{key: "b", x: 2.5, kind: "cat", grade: 5}"#
        ]
    );

    write_labels(&path, "y", &["1.1", "1.10"], source.ids()).unwrap();
    assert_eq!(
        written(),
        [r#"{key: "=a", y: "1.1"}"#, r#"{key: "b", y: "1.10"}"#]
    );
}

#[test]
fn a_small_file_cannot_claim_vast_columns() {
    let claiming = |rows: i64| {
        let fields = String::from_iter((0..10).map(|name| format!("optional int32 c{name};")));
        let bytes = file(&fields, None, |group| {
            (0..10).for_each(|_| column::<Int32Type>(group, &[Some(1)]))
        });
        let reader = SerializedFileReader::new(Bytes::from(bytes.clone())).unwrap();
        let group = reader
            .metadata()
            .row_group(0)
            .clone()
            .into_builder()
            .set_num_rows(rows);
        let metadata = reader
            .metadata()
            .clone()
            .into_builder()
            .set_row_groups(vec![group.build().unwrap()]);
        let mut bytes = bytes;
        parquet::file::metadata::ParquetMetaDataWriter::new(&mut bytes, &metadata.build())
            .finish()
            .unwrap();
        read_bytes("input", &bytes, &lenient())
    };
    assert_error(claiming(60_000_000), "the limit of 50000000 rows");
    assert_error(claiming(40_000_000), "the limit of 1024 MiB");
    assert_error(claiming(1000), "truncated or damaged");
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn damage_gives_one_line_or_some_data(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = typed();
        let cut = &bytes[..changes[0].0.index(bytes.len() - 5) + 5];
        assert_error(read_bytes("input", cut, &lenient()), "truncated or damaged");
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Err(error) = read_bytes("input", &bytes, &lenient()) {
            prop_assert!(!error.to_string().contains('\n'));
        }
    }
}
