//! Starting a run on clustered data from its clusters.

use burn_rbm::{ClusterStartConfig, Model, Sampler};

use super::setup::Setup;
use crate::error::Result;
use crate::observer::{Note, Observer};
use crate::settings::{Resolved, Settings};

/// The run with a first model that has the data's clusters, and with the sampler that keeps them, if there
/// are any and the `given` settings allow it. Columns that are tied get that sampler alone.
/// Otherwise it comes back as it was.
pub(super) fn with_clusters(
    given: &Settings,
    resolved: Resolved,
    setup: Setup,
    observer: &dyn Observer,
) -> Result<(Resolved, Setup)> {
    let settings = &resolved.settings;
    let is_asked = settings.sampler() == Sampler::Trajectory;
    // A max-norm would cut the long weights that hold clusters apart, and spoil the fit.
    let is_free = settings.init.is_none() && settings.max_norm() == 0.0;
    let Model::Rbm(rbm) = setup.file.model() else {
        return Ok((resolved, setup));
    };
    if !is_free || !is_asked && !resolved.may_take_trajectory(given) {
        return Ok((resolved, setup));
    }
    let config = ClusterStartConfig::new()
        .with_variance(settings.variance())
        .with_seed(settings.seed());
    let train = &setup.data.train;
    let data = train.name().to_owned();
    let Some(start) = config.find(rbm, train)? else {
        if !is_asked && resolved.is_generative() && config.finds_ties(rbm, train)? {
            observer.note(Note::Ties { data });
            return Ok((resolved.with_trajectory(), setup));
        }
        return Ok((resolved, setup));
    };
    observer.note(Note::Clusters { data });
    let file = setup.file.with_model(start)?;
    Ok((resolved.with_trajectory(), Setup { file, ..setup }))
}
