//! Telling that unbounded units have run off, which they do long before a parameter is absurd.

use burn::Tensor;

use crate::primitives::{Primitives, with_primitives};
use crate::tensors::{total, values};
use crate::{BaseRates, Generator, Rbm, Result, Units};

/// A model has blown up when it does this many times worse than independent columns.
const WORST_RATIO: f64 = 2.0;

/// Chains from the data look so far for states that the model prefers.
const GIBBS_STEPS: usize = 10;
/// More chains would cost a small data set more than its epoch does.
const MOST_CHAINS: usize = 32;

pub(super) struct Soundness {
    rows: Tensor<2>,
    /// Of the reconstruction [`error`], with Gaussian visible units.
    most_error: Option<f64>,
    /// Of the free energy's [`fall`], with any other unbounded units.
    most_fall: Option<f64>,
}

impl Soundness {
    /// Whether the model has units that can run off.
    pub(super) fn concerns(rbm: &Rbm) -> bool {
        !rbm.visible_layer().is_bounded() || !rbm.hidden_layer().is_bounded()
    }

    /// For training that starts from this model, on a sample of its data. Without `rates`, the
    /// independent columns are those of the sample.
    pub(super) fn new(rbm: &Rbm, rows: Tensor<2>, rates: Option<&BaseRates>) -> Result<Self> {
        let layer = rbm.visible_layer();
        // Standardized columns have a variance of 1 each.
        let of_means = layer.are(Units::Gaussian).filter(|&is| is).count() as f64;
        let most_error = error(rbm, &rows).map(|error| WORST_RATIO * error.max(of_means));
        let mut others = layer.types();
        others.retain(|&units| units != Units::Gaussian);
        others.push(rbm.hidden_units());
        let mut most_fall = None;
        let is_open = others.iter().any(|units| !units.variable().is_bounded());
        // Confined layers have no state to fall to.
        if is_open && !rbm.needs_confinement() {
            let rates = rates.cloned().map_or_else(|| rbm.base_rates(&rows), Ok)?;
            let baseline =
                with_primitives!(&rows.device(), |ops| rates.log_likelihood(ops, &rows))?;
            let usual = baseline.abs() + layer.width() as f64;
            most_fall = Some(WORST_RATIO * usual.max(fall(rbm, &rows)));
        }
        Ok(Self {
            rows,
            most_error,
            most_fall,
        })
    }

    pub(super) fn allows(&self, rbm: &Rbm) -> bool {
        let is_near = |most| error(rbm, &self.rows).is_none_or(|error| error <= most);
        let is_level = |most| fall(rbm, &self.rows) <= most;
        self.most_error.is_none_or(is_near) && self.most_fall.is_none_or(is_level)
    }
}

/// The squared error of the standardized Gaussian units, as a mean over the rows.
fn error(rbm: &Rbm, rows: &Tensor<2>) -> Option<f64> {
    rbm.standardization()?;
    let squares = with_primitives!(&rows.device(), |ops| {
        let machine = rbm.machine(ops.clone());
        let visible = machine.load_rows(rows.clone());
        let means = machine.reconstruction(&machine.hidden_means(&visible));
        let residuals = ops.add_scaled(means, &visible, -1.0);
        let residuals = machine.visible.scaling()?.standardized(&ops, &residuals);
        ops.row_dots(&residuals, &residuals)
    });
    Some(total(squares) / rows.dims()[0] as f64)
}

/// How far the free energy of some chain falls below the rows' mean. `Z` is at least that chain's
/// `exp(−F)`, so the rows' log-likelihood is no higher than the opposite of this.
fn fall(rbm: &Rbm, rows: &Tensor<2>) -> f64 {
    let rows = &rows.clone().narrow(0, 0, rows.dims()[0].min(MOST_CHAINS));
    let [of_rows, of_chains] = with_primitives!(&rows.device(), |ops| {
        let machine = rbm.machine(ops).mask_averaged();
        let visible = machine.load_rows(rows.clone());
        let chains = machine.gibbs(visible.clone(), GIBBS_STEPS, &mut Generator::new(0));
        [visible, chains].map(|states| machine.free_energy(&states, &machine.up(&states)))
    });
    let mean = total(of_rows) / rows.dims()[0] as f64;
    let falls = values(of_chains)
        .into_iter()
        .map(|own| mean - f64::from(own));
    let falls = falls.map(|fall| if fall.is_nan() { f64::INFINITY } else { fall });
    falls.fold(0.0, f64::max)
}
