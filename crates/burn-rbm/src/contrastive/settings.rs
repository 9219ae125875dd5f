//! The settings of the gradient's estimate, which two configs have.

/// Declares a burn `Config` with its own fields and these, and gives it the method `estimator`.
macro_rules! with_estimator_settings {
    ($(#[$doc:meta])* pub struct $name:ident { $($own:tt)* }) => {
        $(#[$doc])*
        #[derive(burn::config::Config, Debug)]
        pub struct $name {
            $($own)*
            /// Where the chains of the negative phase start.
            #[config(default = "crate::Sampler::Cd")]
            sampler: $crate::Sampler,
            /// The `k` of CD-k.
            #[config(default = 1)]
            pub(crate) gibbs_steps: usize,
            /// The number of persistent chains, at each temperature. Without it there is one for
            /// each row of the first batch.
            chains: Option<usize>,
            /// The number of temperatures, for [`Sampler::Tempering`](crate::Sampler::Tempering).
            #[config(default = 10)]
            temperatures: usize,
            /// Whether to take each step as if every unit had its running mean subtracted (Montavon
            /// and Müller 2012). That helps the likelihood; the model stays an ordinary RBM.
            #[config(default = false)]
            pub(crate) centered: bool,
            /// Whether the Gaussian units' variance is trained.
            #[config(default = "crate::VarianceMode::Fixed")]
            pub(crate) variance: $crate::VarianceMode,
            /// What the chains take for a Gaussian unit.
            #[config(default = "crate::GaussianStep::Sample")]
            pub(crate) gaussian_step: $crate::GaussianStep,
            /// The share of the hidden units that each row does without, in both phases. The model's
            /// [keep rate](crate::Rbm::keep_rate) must be 1 less this, and a trainer sets it so.
            #[config(default = 0.0)]
            pub(crate) dropout: f64,
            /// The share of the weights that each batch does without. The model holds their means.
            #[config(default = 0.0)]
            pub(crate) dropconnect: f64,
            /// The seed of the chains and the masks, and of a trainer's shuffling.
            #[config(default = 0)]
            pub(crate) seed: u64,
        }

        impl $name {
            fn estimator(
                &self,
                direction: $crate::contrastive::Direction,
            ) -> $crate::Result<$crate::contrastive::Estimator> {
                let masker = $crate::contrastive::Masker::new(self.dropout, self.dropconnect, self.seed)?;
                let chains = $crate::contrastive::Chains {
                    sampler: self.sampler,
                    steps: self.gibbs_steps,
                    count: self.chains,
                    fewest: 1,
                    temperatures: self.temperatures,
                    gaussian_step: self.gaussian_step,
                };
                let chains = chains.checked(self.dropout, self.variance)?;
                let estimator = $crate::contrastive::Estimator::new(chains, masker, self.variance, direction, self.seed);
                Ok(if self.centered { estimator.centered() } else { estimator })
            }
        }
    };
}
pub(crate) use with_estimator_settings;
