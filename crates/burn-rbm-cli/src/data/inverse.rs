//! From a model's units back to the values of a file.

use burn_rbm::{Preprocessing, Units};

use super::Input;

/// Undoes the preprocessing and the one-hot coding of each column.
pub(crate) struct Inverse(Vec<Column>);

#[derive(Clone, Copy)]
enum Column {
    /// It gives the index of the likeliest level.
    Categorical,
    Real,
    /// The values that 0 and 1 stand for.
    Binary([f32; 2]),
}

impl Inverse {
    /// For columns of these kinds that were not preprocessed.
    pub(crate) fn plain(kinds: impl Iterator<Item = Units>) -> Self {
        let column = |units| match units {
            Units::Categorical => Column::Categorical,
            _ => Column::Real,
        };
        Self(kinds.map(column).collect())
    }

    /// A threshold has no inverse, so each side of it gets the mean of the column's values there.
    pub(crate) fn of(input: &Input) -> Self {
        let kinds = || input.layer().variables().map(|(units, _)| units);
        let preprocessed = |value: f32| {
            let mut values = [value];
            input
                .steps()
                .iter()
                .for_each(|step| step.apply(&mut values));
            values[0]
        };
        let thresholds = |step: &_| matches!(step, Preprocessing::Threshold { .. });
        let ends = match input.steps().iter().any(thresholds) {
            true => sides(input, preprocessed),
            false => vec![[0.0, divisor(input.steps())]; kinds().count()],
        };
        let mut inverse = Self::plain(kinds());
        for ((column, units), ends) in inverse.0.iter_mut().zip(kinds()).zip(ends) {
            if units == Units::Bernoulli {
                *column = Column::Binary(ends);
            }
        }
        inverse
    }

    pub(crate) fn value(&self, column: usize, units: &[f32]) -> f32 {
        match self.0[column] {
            Column::Categorical => {
                let best = (0..units.len()).max_by(|&a, &b| units[a].total_cmp(&units[b]));
                best.unwrap_or_default() as f32
            }
            Column::Real => units[0],
            Column::Binary([off, on]) => (1.0 - units[0]) * off + units[0] * on,
        }
    }
}

fn divisor(steps: &[Preprocessing]) -> f32 {
    let divisor = |step: &Preprocessing| match step {
        Preprocessing::ImageBytes => 255.0,
        Preprocessing::Divide { by } => *by,
        _ => 1.0,
    };
    steps.iter().map(divisor).product()
}

/// For each column, the mean of its values that become 0, and of those that become 1. If it has
/// none on a side, the whole data's least or greatest serves.
fn sides(input: &Input, preprocessed: impl Fn(f32) -> f32) -> Vec<[f32; 2]> {
    let matrix = input.dataset().matrix();
    let (summary, mut row) = (matrix.summary(), vec![0.0; matrix.columns()]);
    let mut tallies = vec![[[0.0f64; 2]; 2]; matrix.columns()];
    for index in 0..matrix.rows() {
        matrix.copy_row(index, &mut row);
        for (tally, &value) in tallies.iter_mut().zip(&row) {
            let [sum, count] = &mut tally[usize::from(preprocessed(value) > 0.0)];
            (*sum, *count) = (*sum + f64::from(value), *count + 1.0);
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
