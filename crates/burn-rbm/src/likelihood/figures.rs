//! What a measurement of the likelihood finds.

use serde::Serialize;

/// The two directions disagree when they are this many nats apart, whatever their errors.
const FAR: f64 = 1.0;
/// They also do when they are this many standard errors apart, unless that is a mere `NEAR` nats.
const FAR_IN_ERRORS: f64 = 4.0;
const NEAR: f64 = 0.5;

/// A model's log-likelihood on a data set. Likelihoods are means, in nats a row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Likelihood {
    /// `ln Z`: exact, or by forward annealing.
    pub log_z: f64,
    /// The mean of `−F(v) − ln Z`. For a row with gaps, `−F` is `ln Z` with its known values held.
    pub log_likelihood: f64,
    /// The log-likelihood of the same rows under the [`BaseRates`](crate::BaseRates).
    pub baseline: f64,
    /// How far to trust an estimate of `ln Z`. It is `None` if that is exact.
    pub annealing: Option<Annealing>,
    /// For data with gaps, how they were summed out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gaps: Option<GapFigures>,
}

/// The rows with gaps among those of a [`Likelihood`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GapFigures {
    /// Their number.
    pub rows: usize,
    /// Those whose gaps had too many states to sum over.
    pub annealed_rows: usize,
    /// The standard error that those add to the mean log-likelihood.
    pub standard_error: f64,
    /// About how far too low they leave it. The logarithm of an unbiased estimate falls short by half
    /// its variance.
    pub shortfall: f64,
}

/// The evidence on an estimated [`Likelihood`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Annealing {
    /// The steps of each chain, in the last and longest run.
    pub temperatures: usize,
    /// The model's [rungs](crate::Rbm::rungs) that the chains went by. With none they went by heat.
    pub rungs: usize,
    /// The chains in each direction.
    pub chains: usize,
    /// The standard error of `log_z`, and so of `log_likelihood`. It cannot tell of modes that no
    /// chain found; the reverse estimate can.
    pub standard_error: f64,
    /// How many of the forward chains count, from 1 to all of them.
    pub effective_sample_size: f64,
    /// The log-likelihood by annealing backwards from the data. It tends to be too low, as the
    /// forward one tends to be too high; but it bounds the likelihood of the annealing process, not
    /// of the model, so the two need not bracket the truth.
    pub reverse_log_likelihood: f64,
    /// Its standard error.
    pub reverse_standard_error: f64,
}

impl Likelihood {
    /// Whether nothing in it is an estimate.
    pub fn is_exact(&self) -> bool {
        self.annealing.is_none() && self.gaps.is_none_or(|gaps| gaps.annealed_rows == 0)
    }

    /// The lower of the forward and the reverse estimate, which is the safer one to choose a model by.
    pub fn lower_log_likelihood(&self) -> f64 {
        let reverse = self.annealing.iter().map(|run| run.reverse_log_likelihood);
        reverse.fold(self.log_likelihood, f64::min)
    }

    /// Unless `ln Z` is exact, the range from two standard errors below the lower estimate to two above
    /// the higher. If the [directions disagree](Self::directions_disagree), no more than this is known.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let run = self.annealing.as_ref()?;
        let [forward, reverse] = [
            (self.log_likelihood, run.standard_error),
            (run.reverse_log_likelihood, run.reverse_standard_error),
        ]
        .map(|(value, error)| [value - 2.0 * error, value + 2.0 * error]);
        Some([forward[0].min(reverse[0]), forward[1].max(reverse[1])])
    }

    /// Whether the forward and the reverse estimate are too far apart to trust either: by a nat,
    /// or by four standard errors and half a nat. More temperatures bring them together.
    pub fn directions_disagree(&self) -> bool {
        self.annealing.as_ref().is_some_and(|annealing| {
            let gap = (self.log_likelihood - annealing.reverse_log_likelihood).abs();
            let error = annealing
                .standard_error
                .hypot(annealing.reverse_standard_error);
            gap > (FAR_IN_ERRORS * error).clamp(NEAR, FAR)
        })
    }
}
