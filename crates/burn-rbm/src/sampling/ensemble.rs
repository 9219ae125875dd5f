//! Gibbs chains at one temperature, or at several with swaps between them (Desjardins, Courville,
//! Bengio, Vincent and Delalleau 2010).

use std::iter::zip;

use burn::Tensor;

use super::rungs::Rungs;
use super::{Bridge, Clamp};
use crate::machine::Sweeper;
use crate::primitives::Primitives;
use crate::state::State;
use crate::team::Share;
use crate::tensors::values;
use crate::{Generator, Result, Team};

#[derive(Clone, Debug)]
pub(crate) struct Ensemble<M> {
    /// The chains' hidden states on each rung. The last are at the model's own temperature.
    hidden: Vec<M>,
    rungs: Rungs,
    steps: u64,
    /// Their place among the chains of a team.
    share: Option<Share>,
}

impl<M: Clone> Ensemble<M> {
    /// Every temperature starts from the same `hidden` states.
    pub(crate) fn new(hidden: M, temperatures: usize) -> Self {
        Self {
            hidden: vec![hidden; temperatures],
            rungs: Rungs::even(temperatures),
            steps: 0,
            share: None,
        }
    }

    /// The same chains, as this `share` of a team's.
    pub(crate) fn within(self, share: Share) -> Self {
        let share = Some(share);
        Self { share, ..self }
    }

    /// This rank's share of the chains.
    pub(crate) fn shared<P: Primitives<Matrix = M>>(self, ops: &P, team: &Team) -> Self {
        let share = Share::new(team, ops.dims(self.coldest())[0]);
        self.map(|hidden| share.cut(ops, &hidden)).within(share)
    }

    /// The inverse of [`shared`](Self::shared).
    pub(crate) fn whole<P: Primitives<Matrix = M>>(&self, ops: &P) -> Result<Self> {
        let share = self.share(ops);
        let hidden = self.hidden.iter().map(|own| share.whole(ops, own));
        Ok(Self {
            hidden: hidden.collect::<Result<_>>()?,
            share: None,
            ..self.clone()
        })
    }

    pub(crate) fn share<P: Primitives<Matrix = M>>(&self, ops: &P) -> Share {
        let all = || Share::new(&Team::default(), ops.dims(self.coldest())[0]);
        self.share.clone().unwrap_or_else(all)
    }

    /// With these `hidden` states at the model's own temperature.
    pub(crate) fn with_coldest(mut self, hidden: M) -> Self {
        self.hidden.pop();
        self.hidden.push(hidden);
        self
    }

    pub(crate) fn map<N>(self, change: impl FnMut(M) -> N) -> Ensemble<N> {
        Ensemble {
            hidden: self.hidden.into_iter().map(change).collect(),
            rungs: self.rungs,
            steps: self.steps,
            share: self.share,
        }
    }

    pub(crate) fn save<P: Primitives<Matrix = M>>(&self, ops: &P, state: &mut State) {
        for (rung, hidden) in self.hidden.iter().enumerate() {
            state.put_matrix(&format!("hidden.{rung}"), ops, hidden);
        }
        state.put_count("steps", self.steps);
        self.rungs.save(state);
    }

    /// Saved chains of so many hidden `units`.
    pub(crate) fn restored<P: Primitives<Matrix = M>>(
        ops: &P,
        units: usize,
        temperatures: usize,
        state: &State,
    ) -> Result<Self> {
        let first = state.tensor::<2>("hidden.0", ops.device());
        let dims = [first.map_or(0, |first| first.dims()[0]), units];
        let hidden =
            |rung| Ok(ops.load(state.shaped(&format!("hidden.{rung}"), dims, ops.device())?));
        Ok(Self {
            hidden: (0..temperatures).map(hidden).collect::<Result<_>>()?,
            rungs: Rungs::restored(temperatures, state)?,
            steps: state.count("steps")?,
            share: None,
        })
    }

    /// The hidden states at the model's own temperature.
    pub(crate) fn coldest(&self) -> &M {
        &self.hidden[self.hidden.len() - 1]
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    /// From the hottest pair of neighbours to the coldest.
    pub(crate) fn swap_rates(&self) -> Vec<f64> {
        self.rungs.rates()
    }

    /// Evens out the swap rates.
    pub(crate) fn respace(&mut self) {
        self.rungs.respace();
    }

    /// One for each rung, for its steps across this `bridge`.
    pub(crate) fn sweepers<'a, P: Primitives>(
        &self,
        bridge: &Bridge<'a, P>,
    ) -> Vec<Sweeper<'a, P>> {
        vec![bridge.sweeper(); self.hidden.len()]
    }

    /// A Gibbs step of every chain at `cooling` times its `β`, with swaps halfway. It gives the
    /// coldest visible states and their projection.
    pub(crate) fn step<P: Primitives<Matrix = M>>(
        &mut self,
        bridge: &Bridge<P>,
        sweepers: &mut [Sweeper<P>],
        cooling: f32,
        clamp: Option<&Clamp<M>>,
        generator: &mut Generator,
    ) -> [M; 2] {
        let machine = bridge.machine;
        let betas = Vec::from_iter(self.rungs.betas().iter().map(|beta| beta * cooling));
        let rungs = zip(zip(&self.hidden, sweepers), &betas);
        let mut states = Vec::from_iter(rungs.map(|((hidden, sweeper), &beta)| {
            let drawn = bridge.draw_visible(sweeper.down(hidden), beta, generator.noise());
            let visible = clamp.map_or(drawn.clone(), |clamp| clamp.apply(&machine.ops, &drawn));
            let projection = sweeper.up(&visible);
            [visible, projection]
        }));
        self.swap(bridge, &betas, &mut states, generator);
        for (hidden, ([_, projection], &beta)) in zip(&mut self.hidden, zip(&states, &betas)) {
            *hidden = bridge.draw_hidden(projection.clone(), beta, generator.noise());
        }
        self.steps += 1;
        states.swap_remove(betas.len() - 1)
    }

    /// A plain [`step`](Self::step), after which the swaps of all the ranks are counted.
    pub(crate) fn step_together<P: Primitives<Matrix = M>>(
        &mut self,
        bridge: &Bridge<P>,
        sweepers: &mut [Sweeper<P>],
        generator: &mut Generator,
    ) -> Result<[M; 2]> {
        let before = self.rungs.clone();
        let states = self.step(bridge, sweepers, 1.0, None, generator);
        if let Some(share) = self.share.as_ref().filter(|share| !share.team.is_alone()) {
            self.rungs.pool(before, share)?;
        }
        Ok(states)
    }

    /// Even and odd pairs take turns, so a state that is on its way keeps its direction.
    fn swap<P: Primitives<Matrix = M>>(
        &mut self,
        bridge: &Bridge<P>,
        betas: &[f32],
        states: &mut [[M; 2]],
        generator: &mut Generator,
    ) {
        let ops = &bridge.machine.ops;
        let pairs = betas.len() - 1;
        let turn = (self.steps as usize % 2..pairs).step_by(2);
        let log_ratios = Vec::from_iter(turn.clone().map(|pair| {
            let [hot, cold] = [&states[pair], &states[pair + 1]].map(|[visible, projection]| {
                bridge.rise(visible, projection, [betas[pair], betas[pair + 1]])
            });
            hot - cold
        }));
        if log_ratios.is_empty() {
            return;
        }
        let chains = ops.dims(self.coldest())[0];
        for (pair, log_ratios) in zip(turn, values(Tensor::cat(log_ratios, 0)).chunks(chains)) {
            let uniforms = generator.noise().one_a_row(chains);
            let swaps = Vec::from_iter(zip(log_ratios, uniforms).map(|(log_ratio, uniform)| {
                let probability = log_ratio.min(0.0).exp();
                self.rungs.note(pair, probability);
                uniform < probability
            }));
            let [hot_visible, hot] = &states[pair];
            let [visible, cold] = &states[pair + 1];
            let [hot, cold] =
                [[hot, cold], [cold, hot]].map(|[own, other]| ops.choose_rows(own, other, &swaps));
            // Nothing reads the visible states of the other rungs again.
            if pair + 1 == pairs {
                states[pairs][0] = ops.choose_rows(visible, hot_visible, &swaps);
            }
            (states[pair][1], states[pair + 1][1]) = (hot, cold);
        }
    }
}
