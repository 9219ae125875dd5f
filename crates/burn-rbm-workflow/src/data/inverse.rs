//! From a model's units back to the values of a file.

use burn_rbm::{Coding, ModelFile, Units, VisibleLayer};

use super::Input;
use super::scaling::is_threshold;

/// Undoes the preprocessing and the one-hot coding of each column.
pub(crate) struct Inverse(Vec<Column>);

#[derive(Clone, Copy)]
enum Column {
    /// It gives the index of the likeliest level.
    Categorical,
    /// With its only value, if it had no other.
    Real(Option<f32>),
    /// The values that 0 and 1 stand for.
    Binary([f32; 2]),
    Ordinal(Units, Coding),
}

impl Column {
    fn new(units: Units, coding: Coding, ends: [f32; 2]) -> Self {
        match units {
            Units::Categorical => Self::Categorical,
            Units::Bernoulli => Self::Binary(ends),
            Units::Ordinal(_) => Self::Ordinal(units, coding),
            _ => Self::Real(coding.constant()),
        }
    }
}

impl Inverse {
    /// To a model's own columns. A binary one with no two values of its own stays from 0 to 1.
    pub(crate) fn of_model(file: &ModelFile) -> Self {
        let variables = file.model().input_layer().variables().enumerate();
        let column = |(index, (units, _)): (usize, _)| {
            let coding = file.coding(index);
            Column::new(units, coding, coding.values().unwrap_or([0.0, 1.0]))
        };
        Self(variables.map(column).collect())
    }

    /// A threshold has no inverse, so each side of it gets the mean of the column's values there.
    pub(crate) fn of(input: &Input) -> Self {
        let types = input.types();
        let columns = 0..types.kinds.len();
        let divisor = types.steps.iter().map(|step| step.divisor()).product();
        let ends = match types.steps.iter().any(is_threshold) {
            true => sides(input),
            false => columns
                .map(|column| [0.0, divisor].map(|end| types.coding(column).decode(end)))
                .collect(),
        };
        let columns = types.kinds.iter().zip(ends).enumerate();
        Self(
            columns
                .map(|(column, (&units, ends))| Column::new(units, types.coding(column), ends))
                .collect(),
        )
    }

    /// The value of each column, from one row of the `layer`'s units.
    pub(crate) fn row(&self, layer: &VisibleLayer, units: &[f32]) -> impl Iterator<Item = f32> {
        let columns = layer.variables().enumerate();
        columns.map(move |(column, (_, span))| self.value(column, &units[span]))
    }

    pub(crate) fn value(&self, column: usize, units: &[f32]) -> f32 {
        match self.0[column] {
            Column::Categorical => {
                let best = (0..units.len()).max_by(|&a, &b| units[a].total_cmp(&units[b]));
                best.unwrap_or_default() as f32
            }
            Column::Real(constant) => constant.unwrap_or(units[0]),
            Column::Binary([off, on]) => (1.0 - units[0]) * off + units[0] * on,
            Column::Ordinal(kind, coding) => coding.decode_as(kind, units[0]),
        }
    }
}

/// For each column, the mean of its values that become 0, and of those that become 1. If it has
/// none on a side, the whole data's least or greatest serves.
fn sides(input: &Input) -> Vec<[f32; 2]> {
    let matrix = input.dataset().matrix();
    let summary = matrix.summary();
    let mut row = vec![0.0; matrix.columns()];
    let mut tallies = vec![[[0.0f64; 2]; 2]; matrix.columns()];
    for index in 0..matrix.rows() {
        matrix.copy_row(index, &mut row);
        for (column, &value) in row.iter().enumerate() {
            let is_on = input.types().unit_value(column, value) > 0.0;
            let [sum, count] = &mut tallies[column][usize::from(is_on)];
            *sum += f64::from(value);
            *count += 1.0;
        }
    }
    let mean = |[sum, count]: [f64; 2], otherwise| match (sum / count) as f32 {
        mean if mean.is_nan() => otherwise,
        mean if summary.all_integers() => mean.round(),
        mean => mean,
    };
    let ends = |[off, on]: [_; 2]| [mean(off, summary.min()), mean(on, summary.max())];
    tallies.into_iter().map(ends).collect()
}
