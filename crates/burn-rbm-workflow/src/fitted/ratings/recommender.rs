//! Predicting, recommending and measuring.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use burn_rbm::{Backend, Pair, Ratings, RatingsFile, rating_error};
use burn_rbm_data::Listing;

use super::{PredictedRatings, RatingErrors, Recommendations, Unknowns, UserFeatures};
use crate::data::{Data, RatingRows, Selection, TableSettings};
use crate::error::Result;
use crate::fitted::{EvaluationSettings, model_path};
use crate::observer::{Note, Observer, RatingsNote, RatingsWarning, Silent, Warning};
use crate::settings::refuse_for_ratings;

/// A model of ratings that takes lists with the IDs of its training data. It is to
/// [`train_ratings`](crate::train_ratings) what [`Fitted`](crate::Fitted) is to [`train`](crate::train).
#[derive(Clone, derive_more::Debug)]
pub struct Recommender {
    file: Arc<RatingsFile>,
    table: TableSettings,
    #[debug(skip)]
    observer: Arc<dyn Observer>,
}

/// The model's rating for each row of a list, and the baseline's.
struct Forecast {
    ratings: Vec<f32>,
    baseline: Vec<f32>,
    unknowns: Unknowns,
}

impl Recommender {
    /// Whether a model file, or that in the folder of a run, is a model of ratings.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        RatingsFile::is_at(model_path(path.as_ref()))
    }

    /// Reads a model file, or that in the folder of a run.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_on(path, Backend::default())
    }

    /// The same, on another `backend` than the default one.
    pub fn load_on(path: impl AsRef<Path>, backend: Backend) -> Result<Self> {
        let file = RatingsFile::load(model_path(path.as_ref()), &backend.device()?)?;
        Ok(Self::new(file))
    }

    /// A model that is in memory already.
    pub fn new(file: RatingsFile) -> Self {
        Self::observed(file, Arc::new(Silent))
    }

    pub(crate) fn observed(file: RatingsFile, observer: Arc<dyn Observer>) -> Self {
        Self {
            file: Arc::new(file),
            table: TableSettings::default(),
            observer,
        }
    }

    /// Writes the model file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(self.file.save(path)?)
    }

    /// Tells this `observer` of its work.
    pub fn with_observer(self, observer: impl Observer + 'static) -> Self {
        Self {
            observer: Arc::new(observer),
            ..self
        }
    }

    /// Says how lists are laid out. Only the header, the encoding, the gap value and the ignored columns apply.
    pub fn with_table(self, table: TableSettings) -> Result<Self> {
        refuse_for_ratings(&table)?;
        Ok(Self { table, ..self })
    }

    /// The parameters and the IDs.
    pub fn file(&self) -> &RatingsFile {
        &self.file
    }

    /// A rating for each row of a list of users and items.
    ///
    /// A user who has `given` ratings is judged by those alone, and need not have been in training.
    /// Any other is judged by their training ratings, or else taken for an average user.
    pub fn predict(
        &self,
        pairs: impl Into<Selection>,
        given: Option<Data>,
    ) -> Result<PredictedRatings> {
        let rows = self.read(&pairs.into(), Listing::Pairs)?;
        let forecast = self.forecast(&rows, given)?;
        Ok(PredictedRatings {
            pairs: rows.list,
            ratings: forecast.ratings,
            unknowns: forecast.unknowns,
        })
    }

    /// The error of [predicting](Self::predict) these `ratings`, beside that of a baseline.
    pub fn evaluate(
        &self,
        ratings: impl Into<Selection>,
        given: Option<Data>,
    ) -> Result<RatingErrors> {
        self.errors(&self.read(&ratings.into(), Listing::Ratings)?, given)
    }

    /// For each user in `ratings`, the `top` items that they have not rated there, best first.
    pub fn recommend(&self, ratings: impl Into<Selection>, top: usize) -> Result<Recommendations> {
        let rows = self.read(&ratings.into(), Listing::Ratings)?;
        let lists = self.file.rbm().recommend(&self.ratings(&rows)?, top)?;
        let pairs = rows.pairs(&[], &self.file.names().items);
        Ok(Recommendations {
            file: Arc::clone(&self.file),
            users: rows.list.users().to_vec(),
            lists,
            unused_ratings: Unknowns::of(&pairs).unknown_items,
        })
    }

    /// The features of each user in `ratings`: the means of the hidden units.
    pub fn transform(&self, ratings: impl Into<Selection>) -> Result<UserFeatures> {
        let rows = self.read(&ratings.into(), Listing::Ratings)?;
        let features = self.file.rbm().features(&self.ratings(&rows)?)?;
        Ok(UserFeatures {
            users: rows.list.users().to_vec(),
            values: features.try_into_vec_as()?,
        })
    }

    pub(crate) fn errors(&self, rows: &RatingRows, given: Option<Data>) -> Result<RatingErrors> {
        let forecast = self.forecast(rows, given)?;
        let actual = rows.list.ratings();
        let error =
            |predicted: Vec<f32>| rating_error(predicted.into_iter().zip(actual.iter().copied()));
        Ok(RatingErrors {
            ratings: actual.len(),
            rmse: error(forecast.ratings),
            baseline_rmse: error(forecast.baseline),
            unknowns: forecast.unknowns,
        })
    }

    fn forecast(&self, rows: &RatingRows, given: Option<Data>) -> Result<Forecast> {
        let names = self.file.names();
        let rbm = self.file.rbm();
        let [lowest, highest] = rbm.range();
        let within_range = |rating: f32| rating.max(lowest).min(highest);

        let mut pairs = rows.pairs(&names.users, &names.items);
        let mut ratings = rbm.predict(self.file.features(), &pairs)?;
        let baseline = pairs.iter().map(|&pair| self.file.baseline().predict(pair));
        let mut baseline = baseline.collect::<burn_rbm::Result<Vec<_>>>()?;
        if let Some(given) = given {
            let given = self.read(&given.into(), Listing::Ratings)?;
            let known = self.ratings(&given)?;
            let informed = informed_pairs(rows, &given, &known, &names.items);
            let better = rbm.predict(rbm.features(&known)?, &informed)?;
            let biases = self.file.baseline().for_users(&known)?;
            self.note_users_not_given(rows, &given, &pairs, &informed);
            for (row, pair) in informed.into_iter().enumerate() {
                if pair.user.is_some() {
                    pairs[row] = pair;
                    ratings[row] = better[row];
                    baseline[row] = biases.predict(pair)?;
                }
            }
        }
        let unknowns = Unknowns::of(&pairs);
        if unknowns.unknown_users == pairs.len() {
            self.warn(RatingsWarning::NoKnownUser {
                data: rows.name.clone(),
                found: rows.list.users()[0].clone(),
            });
        }
        Ok(Forecast {
            ratings,
            baseline: baseline.into_iter().map(within_range).collect(),
            unknowns,
        })
    }

    fn note_users_not_given(
        &self,
        rows: &RatingRows,
        given: &RatingRows,
        trained: &[Pair],
        informed: &[Pair],
    ) {
        let both = trained.iter().zip(informed);
        let left = both.filter(|(_, informed)| informed.user.is_none());
        let users = HashSet::<_>::from_iter(left.filter_map(|(trained, _)| trained.user));
        if !users.is_empty() {
            self.observer.note(Note::Ratings(RatingsNote::NotGiven {
                data: rows.name.clone(),
                given: given.name.clone(),
                users: users.len(),
            }));
        }
    }

    fn read(&self, selection: &Selection, listing: Listing) -> Result<RatingRows> {
        let names = self.file.names();
        let columns = names.columns.as_ref();
        let mut table = self.table.clone();
        table.gap_value = table.gap_value.or_else(|| names.gap_value.clone());
        let rows = RatingRows::read(selection, listing, &table, columns, &*self.observer)?;

        let found = HashSet::<_>::from_iter(rows.list.items());
        if !names.items.iter().any(|item| found.contains(item)) {
            self.warn(RatingsWarning::NoKnownItem {
                data: rows.name.clone(),
                found: rows.list.items()[0].clone(),
                known: names.items[0].clone(),
            });
        }
        let range = self.file.rbm().range();
        let is_outside = |rating: &&f32| !(range[0]..=range[1]).contains(*rating);
        let outside = rows.list.ratings().iter().filter(is_outside).count();
        if outside > 0 {
            let data = rows.name.clone();
            self.warn(RatingsWarning::Scale {
                data,
                outside,
                range,
            });
        }
        Ok(rows)
    }

    fn ratings(&self, rows: &RatingRows) -> Result<Ratings> {
        rows.ratings(&self.file.names().items, &*self.observer)
    }

    fn warn(&self, warning: RatingsWarning) {
        self.observer.warn(Warning::Ratings(warning));
    }
}

/// The `rows` with their users' places in `given`, for those who have `known` ratings there.
fn informed_pairs(
    rows: &RatingRows,
    given: &RatingRows,
    known: &Ratings,
    items: &[String],
) -> Vec<Pair> {
    let mut has_ratings = vec![false; known.dims()[0]];
    known
        .iter()
        .for_each(|rating| has_ratings[rating.user] = true);
    let mut pairs = rows.pairs(given.list.users(), items);
    for pair in &mut pairs {
        pair.user = pair.user.filter(|&user| has_ratings[user]);
    }
    pairs
}

impl EvaluationSettings {
    /// Refuses any that is given, for a caller who has them and a [`Recommender`] to measure.
    pub fn refuse_for_ratings(&self) -> Result<()> {
        refuse_for_ratings(self)
    }
}
