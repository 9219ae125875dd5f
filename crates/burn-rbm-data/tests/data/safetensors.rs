use crate::support::parse;

/// A file of one 2 × 2 tensor, whose header is padded to `length` bytes.
fn file(dtype: &str, values: &[u8], length: usize) -> Vec<u8> {
    let end = values.len();
    let header = format!(r#"{{"w":{{"dtype":"{dtype}","shape":[2,2],"data_offsets":[0,{end}]}}}}"#);
    let header = format!("{header:length$}");
    [&(length as u64).to_le_bytes(), header.as_bytes(), values].concat()
}

#[test]
fn every_ordinary_dtype_gives_its_values() {
    let expected = [1.0, -2.0, 0.0, 3.0];
    let halves = |bits: [u16; 4]| bits.map(u16::to_le_bytes).concat();
    for (dtype, values) in [
        ("F32", expected.map(f32::to_le_bytes).concat()),
        (
            "F64",
            expected
                .map(|value| f64::from(value).to_le_bytes())
                .concat(),
        ),
        (
            "I64",
            expected.map(|value| (value as i64).to_le_bytes()).concat(),
        ),
        ("F16", halves([0x3c00, 0xc000, 0, 0x4200])),
        ("BF16", halves([0x3f80, 0xc000, 0, 0x4040])),
    ] {
        let found = parse(file(dtype, &values, 80)).unwrap();
        assert_eq!(found.matrix().columns(), 2);
        assert_eq!(found.matrix().to_vec(), expected, "{dtype}");
    }
}

#[test]
fn a_length_that_looks_like_a_pickle_is_still_a_length() {
    let found = parse(file("U8", &[1, 2, 3, 4], 0x0280)).unwrap();
    assert_eq!(found.matrix().to_vec(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_short_file_and_a_rare_dtype_are_named() {
    let refusal = |bytes: &[u8]| parse(bytes).unwrap_err().to_string();
    let whole = file("U8", &[1, 2, 3, 4], 80);
    for end in 9..whole.len() {
        assert!(refusal(&whole[..end]).contains("truncated"), "{end}");
    }
    assert!(refusal(&file("F8_E4M3", &[1, 2, 3, 4], 80)).contains("F8_E4M3 is not supported"));
}
