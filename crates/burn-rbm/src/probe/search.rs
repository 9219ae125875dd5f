//! Fitting the model for each L2 weight, and choosing among them.

use burn::Tensor;
use burn::config::Config;
use burn::module::{Module, Param};
use burn::optim::{GradientsParams, LBFGSConfig, LineSearchFn};
use burn::tensor::Device;

use super::LinearProbe;
use super::objective::{Affine, Objective, Targets};
use crate::Labelled;
use crate::batch::Weighing;
use crate::error::{require, require_size, require_some, require_strength};
use crate::primitives::{Primitives, with_primitives};

/// The search ends when the validation loss has risen this many times in a row.
const RISES: usize = 2;

/// Configures a [`RidgeProbe`](super::RidgeProbe), or a [`LinearProbe`], which minimizes `Σ cross-entropy + l2·½‖W‖²` by L-BFGS.
/// `l2` is scikit-learn's `1 / C`. Rows count by their [weights](crate::RowWeights).
#[derive(Config, Debug)]
pub struct LinearProbeConfig {
    /// The L2 weights to try. They are tried from the strongest down, until the classifier
    /// overfits.
    #[config(
        default = "vec![100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4]"
    )]
    l2_weights: Vec<f64>,
    /// The most iterations for each of them.
    #[config(default = 300)]
    max_iterations: usize,
    /// A fit has converged when no component of the mean gradient is larger.
    #[config(default = 1e-4)]
    tolerance: f64,
}

impl LinearProbeConfig {
    /// Refuses the settings that [`fit`](Self::fit) would.
    pub fn check(&self) -> crate::Result<()> {
        require_some("the number of L2 weights", self.l2_weights.len())?;
        require(
            self.max_iterations.wrapping_sub(1) < 1 << 30,
            "the iterations",
            "from 1 to 2^30",
            self.max_iterations,
        )?;
        require(
            self.tolerance >= 0.0,
            "the tolerance",
            "at least 0",
            self.tolerance,
        )?;
        for &l2 in &self.l2_weights {
            require_strength("an L2 weight", l2)?;
        }
        Ok(())
    }

    /// Fits to `train`, with the L2 weight that gives the lowest error on `validation`.
    /// Both sets are held on `device` in `f32` meanwhile.
    pub fn fit(
        &self,
        train: Labelled<'_>,
        validation: Labelled<'_>,
        device: &Device,
    ) -> crate::Result<LinearProbe> {
        self.fit_with_progress(train, validation, device, |_| {})
    }

    /// [`fit`](Self::fit), which tells `progress` the share of the L2 weights that it has tried.
    pub fn fit_with_progress(
        &self,
        train: Labelled<'_>,
        validation: Labelled<'_>,
        device: &Device,
        mut progress: impl FnMut(f64),
    ) -> crate::Result<LinearProbe> {
        require_size(
            "columns",
            train.examples.dims()[1],
            validation.examples.dims()[1],
        )?;
        self.check()?;
        let present = Weighing::of(train.examples)?.present(train.classes);
        let mut classes = Vec::from_iter(present.map(|(&class, _)| class));
        classes.sort_unstable();
        classes.dedup();
        require(
            classes.len() <= MOST_CLASSES,
            "the number of classes",
            "at most 10,000",
            classes.len(),
        )?;

        let fit = with_primitives!(&device.clone().without_autodiff(), |ops| {
            let objective = |data: Labelled<'_>| {
                let targets = Targets::Classes {
                    rows: data.classes,
                    outputs: &classes,
                };
                Objective::new(ops.clone(), data.examples, targets)
            };
            self.search(&objective(train)?, &objective(validation)?, &mut progress)
        });
        Ok(LinearProbe {
            weight: fit.model.weight.transpose(),
            bias: fit.model.bias.transpose(),
            classes,
            l2: fit.l2,
            validation_error: fit.validation_error,
        })
    }

    pub(super) fn search<P: Primitives>(
        &self,
        train: &Objective<P>,
        validation: &Objective<P>,
        progress: &mut dyn FnMut(f64),
    ) -> Fit {
        let mut l2_weights = self.l2_weights.clone();
        l2_weights.sort_by(|a, b| b.total_cmp(a));
        let mut model = Centered::zeros(train.outputs, &train.mean);
        let mut best = (
            model.affine(&train.mean),
            l2_weights[0],
            (f64::INFINITY, f64::INFINITY),
        );
        let (mut last_loss, mut rises) = (f64::INFINITY, 0);
        for (tried, &l2) in l2_weights.iter().enumerate() {
            progress(tried as f64 / l2_weights.len() as f64);
            model = self.minimize(model, train, l2);
            let affine = model.affine(&train.mean);
            let (error, loss) = validation.error_and_loss(&affine);
            if (error, loss) < best.2 {
                best = (affine, l2, (error, loss));
            }
            rises = if loss > last_loss { rises + 1 } else { 0 };
            last_loss = loss;
            if rises == RISES {
                break;
            }
        }
        let (model, l2, (validation_error, _)) = best;
        Fit {
            model,
            l2,
            validation_error,
        }
    }

    fn minimize<P: Primitives>(&self, start: Centered, train: &Objective<P>, l2: f64) -> Centered {
        let decay = l2 / train.weight;
        let mut optimizer = LBFGSConfig::new()
            .with_max_iter(self.max_iterations)
            .with_max_eval(Some(2 * self.max_iterations + 25))
            .with_history_size(10)
            .with_tolerance_grad(self.tolerance)
            .with_line_search_fn(LineSearchFn::StrongWolfe)
            .init();
        let evaluate = |model: Centered| {
            let affine = model.affine(&train.mean);
            let (loss, Affine { weight, bias }) = train.loss_and_gradient(&affine);
            let penalty = 0.5 * decay * affine.weight.clone().square().sum().into_scalar::<f64>();
            let mut gradients = GradientsParams::new();
            gradients.register(
                model.weight.id,
                weight - bias.clone() * train.mean.clone() + affine.weight * decay,
            );
            gradients.register(model.bias.id, bias);
            (loss + penalty, gradients)
        };
        optimizer.step(1.0, start, evaluate).0
    }
}

/// The model that did best on the validation data.
pub(super) struct Fit {
    pub(super) model: Affine,
    pub(super) l2: f64,
    pub(super) validation_error: f64,
}

/// More than this is a column of measurements or of names, taken for labels by mistake.
const MOST_CLASSES: usize = 10_000;

/// The model as a function of rows minus their mean, which L-BFGS finds much easier.
#[derive(Module, Debug)]
struct Centered {
    weight: Param<Tensor<2>>,
    bias: Param<Tensor<2>>,
}

impl Centered {
    fn zeros(classes: usize, mean: &Tensor<2>) -> Self {
        // burn's optimizers take only modules on an autodiff device.
        let device = mean.device().autodiff();
        let zeros = |columns| {
            Param::from_tensor(Tensor::zeros([classes, columns], (&device, mean.dtype())))
        };
        Self {
            weight: zeros(mean.dims()[1]),
            bias: zeros(1),
        }
    }

    fn affine(&self, mean: &Tensor<2>) -> Affine {
        let weight = self.weight.val().without_autodiff();
        let bias = self.bias.val().without_autodiff() - (weight.clone() * mean.clone()).sum_dim(1);
        Affine { weight, bias }
    }
}
