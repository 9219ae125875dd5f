//! A run as it is between two steps.

use std::collections::BTreeMap;

use crate::VisibleLayer;
use crate::state::State;

/// All that a [`Trainer`](crate::Trainer), a [`Session`](crate::Session) or a [`FineTuner`](crate::FineTuner) needs to go on: the
/// parameters, the momentum, the chains, the regularizers' state, the place in the schedule and in
/// the shuffled data, the history and the best model so far.
///
/// ```
/// use std::time::Duration;
/// use burn_rbm::{Backend, Checkpoint, RbmConfig, TrainerConfig, burn::Tensor};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("checkpoint.safetensors");
/// let device = Backend::default().device()?;
/// let data = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
/// let rbm = RbmConfig::new(4, 3).init(&device)?;
/// let trainer = |epochs| TrainerConfig::new().with_epochs(epochs).init();
///
/// let save = |checkpoint: Checkpoint| checkpoint.save(&path);
/// trainer(5)?.with_checkpoints(Duration::from_secs(60), save).fit(rbm.clone(), &data)?;
/// let resumed = trainer(8)?.resuming(Checkpoint::load(&path)?).fit(rbm.clone(), &data)?;
///
/// let unbroken = trainer(8)?.fit(rbm, &data)?;
/// assert_eq!(resumed.model().weight().into_data(), unbroken.model().weight().into_data());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub(crate) state: State,
    pub(crate) notes: BTreeMap<String, String>,
}

impl Checkpoint {
    pub(crate) fn new(state: State) -> Self {
        Self {
            state,
            notes: BTreeMap::new(),
        }
    }

    /// The steps that the run had taken.
    pub fn steps(&self) -> u64 {
        self.state.count("clock.steps").unwrap_or(0)
    }

    /// The visible units of the RBM that the run trains. A classifier's label comes last.
    pub fn visible_layer(&self) -> Option<VisibleLayer> {
        let identity: BTreeMap<String, String> = self.state.get("identity").ok()?;
        serde_json::from_str(identity.get("visible")?).ok()
    }

    /// Adds text of your own, such as what the data was.
    #[must_use]
    pub fn with_note(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.notes.insert(name.into(), text.into());
        self
    }

    /// The text of this name.
    pub fn note(&self, name: &str) -> Option<&str> {
        self.notes.get(name).map(String::as_str)
    }
}
