//! The temperatures of annealing, and how to space them.
//!
//! Chains fall behind in a narrow range of `β`, which differs from model to model. A stretch of the
//! ladder adds a variance of `ζ/n` to the estimate when it gets `n` steps, so the sum is least when
//! each stretch gets steps in proportion to `√ζ`. A short trial run measures that.

/// The schedule is made of this many stretches, with equally many, evenly spaced steps each.
pub(super) const STRETCHES: usize = 32;

/// This share of the steps stays evenly spaced, for what a trial run did not see.
const EVEN_SHARE: f64 = 0.15;

#[derive(Clone, Debug)]
pub(super) struct Temperatures {
    steps: usize,
    /// `β` at the ends of the stretches, from 0 to 1.
    knots: [f64; STRETCHES + 1],
}

impl Temperatures {
    pub(super) fn even(steps: usize) -> Self {
        Self {
            steps,
            knots: std::array::from_fn(|knot| knot as f64 / STRETCHES as f64),
        }
    }

    pub(super) fn with_steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    /// `β` after so many steps.
    pub(super) fn beta(&self, step: usize) -> f32 {
        let position = (step * STRETCHES) as f64 / self.steps as f64;
        let stretch = (position as usize).min(STRETCHES - 1);
        self.within(stretch, position - stretch as f64) as f32
    }

    /// The stretch that a step, from 1, belongs to.
    pub(super) fn stretch(&self, step: usize) -> usize {
        (step - 1) * STRETCHES / self.steps
    }

    /// The schedule that would have spread these `variances` of the stretches evenly.
    pub(super) fn respaced(&self, variances: [f64; STRETCHES]) -> Self {
        let total: f64 = variances.iter().map(|variance| variance.sqrt()).sum();
        if !total.is_normal() {
            return self.clone();
        }
        let (mut knots, mut next, mut below) = (self.knots, 1, 0.0);
        for (stretch, variance) in variances.into_iter().enumerate() {
            let width = self.knots[stretch + 1] - self.knots[stretch];
            let share = (1.0 - EVEN_SHARE) * variance.sqrt() / total + EVEN_SHARE * width;
            let wanted = |knot| knot as f64 / STRETCHES as f64;
            while next < STRETCHES && wanted(next) <= below + share {
                knots[next] = self.within(stretch, (wanted(next) - below) / share);
                next += 1;
            }
            below += share;
        }
        Self { knots, ..*self }
    }

    fn within(&self, stretch: usize, share: f64) -> f64 {
        self.knots[stretch] + share * (self.knots[stretch + 1] - self.knots[stretch])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_go_where_the_variance_is() {
        // The last stretch has as much deviation as the other 31 together.
        let mut variances = [1.0; STRETCHES];
        variances[STRETCHES - 1] = 31.0 * 31.0;
        let schedule = Temperatures::even(64)
            .respaced(variances)
            .with_steps(10_000);
        let betas: Vec<f32> = (0..=10_000).map(|step| schedule.beta(step)).collect();
        assert!(betas.is_sorted() && betas[0] == 0.0 && betas[10_000] == 1.0);
        let late = betas.iter().filter(|&&beta| beta > 31.0 / 32.0).count() as f64 / 1e4;
        let expected = (1.0 - EVEN_SHARE) / 2.0 + EVEN_SHARE / 32.0;
        assert!((late - expected).abs() < 1.0 / 32.0, "{late}");
    }
}
