//! Values that another library holds.

use std::sync::Arc;

use burn_rbm_data::{Buffer, Categorical, FrameColumn, Held, Order, ReadOptions, read_bytes};
use bytes::Bytes;

fn buffer<T: bytemuck::Pod>(values: &[T], dtype: &str) -> Buffer {
    Buffer::new(bytemuck::cast_slice(values).to_vec(), dtype).unwrap()
}

/// Floats whose owner can be watched.
struct Floats(Arc<Vec<f32>>);

impl AsRef<[u8]> for Floats {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

#[test]
fn floats_are_shared_unless_they_are_bits_or_have_gaps() {
    let options = ReadOptions::default().with_gaps();
    for (last, is_shared) in [(0.5, true), (1.0, false), (f32::NAN, false)] {
        let values = Arc::new(vec![0.0, 1.0, 1.0, 0.0, 1.0, last]);
        let bytes = Bytes::from_owner(Floats(Arc::clone(&values)));
        let array = Held::array(Buffer::new(bytes, "<f4").unwrap(), &[3, 2], Order::C);
        let matrix = array.read("X", &options).unwrap().into_matrix();
        let chosen = matrix.select(&[2, 0, 1]).select(&[2, 1]);
        drop((array, matrix));
        assert_eq!(chosen.to_vec(), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(
            (chosen.summary().max(), chosen.summary().nonzero()),
            (1.0, 2)
        );
        assert_eq!(Arc::strong_count(&values) > 1, is_shared, "{last}");
    }
}

#[test]
fn columns_are_turned_across_the_blocks_of_rows() {
    for rows in [1, 31, 32, 33, 100] {
        let value = |row: usize, column: usize| (7 * row + column) as f64 - 20.5;
        let stored = Vec::from_iter((0..3 * rows).map(|cell| value(cell % rows, cell / rows)));
        let array = Held::array(buffer(&stored, "<f8"), &[rows, 3], Order::Fortran);
        let read = array.read("X", &ReadOptions::default()).unwrap();
        let expected = (0..3 * rows).map(|cell| value(cell / 3, cell % 3) as f32);
        assert_eq!(read.matrix().to_vec(), Vec::from_iter(expected));
    }
}

#[test]
fn sparse_rows_add_up_repeats_and_refuse_stray_indices() {
    let read = |starts: &[i32], columns: &[i64]| {
        let values = buffer(&[1.0_f64, 2.0, 4.0], "<f8");
        let rows = Held::sparse(
            [2, 3],
            buffer(starts, "<i4"),
            buffer(columns, "<i8"),
            values,
        );
        rows.read("X", &ReadOptions::default())
    };
    let sum = read(&[0, 0, 3], &[2, 0, 2]).unwrap();
    assert_eq!(sum.matrix().to_vec(), [0.0, 0.0, 0.0, 2.0, 0.0, 5.0]);
    let faults: [(&[i32], &[i64]); 5] = [
        (&[0, 0, 3], &[3, 0, 2]),
        (&[0, 0, 3], &[-1, 0, 2]),
        (&[0, 0, 4], &[1, 0, 2]),
        (&[0, 3], &[1, 0, 2]),
        (&[], &[]),
    ];
    for (starts, columns) in faults {
        let message = read(starts, columns).unwrap_err().to_string();
        assert!(message.contains("indices do not fit"), "{message}");
    }
}

#[test]
fn a_frame_is_read_as_its_table_is() {
    let words = |words: [&str; 2], codes: [i8; 4]| {
        FrameColumn::words(words.map(String::from).into(), buffer(&codes, "|i1"))
    };
    let columns = vec![
        words(["red", "blue"], [0, 1, -1, 0]),
        FrameColumn::numbers(buffer(&[1.5, f64::NAN, 7.0, -2.0], "<f8")),
        words(["yes", "no"], [0, 1, 1, -1]),
        FrameColumn::numbers(buffer(&[1_u64 << 60, 5, (1 << 60) + 1, 5], "<u8")),
    ];
    let names = ["colour", "size", "smokes", "code"].map(String::from);
    let table = "colour,size,smokes,code\nred,1.5,yes,1152921504606846976\nblue,,no,5\n\
                 ,7,no,1152921504606846977\nred,-2,,5\n";
    let options = ReadOptions::default()
        .with_gaps()
        .with_categorical(Categorical::Inferred(vec!["code".into()]));
    let frame = Held::frame(Some(names.into()), columns.clone());
    let found = frame.read("X", &options).unwrap();
    let expected = read_bytes("X", table.as_bytes(), &options).unwrap();
    assert_eq!(found.matrix(), expected.matrix());
    assert_eq!(found.gaps(), expected.gaps());
    assert_eq!(found.levels(0), expected.levels(0));
    assert_eq!(found.levels(3).map(<[_]>::len), Some(3));

    let short = FrameColumn::numbers(buffer(&[1_u8], "|u1"));
    let uneven = Held::frame(None, [columns, vec![short]].concat());
    let message = uneven.read("X", &options).unwrap_err().to_string();
    assert!(message.contains("differ in length"), "{message}");
}

#[test]
fn a_buffer_must_hold_whole_numbers_of_a_known_type() {
    for (length, dtype) in [(8, "<U2"), (8, "|O"), (8, "<c8"), (8, "float"), (7, "<f4")] {
        assert!(Buffer::new(vec![0; length], dtype).is_err(), "{dtype}");
    }
}
