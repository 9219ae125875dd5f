//! Applying a gradient to a machine.

use burn::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::module::{Module, ParamId};
use burn::optim::ModuleOptimizer;

use super::variance::VarianceLimits;
use super::{Plan, Sgd};
use crate::contrastive::{Gradients, Memory, densified};
use crate::machine::{Machine, Parameters, ZeroSum};
use crate::primitives::Primitives;
use crate::state::State;
use crate::{Gauge, Rbm, Result};

pub(super) struct Update<P: Primitives> {
    optimizer: Optimizer<P>,
    variance_limits: Option<VarianceLimits>,
    zero_sum: Option<ZeroSum<P::Matrix>>,
}

enum Optimizer<P: Primitives> {
    Sgd {
        sgd: Sgd<P>,
        ids: Parameters<ParamId>,
    },
    /// One of burn's, which works on a module that the machine then follows.
    Burn {
        optimizer: ModuleOptimizer,
        module: Box<Rbm>,
        max_norm: Option<f64>,
    },
}

impl<P: Primitives> Update<P> {
    pub(super) fn new(
        machine: &Machine<P>,
        rbm: &Rbm,
        plan: Plan,
        optimizer: Option<ModuleOptimizer>,
        variance_limits: Option<VarianceLimits>,
        gauge: Gauge,
    ) -> Self {
        let optimizer = match optimizer {
            Some(optimizer) => Optimizer::Burn {
                optimizer,
                // burn's optimizers take only modules on an autodiff device.
                module: Box::new(rbm.clone().train()),
                max_norm: plan.max_norm,
            },
            None => Optimizer::Sgd {
                sgd: Sgd::new(
                    &machine.ops,
                    plan,
                    machine.names().zip(machine.parameters()).all(),
                ),
                ids: rbm.ids(),
            },
        };
        Self {
            optimizer,
            variance_limits,
            zero_sum: match gauge {
                Gauge::Free => None,
                Gauge::ZeroSum => ZeroSum::of(machine),
            },
        }
    }

    /// It is the last of so many `steps`.
    pub(super) fn apply(
        &mut self,
        machine: &mut Machine<P>,
        gradients: Gradients<P>,
        rates: ModuleLearningRate,
        memory: &Memory<P::Matrix>,
        steps: u64,
    ) {
        let learns_visible_shape = gradients.visible_shape.is_some();
        match &mut self.optimizer {
            Optimizer::Sgd { sgd, ids } => {
                let keys = machine.names().zip(ids.as_ref());
                let moves = machine.parameters_mut().zip(gradients);
                for ((name, &id), (parameter, gradient)) in keys.zip(moves).all() {
                    sgd.descend(
                        name,
                        parameter,
                        &gradient,
                        rates.lr_from_param(id, Some(name)),
                    );
                }
                sgd.constrain(&mut machine.weight);
            }
            Optimizer::Burn {
                optimizer,
                module,
                max_norm,
            } => {
                let gradients = module.register(densified(&gradients, machine));
                **module = optimizer.step(rates, Rbm::clone(module), gradients);
                if let Some(limit) = *max_norm {
                    **module = Rbm::clone(module).limited(limit as f32);
                }
                *machine = module.machine(machine.ops.clone());
            }
        }
        if let Some(zero_sum) = &self.zero_sum {
            memory.keep_zero_sums(machine, zero_sum);
        }
        if let Some(limits) = &mut self.variance_limits {
            limits.restrain(machine);
        }
        if learns_visible_shape {
            machine.visible.refresh_laws();
        }
        machine.hidden.refresh_laws();
        let is_confined =
            steps.is_multiple_of(confinement_period(machine.dims())) && memory.confine(machine);
        if (is_confined || self.zero_sum.is_some() || self.variance_limits.is_some())
            && let Optimizer::Burn { module, .. } = &mut self.optimizer
        {
            **module = Rbm::clone(module).with_tensors(machine.tensors());
        }
    }

    pub(super) fn has_optimizer(&self) -> bool {
        matches!(self.optimizer, Optimizer::Burn { .. })
    }

    /// A session with one of burn's optimizers has no checkpoints.
    pub(super) fn save(&self, state: &mut State) {
        if let Optimizer::Sgd { sgd, .. } = &self.optimizer {
            sgd.save(state);
        }
        if let Some(limits) = &self.variance_limits {
            limits.save(state);
        }
    }

    /// The `machine` has been restored.
    pub(super) fn restore(&mut self, machine: &Machine<P>, state: &State) -> Result<()> {
        if let Optimizer::Sgd { sgd, .. } = &mut self.optimizer {
            sgd.restore(state)?;
        }
        if let Some(limits) = &mut self.variance_limits {
            limits.restore(machine, state)?;
        }
        Ok(())
    }
}

/// Confining two unbounded layers costs the cube of the narrower one's width, and so is rarer for wide
/// ones. In the steps between, the weights do not get far enough for a short chain to run off.
fn confinement_period([visible, hidden]: [usize; 2]) -> u64 {
    (visible.min(hidden) as u64 / 4).clamp(1, 100)
}
