//! Applying a gradient.

use burn::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::module::ParamId;
use burn::optim::ModuleOptimizer;

use super::variance::VarianceLimits;
use crate::contrastive::into_params;
use crate::model::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives};
use crate::{Rbm, Result, State};

pub(super) enum Update<M> {
    /// SGD, in place and without forming the gradient.
    Sgd {
        momentum: f32,
        velocities: Parameters<Option<M>>,
        ids: Parameters<ParamId>,
    },
    /// One of burn's optimizers, which works on a module that the machine then follows.
    Burn {
        optimizer: ModuleOptimizer,
        module: Box<Rbm>,
    },
}

impl<M> Update<M> {
    pub(super) fn sgd<P: Primitives<Matrix = M>>(
        machine: &Machine<P>,
        rbm: &Rbm,
        momentum: f64,
    ) -> Self {
        let ops = &machine.ops;
        let velocities = (machine.parameters.as_ref())
            .map(|parameter| (momentum > 0.0).then(|| ops.zeros(ops.dims(parameter))));
        Self::Sgd {
            momentum: momentum as f32,
            velocities,
            ids: rbm.ids(),
        }
    }

    /// Keeps SGD's velocities. A run with another optimizer has no checkpoints.
    pub(super) fn save<P: Primitives<Matrix = M>>(&self, ops: &P, state: &mut State) {
        if let Self::Sgd { velocities, .. } = self {
            for (name, velocity) in velocities.as_ref().named().all() {
                velocity
                    .iter()
                    .for_each(|velocity| state.put_matrix(name, ops, velocity));
            }
        }
    }

    pub(super) fn restore<P: Primitives<Matrix = M>>(
        &mut self,
        ops: &P,
        state: &State,
    ) -> Result<()> {
        if let Self::Sgd { velocities, .. } = self {
            for (name, velocity) in velocities.as_mut().named().all() {
                if let Some(velocity) = velocity {
                    *velocity = state.matrix(name, ops, velocity)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn apply<P: Primitives<Matrix = M>>(
        &mut self,
        machine: &mut Machine<P>,
        gradients: Parameters<Gradient<M>>,
        rates: ModuleLearningRate,
        max_norm: Option<f32>,
        variance_limits: Option<&mut VarianceLimits>,
    ) {
        match self {
            Self::Sgd {
                momentum,
                velocities,
                ids,
            } => {
                let rates =
                    (ids.as_ref().named()).map(|(path, id)| rates.lr_from_param(*id, Some(path)));
                let steps = gradients.zip(rates).zip(velocities.as_mut());
                for (parameter, ((gradient, rate), velocity)) in
                    machine.parameters.as_mut().zip(steps).all()
                {
                    let momentum = velocity.as_mut().map(|velocity| (*momentum, velocity));
                    machine
                        .ops
                        .descend(parameter, &gradient, momentum, rate as f32);
                }
                if let Some(limit) = max_norm {
                    machine
                        .ops
                        .limit_norms(&mut machine.parameters.weight, limit);
                }
            }
            Self::Burn { optimizer, module } => {
                let gradients = into_params(&gradients, machine, module);
                **module = optimizer.step(rates, Rbm::clone(module), gradients);
                if let Some(limit) = max_norm {
                    **module = Rbm::clone(module).limited(limit);
                }
                *machine = module.machine(machine.ops.clone());
            }
        }
        if let Some(limits) = variance_limits {
            limits.restrain(machine);
            if let Self::Burn { module, .. } = self {
                **module = Rbm::clone(module).with_tensors(machine.tensors());
            }
        }
    }
}
