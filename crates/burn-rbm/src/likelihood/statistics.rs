//! Averages of logarithms, and their errors.

use crate::tensors::log_sum_exp;

/// A value and its standard error.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    pub(crate) error: f64,
}

impl Estimate {
    pub(super) fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }
}

/// The mean of at least two values.
pub(crate) fn mean(values: &[f64]) -> Estimate {
    let count = values.len() as f64;
    let value = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|each| (each - value).powi(2)).sum();
    Estimate {
        value,
        error: (squares / (count - 1.0) / count).sqrt(),
    }
}

/// The log of the mean of at least two weights, given their logs.
///
/// The error is the jackknife's. The usual one, the weights' deviation over their mean, can never
/// exceed 1, however much one weight outweighs the rest.
pub(crate) fn log_mean_exp(logs: &[f64]) -> Estimate {
    let count = logs.len() as f64;
    let running =
        |sum: &mut f64, &log: &f64| Some(std::mem::replace(sum, log_sum_exp(&[*sum, log])));
    let before = logs.iter().scan(f64::MIN, running);
    let after: Vec<f64> = logs.iter().rev().scan(f64::MIN, running).collect();
    let without_each: Vec<f64> = (before.zip(after.into_iter().rev()))
        .map(|(before, after)| log_sum_exp(&[before, after]))
        .collect();
    Estimate {
        value: log_sum_exp(logs) - count.ln(),
        error: mean(&without_each).error * (count - 1.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensors::effective_sample_size;
    use crate::testing::assert_close;

    #[test]
    fn the_figures_equal_their_definitions_where_exp_would_overflow() {
        let logs = [1.0f64, 2.0, 5.0].map(|weight| 900.0 + weight.ln());
        let without_each = [3.5f64, 3.0, 1.5].map(f64::ln);
        let centre = without_each.iter().sum::<f64>() / 3.0;
        let squares: f64 = without_each.iter().map(|log| (log - centre).powi(2)).sum();
        let Estimate { value, error } = log_mean_exp(&logs);
        assert_close(
            &[value, error, effective_sample_size(&logs)],
            &[
                900.0 + (8.0f64 / 3.0).ln(),
                (squares * 2.0 / 3.0).sqrt(),
                64.0 / 30.0,
            ],
            1e-9,
        );
    }
}
