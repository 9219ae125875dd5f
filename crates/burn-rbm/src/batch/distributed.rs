//! Data that several processes train on together.

use std::num::NonZeroUsize;

use burn::Tensor;
use burn::tensor::Device;

use super::{Bits, Examples, RowWeights, require_order};
use crate::{Result, Team};

/// A data set that a [`Team`] trains one model on.
///
/// Every rank gives the same data, model and settings, and ends with the same model. The batch size
/// and the chains are those of the whole team, and a step equals that of one process within rounding.
/// Of data that is read [in blocks](Examples::block_rows), a rank reads only its share and a small sample.
///
/// ```
/// use std::{num::NonZeroUsize, thread};
/// use burn_rbm::{Backend, Distributed, RbmConfig, Team, TrainerConfig, burn::Tensor};
///
/// let train = |team: Team| {
///     let device = Backend::default().device()?;
///     let rows = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
///     let rbm = RbmConfig::new(4, 3).init(&device)?;
///     let trainer = TrainerConfig::new().with_epochs(500).init()?;
///     let trained = trainer.fit(rbm, &Distributed::new(&rows, &team)?)?;
///     Ok::<_, burn_rbm::Error>(trained.model().evaluate(&rows)?.squared_error)
/// };
/// let places = Team::of_threads(NonZeroUsize::new(2).unwrap());
/// let ranks = Vec::from_iter(places.into_iter().map(|team| thread::spawn(move || train(team))));
/// for rank in ranks {
///     assert!(rank.join().unwrap()? < 0.1);
/// }
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Distributed<'a> {
    data: &'a dyn Examples,
    team: &'a Team,
}

impl<'a> Distributed<'a> {
    /// The same rows. A [stream](Examples::stream) is refused, since its order is not the seed's.
    pub fn new(data: &'a dyn Examples, team: &'a Team) -> Result<Self> {
        require_order(data)?;
        Ok(Self { data, team })
    }
}

impl Examples for Distributed<'_> {
    fn dims(&self) -> [usize; 2] {
        self.data.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.data.batch(rows, device)
    }

    fn bits(&self, rows: &[usize]) -> Option<Result<Bits>> {
        self.data.bits(rows)
    }

    fn is_fixed(&self) -> bool {
        self.data.is_fixed()
    }

    fn has_gaps(&self) -> bool {
        self.data.has_gaps()
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.data.weights()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.data.block_rows()
    }

    fn team(&self) -> Team {
        self.team.clone()
    }
}
