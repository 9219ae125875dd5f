//! New rows from a model.

use burn::Tensor;
use burn::config::Config;

use super::any::Body;
use super::{Machine, Model};
use crate::error::{require, require_some};
use crate::primitives::{Primitives, with_primitives};
use crate::random::Stream;
use crate::{Error, Generator};

/// The chains hold 1 GiB in their widest layer.
const MOST_VALUES: usize = 1 << 28;

/// Configures [`Model::sample`].
#[derive(Config, Debug)]
pub struct SamplingConfig {
    /// The number of rows. Each has a chain of its own.
    rows: usize,
    /// The Gibbs steps of each chain, which starts from the visible biases.
    #[config(default = 1000)]
    gibbs_steps: usize,
    /// Whether to give the inputs' means in place of a last draw. They make smoother pictures.
    #[config(default = false)]
    means: bool,
    /// The seed of the chains.
    #[config(default = 0)]
    seed: u64,
}

impl Model {
    /// Rows of inputs from an RBM or a stack. In a stack the chains run in the top RBM, and each
    /// layer below is then drawn from the one above.
    pub fn sample(&self, config: &SamplingConfig) -> crate::Result<Tensor<2>> {
        let Body::Rbms(layers) = self.body() else {
            return Err(Error::Mismatch(
                "a fine-tuned network has no distribution to draw from; take the stack it came from",
            ));
        };
        let (rows, inputs) = (config.rows, self.dims()[0]);
        require_some("the number of samples", rows)?;
        let fits = rows.saturating_mul(self.widest_row().max(inputs).max(64)) <= MOST_VALUES;
        require(
            fits,
            "the number of samples",
            "few enough to fit in memory",
            rows,
        )?;
        let samples = with_primitives!(&self.device().without_autodiff(), |ops| {
            let machines = layers.iter().map(|layer| layer.machine(ops.clone()));
            descend(&Vec::from_iter(machines), config)
        });
        Ok(samples.narrow(1, 0, inputs))
    }
}

fn descend<P: Primitives>(machines: &[Machine<P>], config: &SamplingConfig) -> Tensor<2> {
    let mut generator = Generator::stream(config.seed, Stream::Samples);
    let (top, ops) = (&machines[machines.len() - 1], &machines[0].ops);
    let start = top.sample_visible(&ops.zeros([config.rows, top.dims()[1]]), generator.noise());
    let visible = top.gibbs(start, config.gibbs_steps, &mut generator);
    let mut rows = top.sample_hidden(&visible, generator.noise());
    for (index, machine) in machines.iter().enumerate().rev() {
        let visible = match index == 0 && config.means {
            true => machine.visible_means(&rows),
            false => machine.sample_visible(&rows, generator.noise()),
        };
        rows = machine.layer.decode(ops, visible);
    }
    ops.unload(&rows)
}
