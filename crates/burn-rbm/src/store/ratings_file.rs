//! A model of ratings with all that is needed to use it.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use burn::Tensor;
use burn::tensor::Device;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::container::{self, Header, MOST_HEADER_BYTES, RATINGS_KEY};
use crate::error::{require, require_size};
use crate::ratings::RatingParameters as Parameters;
use crate::state::State;
use crate::tensors::tensor;
use crate::{Error, RatingBiases, Ratings, RatingsRbm, Result};

/// What the training data called its users and items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RatingNames {
    /// An ID for each user.
    pub users: Vec<String>,
    /// An ID for each item.
    pub items: Vec<String>,
    /// The header of the users' column and of the items', if there was one.
    pub columns: Option<[String; 2]>,
    /// The number or word that stood for no rating.
    pub gap_value: Option<String>,
}

impl RatingNames {
    /// Refuses more text than a file's header holds.
    pub fn check(&self) -> Result<()> {
        // The metadata is JSON within JSON.
        let stored = serde_json::to_string(self).and_then(|json| serde_json::to_string(&json));
        let megabytes = stored.map_or(0, |text| text.len()).div_ceil(1_000_000) as u64;
        let fits = megabytes * 1_000_000 < MOST_HEADER_BYTES;
        require(
            fits,
            "the IDs of the users and items",
            "under 100 MB in all",
            megabytes,
        )
    }
}

/// A [`RatingsRbm`], the features of its training users, a baseline, and the IDs, as one
/// safetensors file.
#[derive(Clone, Debug)]
pub struct RatingsFile {
    rbm: RatingsRbm,
    features: Tensor<2>,
    baseline: RatingBiases,
    names: RatingNames,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Metadata {
    version: u32,
    checksum: String,
    hidden: usize,
    names: RatingNames,
}

impl Header for Metadata {
    const KEY: &str = RATINGS_KEY;
    const VERSION: u32 = 1;

    fn checksum(&mut self) -> &mut String {
        &mut self.checksum
    }
}

impl RatingsFile {
    /// For an `rbm` that was trained on these `ratings`.
    pub fn new(rbm: RatingsRbm, ratings: &Ratings, names: RatingNames) -> Result<Self> {
        let [users, items] = ratings.dims();
        require_size("users' IDs", users, names.users.len())?;
        require_size("items' IDs", items, names.items.len())?;
        Ok(Self {
            features: rbm.features(ratings)?,
            baseline: RatingBiases::fit(ratings),
            rbm,
            names,
        })
    }

    /// The machine.
    pub fn rbm(&self) -> &RatingsRbm {
        &self.rbm
    }

    /// The [features](RatingsRbm::features) of the training users.
    pub fn features(&self) -> Tensor<2> {
        self.features.clone()
    }

    /// The biases of the training ratings.
    pub fn baseline(&self) -> &RatingBiases {
        &self.baseline
    }

    /// The IDs.
    pub fn names(&self) -> &RatingNames {
        &self.names
    }

    /// Writes it atomically: a failure leaves an earlier file at `path` as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (metadata, state) = self.stored();
        container::write(path.as_ref(), metadata, &state.arrays)
    }

    /// What [`save`](Self::save) writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (metadata, state) = self.stored();
        container::bytes(metadata, &state.arrays)
    }

    fn stored(&self) -> (Metadata, State) {
        let RatingBiases { mean, users, items } = &self.baseline;
        let mut state = State::default();
        self.rbm.parameters().save(&mut state);
        state.put_tensor("user_features", self.features());
        state.put_array("baseline.mean", &[1], &[*mean]);
        state.put_array("baseline.users", &[users.len()], users);
        state.put_array("baseline.items", &[items.len()], items);
        let metadata = Metadata {
            version: Metadata::VERSION,
            checksum: String::new(),
            hidden: self.rbm.dims()[1],
            names: self.names.clone(),
        };
        (metadata, state)
    }

    /// Reads one, and refuses a file that is damaged, of another kind or from a newer release.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        Self::decode(&container::read(path.as_ref())?, path.as_ref(), device)
    }

    /// Like [`load`](Self::load), for the contents of a file.
    pub fn from_bytes(bytes: &[u8], device: &Device) -> Result<Self> {
        Self::decode(bytes, container::IN_MEMORY.as_ref(), device)
    }

    fn decode(bytes: &[u8], path: &Path, device: &Device) -> Result<Self> {
        let unusable = |reason| Error::ModelFile {
            path: path.to_owned(),
            reason,
        };
        let (metadata, arrays) = container::decode(bytes).map_err(unusable)?;
        let state = State {
            arrays,
            ..State::default()
        };
        Self::restore(metadata, &state, device).map_err(|error| match error {
            Error::CheckpointEntry { name } => {
                unusable(format!("its tensor {name:?} is missing or does not fit"))
            }
            other => unusable(other.to_string()),
        })
    }

    fn restore(metadata: Metadata, state: &State, device: &Device) -> Result<Self> {
        let Metadata { hidden, names, .. } = metadata;
        let users = names.users.len();
        let items = names.items.len();
        let features = Parameters::array(state, "user_features", &[users, hidden])?;
        Ok(Self {
            rbm: RatingsRbm::new(Parameters::restore(state, items, hidden)?, device),
            features: tensor(features, [users, hidden], device),
            baseline: RatingBiases {
                mean: Parameters::array(state, "baseline.mean", &[1])?[0],
                users: Parameters::array(state, "baseline.users", &[users])?,
                items: Parameters::array(state, "baseline.items", &[items])?,
            },
            names,
        })
    }

    /// Whether the file at `path` says that it is one. Only its header is read.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        #[derive(Deserialize)]
        struct Start {
            #[serde(rename = "__metadata__")]
            entries: HashMap<String, IgnoredAny>,
        }
        let start = || {
            // A pipe could not be read a second time.
            let path = Some(path.as_ref()).filter(|path| path.is_file())?;
            let mut file = File::open(path).ok()?;
            let mut length = [0; 8];
            file.read_exact(&mut length).ok()?;
            let length = u64::from_le_bytes(length).min(MOST_HEADER_BYTES);
            let header = std::io::BufReader::new(file.take(length));
            serde_json::from_reader::<_, Start>(header).ok()
        };
        start().is_some_and(|start| start.entries.contains_key(RATINGS_KEY))
    }
}
