//! Bytes to text and back.

use burn_rbm_data::{
    Categorical, Encoding, Error, KnownColumn, ReadOptions, read_bytes, read_label_bytes,
    write_filled,
};

use crate::support::*;

fn encoded_as(name: &str) -> ReadOptions {
    options().with_encoding(name.parse().unwrap())
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// A word in each code page, with its bytes as Python gives them.
const WORDS: [(&str, &str, &[u8]); 4] = [
    ("latin-1", "café€", b"caf\xe9\x80"),
    ("cp1251", "Казань", b"\xca\xe0\xe7\xe0\xed\xfc"),
    ("GBK", "北京", b"\xb1\xb1\xbe\xa9"),
    ("cp932", "表", b"\x95\x5c"),
];

#[test]
fn a_byte_order_mark_settles_the_encoding() {
    let text = "\u{feff}é€,b\n1,2\n";
    for bytes in [
        gzip(text.as_bytes()),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ] {
        for options in [options(), encoded_as("gbk")] {
            let dataset = read_bytes("input", &bytes, &options).unwrap();
            assert_eq!(dataset.column_names().unwrap(), ["é€", "b"]);
            assert_eq!(dataset.matrix().to_vec(), [1.0, 2.0]);
        }
    }
    assert_error(parse(b"\xef\xbb\xbfa\n\xff\n"), "line 2 is not UTF-8");
}

#[test]
fn another_encoding_is_never_guessed() {
    for (name, word, bytes) in WORDS {
        let file = [b"label\r\nx\r\n", bytes, b"\r\n"].concat();
        let refusal = read_label_bytes("input", &file, &options());
        assert!(matches!(refusal, Err(Error::Encoding { .. })));
        assert_error(refusal, "input: line 3 is not UTF-8 text");
        let labels = read_label_bytes("input", &file, &encoded_as(name)).unwrap();
        assert_eq!(labels.get(1), Some(word));
    }
    for text in ["a,b\n1,2\n", "вес,рост\n1,2\n"] {
        let unmarked = utf16(text, u16::to_le_bytes);
        assert!(matches!(parse(&unmarked), Err(Error::Encoding { .. })));
        let dataset = read_bytes("input", &unmarked, &encoded_as("utf_16_le")).unwrap();
        assert_eq!(dataset.matrix().to_vec(), [1.0, 2.0]);
    }
    assert_error("klingon".parse::<Encoding>(), "not \"klingon\"");
}

#[test]
fn a_nul_byte_is_located() {
    assert_error(parse("a,b\n1,2\n3,\x004\n"), "line 3 holds a NUL byte");
}

fn filled(file: &[u8], options: ReadOptions) -> burn_rbm_data::Result<Vec<u8>> {
    let options = options.with_gaps().with_text_kept();
    let dataset = read_bytes("input", file, &options)?;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    write_filled(&path, &dataset, &[0.0])?;
    Ok(std::fs::read(path).unwrap())
}

#[test]
fn a_filled_table_keeps_its_encoding_and_its_mark() {
    let towns = Categorical::Columns(names(&["town"]));
    for (name, _, word) in WORDS {
        let file = |last| [b"x,town\n1,", word, b"\n2,", last, b"\n"].concat();
        let options = encoded_as(name).with_categorical(towns.clone());
        assert_eq!(filled(&file(b""), options).unwrap(), file(word));
    }
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for encode in encoders {
        let found = filled(&encode("\u{feff}é,b\n1,\n2,3\n"), options());
        assert_eq!(found.unwrap(), encode("\u{feff}é,b\n1,0\n2,3\n"));
    }
}

#[test]
fn a_level_that_the_encoding_lacks_is_not_garbled() {
    let town = KnownColumn::new(Some("town".into()), Some(names(&["Казань", "Oslo"])));
    let options = encoded_as("windows-1252").with_known_columns(vec![town]);
    assert_error(
        filled(b"town\nOslo\nNA\n", options),
        "cannot spell \"Казань\"",
    );
}

#[test]
fn lists_of_ratings_are_named() {
    assert_error(
        parse("1::1193::5::978300760\n1::661::3::978302109\n"),
        "MovieLens",
    );
    assert_eq!(parse(">50,<50\n1,0\n").unwrap().matrix().columns(), 2);
}
