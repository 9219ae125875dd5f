//! Each storage against a plain vector of floats.

use burn_rbm_data::Matrix;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

/// Values that are all bits, all bytes or any floats, and a width that they fill.
pub(crate) fn values_and_columns() -> impl Strategy<Value = (Vec<f32>, usize)> {
    (1..12usize, 1..40usize).prop_flat_map(|(rows, columns)| {
        let count = rows * columns;
        let float = any::<f32>().prop_filter("finite", |value| value.is_finite());
        let values = prop_oneof![
            vec(any::<bool>().prop_map(f32::from), count),
            vec(any::<u8>().prop_map(f32::from), count),
            vec(float, count),
        ];
        (values, Just(columns))
    })
}

/// The same, wide enough to be sparse, with rows that are full, nearly empty or empty.
fn mostly_zeros() -> impl Strategy<Value = (Vec<f32>, usize)> {
    let step = prop_oneof![1 => Just(1), 12 => 100..900usize];
    (values_and_columns(), vec(step, 1..20)).prop_map(|((pool, _), steps)| {
        let (columns, mut pool) = (300, pool.into_iter().cycle());
        let mut values = vec![0.0; steps.len() * columns];
        for (row, step) in values.chunks_mut(columns).zip(steps) {
            (row.iter_mut().skip(step / 2).step_by(step))
                .for_each(|value| *value = pool.next().unwrap());
        }
        (values, columns)
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn operations_match_plain_indexing((values, columns) in prop_oneof![values_and_columns(), mostly_zeros()]) {
        let matrix = Matrix::from_values(values.clone(), columns).unwrap();
        let rows: Vec<&[f32]> = values.chunks(columns).collect();
        prop_assert_eq!(&matrix.to_vec(), &values);

        let last = rows.len() - 1;
        let selected = [rows[last], rows[0], rows[last]].concat();
        prop_assert_eq!(&matrix.select(&[last, 0, last]).to_vec(), &selected);
        prop_assert_eq!(matrix.select(&[last, 0, last]), Matrix::from_values(selected, columns).unwrap());
        prop_assert_eq!(&matrix.transposed().transposed(), &matrix);

        let mut nonzeros = Vec::new();
        matrix.for_each_nonzero(last, |column, value| nonzeros.push((column, value)));
        let expected = rows[last].iter().copied().enumerate().filter(|&(_, value)| value != 0.0);
        prop_assert_eq!(nonzeros, Vec::from_iter(expected));

        let transposed = (0..columns).flat_map(|column| rows.iter().map(move |row| row[column]));
        prop_assert_eq!(matrix.transposed().to_vec(), Vec::from_iter(transposed));

        let summary = matrix.summary();
        let count = |test: fn(f32) -> bool| values.iter().filter(|&&v| test(v)).count() as u64;
        prop_assert_eq!(Some(summary.min()), values.iter().copied().reduce(f32::min));
        prop_assert_eq!(Some(summary.max()), values.iter().copied().reduce(f32::max));
        prop_assert_eq!(summary.all_integers(), count(|value| value.round() != value) == 0);
        prop_assert_eq!(summary.nonzero(), count(|value| value != 0.0));
        prop_assert_eq!(summary.above_one(), count(|value| value > 1.0));
    }
}

#[test]
fn storage_is_the_smallest_that_is_exact() {
    for (last, storage) in [
        ("1.0", "bits"),
        ("255", "bytes"),
        ("256", "floats"),
        ("-1", "floats"),
    ] {
        let matrix = parse(format!("1,0\n1,{last}\n")).unwrap().into_matrix();
        assert_eq!(format!("{matrix:?}"), format!("Matrix(2 × 2 {storage})"));
        assert_eq!(matrix.to_vec(), [1.0, 0.0, 1.0, last.parse().unwrap()]);
    }
}

#[test]
fn zeros_are_left_out_if_that_halves_the_size() {
    for (value, one_in, storage) in [
        (1.0, 8, "bits"),
        (1.0, 60, "bits"),
        (1.0, 100, "sparse bits"),
        (9.0, 5, "bytes"),
        (9.0, 12, "sparse bytes"),
        (0.5, 3, "floats"),
        (0.5, 5, "sparse floats"),
    ] {
        let values = (0..60_000).map(|index| value * f32::from(index % one_in == 0));
        let matrix = Matrix::from_values(values.collect(), 6000).unwrap();
        assert_eq!(
            format!("{matrix:?}"),
            format!("Matrix(10 × 6000 {storage})")
        );
    }
}

#[test]
fn sparse_ones_come_as_words() {
    let mut values = vec![0.0; 3 * 3000];
    for place in [0, 65, 6000 + 2999] {
        values[place] = 1.0;
    }
    let mut expected = vec![0u64; 3 * 47];
    (expected[46], expected[94], expected[95]) = (1 << 55, 1, 2);
    let matrix = Matrix::from_values(values.clone(), 3000).unwrap();
    assert_eq!(matrix.bit_words(&[2, 1, 0]), Some(expected));
    values[65] = 2.0;
    assert_eq!(
        Matrix::from_values(values, 3000).unwrap().bit_words(&[0]),
        None
    );
}

#[test]
fn a_selection_may_be_empty() {
    let empty = Matrix::from_values(vec![0.5, 2.0], 2).unwrap().select(&[]);
    assert_eq!((empty.summary().min(), empty.summary().max()), (0.0, 0.0));
    assert_eq!(empty.transposed().transposed(), empty);
}

#[test]
fn bad_values_are_refused() {
    assert_error(
        Matrix::from_values(vec![0.0; 3], 2),
        "3 values do not fill rows of 2",
    );
    assert_error(Matrix::from_values(vec![], 0), "rows of 0");
    assert_error(
        Matrix::from_values(vec![0.0, f32::NAN], 1),
        "row 2, column 1: NaN",
    );
}
