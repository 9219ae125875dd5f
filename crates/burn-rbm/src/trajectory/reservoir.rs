//! Trajectory tempering in training.
//!
//! A recent model is frozen, with many samples of it. Before each step every chain is offered one of
//! those in place of its own state, and takes it by the two models' free energies. So chains change
//! clusters without crossing between them, and keep to the shares that the model gives the clusters.
//!
//! When too few offers are taken, the samples are annealed to the present model, which is frozen in its
//! turn and becomes a rung.

use std::iter::zip;

use super::jumps::{Jumps, SEEDS};
use super::pace::Pace;
use super::population::{deviation, places};
use super::{Climb, Population};
use crate::machine::{Ladder, Machine};
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::sampling::Ensemble;
use crate::state::{Exact, State, unfit};
use crate::team::Share;
use crate::tensors::{log_sum_exp, values};
use crate::{Generator, Rbm, Result, Team};

/// The samples hold at most so many values in their wider layer, unless that leaves too few of them.
const MOST_VALUES: usize = 1 << 23;
const FEWEST_SAMPLES: usize = 200;
const MOST_SAMPLES: usize = 2000;
const SAMPLES_A_WITNESS: usize = 4;

/// The model is frozen anew when fewer offers are taken, or after so many steps. Its samples then
/// follow through so many levels.
const LEAST_ACCEPTANCE: f64 = 0.35;
const OLDEST: u64 = 500;
const LEVELS: usize = 5;

/// After about so many steps, new witnesses climb the ladder, with so many Gibbs steps a rung.
const RENEWAL_PERIOD: u64 = 2500;
const RENEWAL_STEPS: usize = 50;

/// The chains may jump once in so many steps.
const JUMP_PERIOD: u64 = 10;

/// A step is measured on so many of them.
const WATCHED: usize = 100;

/// The share of its past that the running acceptance keeps in a step.
const MEMORY: f64 = 0.7;

pub(crate) struct Reservoir<P: Primitives> {
    pub(crate) ladder: Ladder,
    frozen: Option<Frozen<P>>,
    /// The running mean of the probability that an offer is taken.
    acceptance: f64,
    /// The steps since the model was frozen.
    age: u64,
    /// The steps from the witnesses' last renewal to then.
    witnessed: u64,
    pace: Pace,
    /// That of the last step.
    stride: f64,
    team: Team,
    generator: Generator,
}

struct Frozen<P: Primitives> {
    machine: Machine<P>,
    samples: Population<P::Matrix>,
    /// The samples' free energies.
    energies: Vec<f32>,
    /// Others, which are never offered. Training lowers the probability of those that are, and so they
    /// would give too low a `Z`.
    witnesses: Population<P::Matrix>,
}

impl<P: Primitives> Frozen<P> {
    fn new(machine: Machine<P>, [samples, witnesses]: [Population<P::Matrix>; 2]) -> Self {
        Self {
            energies: machine.free_energies(&samples.rows),
            machine,
            samples,
            witnesses,
        }
    }
}

impl<P: Primitives> Reservoir<P> {
    /// It goes on from any ladder that the first model has.
    pub(crate) fn new(first: &Rbm, machine: &Machine<P>, team: Team, seed: u64) -> Self {
        let mut ladder = first.ladder();
        if ladder.is_empty() {
            ladder.push(&machine.foot());
        }
        Self {
            ladder,
            frozen: None,
            acceptance: 1.0,
            age: 0,
            witnessed: 0,
            pace: Pace::new(),
            stride: 0.0,
            team,
            generator: Generator::stream(seed, Stream::Reservoir),
        }
    }

    /// What the next gradient is multiplied by.
    pub(crate) fn pace(&self) -> f32 {
        self.pace.factor() as f32
    }

    /// Lets a `step` change the `machine`, and notes by how much.
    pub(crate) fn watch(&mut self, machine: &mut Machine<P>, step: impl FnOnce(&mut Machine<P>)) {
        let Some(frozen) = &self.frozen else {
            return step(machine);
        };
        let rows = (frozen.samples).draw(&machine.ops, WATCHED, self.generator.noise());
        let before = machine.free_energies(&rows);
        step(machine);
        let changes = zip(before, machine.free_energies(&rows)).map(|(old, new)| new - old);
        self.stride = deviation(&Vec::from_iter(changes.map(f64::from)));
    }

    /// Makes the offers to the `chains`.
    pub(crate) fn exchange(
        &mut self,
        machine: &Machine<P>,
        chains: Ensemble<P::Matrix>,
        batch: &P::Matrix,
    ) -> Result<Ensemble<P::Matrix>> {
        let ops = &machine.ops;
        let share = chains.share(ops);
        let mut frozen = (self.frozen.take()).unwrap_or_else(|| self.first_frozen(machine));
        let (mut hidden, acceptance) = self.offer(&frozen, machine, chains.coldest(), &share);
        // Processors round differently, and the ranks of a team must decide alike.
        let of_ranks = self.team.all([acceptance, self.stride])?;
        let acceptance: f64 = of_ranks.iter().map(|[acceptance, _]| acceptance).sum();
        self.acceptance += (1.0 - MEMORY) * (acceptance - self.acceptance);
        self.pace.follow(of_ranks[0][1]);
        self.age += 1;

        if self.age.is_multiple_of(JUMP_PERIOD) {
            let samples = frozen.samples.draw(ops, SEEDS, self.generator.noise());
            let rows = Vec::from_iter(0..ops.dims(batch)[0].min(SEEDS / 4));
            let seeds = ops.stacked(&[&machine.visible.encode(samples), &ops.select(batch, &rows)]);
            let mut own = Generator::rooted(self.generator.noise());
            if let Some(jumps) = Jumps::around(machine, &seeds, &mut own) {
                hidden = jumps.apply(hidden, own.noise().starting_at(share.rows().start));
            }
        }
        if self.acceptance < LEAST_ACCEPTANCE || self.age >= OLDEST {
            let path = [&frozen.machine, machine];
            let [samples, witnesses] =
                [frozen.samples, frozen.witnesses].map(|own| self.advanced(own, path));
            let witnesses = self.renewed(witnesses?, machine);
            frozen = Frozen::new(machine.clone(), [samples?, witnesses]);
            self.ladder.push(machine);
            (self.acceptance, self.age) = (1.0, 0);
        }
        self.frozen = Some(frozen);
        Ok(chains.with_coldest(hidden))
    }

    /// That of a `machine` near the frozen one. `None` before the second step.
    pub(crate) fn log_z(&self, machine: &Machine<P>) -> Option<f64> {
        let frozen = self.frozen.as_ref()?;
        let Population { rows, log_weights } = &frozen.witnesses;
        let [before, now] = [&frozen.machine, machine].map(|machine| machine.free_energies(rows));
        let falls = zip(before, now).map(|(old, new)| old - new);
        let logs = Vec::from_iter(zip(log_weights, falls).map(|(log, fall)| log + f64::from(fall)));
        Some(log_sum_exp(&logs) - (logs.len() as f64).ln())
    }

    /// Old `witnesses` miss the mass that grows away from them, and their `ln Z` falls behind. Both it and
    /// that of new ones err on the low side, so the higher counts.
    fn renewed(
        &mut self,
        witnesses: Population<P::Matrix>,
        machine: &Machine<P>,
    ) -> Population<P::Matrix> {
        self.witnessed += self.age;
        if self.witnessed < RENEWAL_PERIOD {
            return witnesses;
        }
        self.witnessed = 0;
        let generator = &mut Generator::rooted(self.generator.clone().noise());
        let size = [
            witnesses.log_weights.len(),
            RENEWAL_STEPS * self.ladder.len(),
        ];
        let new =
            Climb::new(&self.ladder, machine, generator).samples(size, generator, &mut |_| {});
        if new.log_z() > witnesses.log_z() {
            new
        } else {
            witnesses
        }
    }

    fn first_frozen(&mut self, machine: &Machine<P>) -> Frozen<P> {
        let [visible, hidden] = machine.dims();
        let count = (MOST_VALUES / visible.max(hidden)).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        let climb = Climb::new(&self.ladder, machine, &mut self.generator);
        let steps = 100 * self.ladder.len();
        let draw = |count| climb.samples([count, steps], &mut self.generator, &mut |_| {});
        Frozen::new(
            machine.clone(),
            [count, count / SAMPLES_A_WITNESS].map(draw),
        )
    }

    /// The chains' new hidden states, and this rank's part of the mean probability that an offer was taken.
    fn offer(
        &mut self,
        frozen: &Frozen<P>,
        machine: &Machine<P>,
        hidden: &P::Matrix,
        share: &Share,
    ) -> (P::Matrix, f64) {
        let ops = &machine.ops;
        let spread = places(
            &frozen.samples.log_weights,
            share.total,
            self.generator.noise(),
        );
        let order = self.generator.permutation(share.total);
        let offered = Vec::from_iter(order[share.rows()].iter().map(|&place| spread[place]));
        let mut noise = || self.generator.noise().starting_at(share.rows().start);

        let own = machine.sample_visible(hidden, noise());
        let other = machine
            .visible
            .encode(ops.select(&frozen.samples.rows, &offered));
        let were_own = frozen
            .machine
            .free_energies(&machine.visible.decode(own.clone()));
        let [(own, are_own), (other, are_other)] = [own, other].map(|visible| {
            let projection = machine.up(&visible);
            let energies = values(machine.free_energy(&visible, &projection));
            (projection, energies)
        });
        let chances = Vec::from_iter((0..offered.len()).map(|chain| {
            let fall_of_own = were_own[chain] - are_own[chain];
            let fall_of_other = frozen.energies[offered[chain]] - are_other[chain];
            (fall_of_other - fall_of_own).clamp(f32::MIN, 0.0).exp()
        }));
        let uniforms = noise().one_a_row(chances.len());
        let taken =
            Vec::from_iter(zip(&chances, uniforms).map(|(&chance, uniform)| uniform < chance));
        let hidden = machine
            .hidden
            .draw(ops.choose_rows(&own, &other, &taken), noise());

        let sum: f64 = chances.into_iter().map(f64::from).sum();
        (hidden, sum * f64::from(share.of_mean(1.0)))
    }

    /// The `samples` of one model annealed to another. Each rank does its share of them.
    fn advanced(
        &mut self,
        samples: Population<P::Matrix>,
        path @ [_, machine]: [&Machine<P>; 2],
    ) -> Result<Population<P::Matrix>> {
        let ops = &machine.ops;
        let Population { rows, log_weights } = samples;
        let share = Share::new(&self.team, log_weights.len());
        let mut own = Population {
            rows: share.cut(ops, &rows),
            log_weights: log_weights[share.rows()].to_vec(),
        };
        self.generator.start_at(share.rows().start);
        own.cross(path, LEVELS, &mut self.generator, &mut || {});
        self.generator.start_at(0);
        own.log_weights.retain(|_| !share.is_idle());
        let mut samples = Population {
            rows: share.whole(ops, &own.rows)?,
            log_weights: self.team.all(own.log_weights)?.concat(),
        };
        samples.jump(machine, &mut self.generator);
        Ok(samples.evened(ops, self.generator.noise()))
    }
}

/// Its part of a checkpoint.
impl<P: Primitives> Reservoir<P> {
    pub(crate) fn save(&self, state: &mut State) {
        self.ladder.save("", &mut state.arrays);
        state.put("figures", [self.acceptance, self.stride].map(Exact));
        state.put_count("age", self.age);
        state.put_count("witnessed", self.witnessed);
        self.pace.save(state);
        state.put_generator("generator", &self.generator);
        if let Some(frozen) = &self.frozen {
            let ops = &frozen.machine.ops;
            state.put_part("frozen", |state| frozen.machine.save(state));
            state.put_part("samples", |state| frozen.samples.save(ops, state));
            state.put_part("witnesses", |state| frozen.witnesses.save(ops, state));
        }
    }

    /// `rbm` and its `machine` are of the run's units.
    pub(crate) fn restore(
        &mut self,
        rbm: &Rbm,
        machine: &Machine<P>,
        mut state: State,
    ) -> Result<()> {
        self.ladder = Ladder::take("", &mut state.arrays, rbm).ok_or_else(|| unfit("ladder"))?;
        [self.acceptance, self.stride] = state.get::<[Exact; 2]>("figures")?.map(|figure| figure.0);
        self.age = state.count("age")?;
        self.witnessed = state.count("witnessed")?;
        self.pace.restore(&state)?;
        state.restore_generator("generator", &mut self.generator)?;
        self.frozen = None;
        let part = state.part("frozen");
        if !part.is_empty() {
            let ops = &machine.ops;
            let restore = |name| Population::restored(ops, machine.dims()[0], &state.part(name));
            let populations = [restore("samples")?, restore("witnesses")?];
            let parameters = machine.saved(&part)?.map(|tensor| ops.load(tensor));
            self.frozen = Some(Frozen::new(
                machine.with_parameters(parameters),
                populations,
            ));
        }
        Ok(())
    }
}
