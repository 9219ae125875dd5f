//! A session that is watched from its first epoch to its last.

use super::monitor::Monitor;
use super::soundness::Soundness;
use super::stepper::{AnyStepper, with_stepper};
use super::{Clock, Contrastive, Epoch, Identity, Length, Origin, Session, Training, TrainingData};
use crate::regularizer::penalty_values;
use crate::state::State;
use crate::{BaseRates, Batch, Groups, Rbm, Result, RowWeights};

pub(super) struct Run<'d> {
    session: Session,
    monitor: Monitor<'d>,
    groups: Option<Groups>,
    soundness: Option<Soundness>,
}

impl<'d> Run<'d> {
    pub(super) fn new(
        method: Contrastive,
        rbm: Rbm,
        data: TrainingData<'_>,
        base_rates: Option<BaseRates>,
        monitor: Monitor<'d>,
    ) -> Result<Self> {
        let groups = method.groups.clone();
        let rows = data.visible();
        let origin = Origin {
            weights: rows.weights().map(RowWeights::digest),
            ..Origin::new(method.config.seed, &rbm, rows, base_rates)
        };
        let length = Length::Steps(method.plan().steps(origin.rows));
        let session = Session::new(method, rbm, data, origin, length, Ok)?;
        let soundness = session.soundness(|| Ok(monitor.sample.clone()))?;
        Ok(Self {
            session,
            monitor,
            groups,
            soundness,
        })
    }

    pub(super) fn session(&self) -> &Session {
        &self.session
    }
}

impl Training for Run<'_> {
    type Model = Rbm;

    fn identity(&self) -> &Identity {
        &self.session.identity
    }

    fn clock(&mut self) -> &mut Clock {
        &mut self.session.clock
    }

    fn step(&mut self, batch: Batch) -> Result<()> {
        self.session.step(batch)
    }

    fn model(&self) -> Option<Rbm> {
        self.session.rbm()
    }

    fn is_sound(&self, rbm: &Rbm) -> bool {
        self.soundness.as_ref().is_none_or(|own| own.allows(rbm))
    }

    fn measure(&self, mut epoch: Epoch, rbm: &Rbm) -> Result<Epoch> {
        let monitor = &self.monitor;
        with_stepper!(&self.session.stepper, |stepper| {
            let averaged = stepper.averaged(rbm);
            let machine = averaged.as_ref().unwrap_or(&stepper.machine);
            (epoch.train, epoch.validation) =
                monitor.figures(machine, stepper.reservoir.as_ref())?;
            let sample = machine.load_rows(monitor.sample.clone());
            epoch.penalties = penalty_values(&stepper.estimator.regularizers, machine, &sample);
        });
        if let Some(groups) = &self.groups {
            epoch.evaluation = Some(rbm.evaluate(monitor.held_out())?);
            epoch.topography = Some(rbm.topography(monitor.held_out(), groups)?);
        }
        epoch.swap_rates = self.session.swap_rates();
        Ok(epoch)
    }

    fn save(&self, kept: &Rbm, state: &mut State) -> Result<()> {
        self.session.save(kept, state)
    }

    fn restore(&mut self, state: &State) -> Result<Rbm> {
        self.session.restore(state)
    }
}
