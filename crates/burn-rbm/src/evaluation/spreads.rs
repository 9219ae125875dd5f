//! How much the rows vary in each layer of a model.

use crate::batch::sample;
use crate::layer::WholeSpread;
use crate::tensors::{tensor, values};
use crate::{ConvRbm, Examples, Model, Result, Spread};

/// Units whose deviation over the rows is below this, in the mean square, tell them apart too faintly
/// for a layer above to learn from.
const FAINT: f64 = 0.05;

/// Filters that span fewer directions are copies of one. A network that starts from them stays far
/// behind one that starts at random.
const FEWEST_DIRECTIONS: f64 = 1.8;

/// Fewer filters than these, or weights in each, cannot be expected to span more.
const FEW: usize = 4;

impl Model {
    /// The [`Spread`] of the inputs as the model sees them: standardized, where they are Gaussian.
    /// So are ordinal and count ones, since their steps are scaled to match.
    pub fn input_spread(&self, data: &dyn Examples) -> Result<Spread> {
        self.check(data)?;
        let device = self.device().without_autodiff();
        let mut rows = sample(data, 1, 0, &device)?;
        let whole = match self.input_layer().has_whole_numbers() {
            true => WholeSpread::of(self.input_layer(), &self.base_rates(&rows)?),
            false => None,
        };
        let width = data.dims()[1];
        if let Some(scaling) = self.standardization() {
            // A classifier's label comes after its inputs.
            let [means, deviations] = [scaling.means(), scaling.deviations()]
                .map(|row| tensor(values(row.narrow(0, 0, width)), [1, width], &device));
            rows = (rows - means) / deviations;
        }
        if let Some(spread) = whole {
            let [means, variances] =
                [spread.means, spread.variances].map(|row| tensor(row, [1, width], &device));
            rows = (rows - means) / variances.sqrt();
        }
        Spread::of(&rows, &device)
    }

    /// The [`Spread`] of each hidden layer's outputs, from the lowest up.
    pub fn spreads(&self, data: &dyn Examples) -> Result<Vec<Spread>> {
        let widths = self.widths();
        let device = self.device().without_autodiff();
        let rows = sample(data, widths.iter().copied().fold(1, usize::max), 0, &device)?;
        let spread = |depth| Spread::of(&self.truncated(depth)?.features(&rows)?, &device);
        (1..=widths.len()).map(spread).collect()
    }

    /// The number of hidden layers below the first whose outputs hardly vary over `data`: their
    /// root mean variance is below 0.05. Such a layer has learned nothing, and neither has a
    /// convolutional one whose filters are all alike.
    pub fn live_depth(&self, data: &dyn Examples) -> Result<usize> {
        let layers = self.spreads(data)?.into_iter().zip(self.widths());
        let varying = layers
            .take_while(|(spread, width)| spread.variance >= FAINT * FAINT * *width as f64)
            .count();
        let alike = match self {
            Self::ConvStack(stack) => stack.convolutions().iter().position(has_one_filter),
            _ => None,
        };
        Ok(alike.map_or(varying, |index| index.min(varying)))
    }
}

fn has_one_filter(rbm: &ConvRbm) -> bool {
    rbm.filters().min(rbm.window().patch()) >= FEW && rbm.directions() < FEWEST_DIRECTIONS
}
