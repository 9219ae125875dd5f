//! Filling the gaps in data.

use std::path::Path;

use burn_rbm::{Fill, Simulator, Units};
use burn_rbm_data::{Dataset, write_filled};

use super::{ChainSettings, Columns, Fitted, Values};
use crate::data::{Data, Input, Inverse, column_names, levels};
use crate::declaration::settings;
use crate::error::{Result, SettingError};
use crate::observer::Work;

const GIBBS_STEPS: usize = 400;

settings! {
    /// The settings of [`Fitted::impute`].
    pub struct ImputeSettings {
        /// Draw each row's gaps, in place of giving each its likeliest value or its mean
        #[arg(long, num_args = 0, default_missing_value = "true")]
        sample: Option<bool> => false,
        /// Give every number its mean, even where that lies between the column's values
        #[arg(long, num_args = 0, default_missing_value = "true")]
        mean: Option<bool> => false,
        /// The chains.
        #[command(flatten)]
        #[serde(flatten)]
        chains: ChainSettings,
    }
}

/// Data that is read, and whose gaps are yet to be filled.
pub struct Imputer<'a> {
    fitted: &'a Fitted,
    input: Input,
    simulator: Simulator<'static>,
    fill: Fill,
    /// For each column, whether a mean gives way to the nearest value that the column can have.
    is_rounded: Vec<bool>,
}

/// Data, and a value for each of its gaps.
pub struct Imputation {
    input: Input,
    columns: Columns,
    /// Row after row.
    fills: Vec<f32>,
}

impl Fitted {
    /// Gives each gap a value, in the data's own units, from the rest of its row.
    pub fn impute(&self, data: &Data, settings: &ImputeSettings) -> Result<Imputation> {
        self.imputer(data, settings)?.fill()
    }

    /// The first half of [`impute`](Self::impute), which reads and checks but runs no chain.
    pub fn imputer(&self, data: &Data, settings: &ImputeSettings) -> Result<Imputer<'_>> {
        let fill = match (settings.sample(), settings.mean()) {
            (true, true) => return Err(SettingError::SampleAndMean.into()),
            (true, false) => Fill::Draw,
            (false, _) => Fill::Mean,
        };
        let simulator = self.simulator(&settings.chains, GIBBS_STEPS)?;
        let input = self.read_with_gaps(self.reader().with_text_kept(), &data.into())?;
        let is_rounded = discrete_columns(&input)
            .map(|is_discrete| is_discrete && !settings.mean())
            .collect();
        Ok(Imputer {
            fitted: self,
            input,
            simulator,
            fill,
            is_rounded,
        })
    }

    /// The columns of its training data, without the labels.
    pub fn input_columns(&self) -> Columns {
        Columns {
            names: column_names(self.file()),
            levels: levels(self.file()).collect(),
        }
    }
}

/// For each column of numbers, whether only some values make sense in it.
fn discrete_columns(input: &Input) -> impl Iterator<Item = bool> {
    // Grey values are real ones, whose mode would be black or white.
    let has_states = input.is_binary();
    // Two values that have been standardized along with measurements are no longer codes to be read.
    let has_measurements = input.layer().has(Units::Gaussian);
    let is_standardized = move |[off, on]: [f32; 2]| {
        has_measurements && off < 0.0 && on > 0.0 && off != -on && on.fract() != 0.0
    };
    let types = input.types();
    let columns = types.kinds.iter().enumerate();
    columns.map(move |(column, units)| match units {
        Units::Bernoulli => {
            has_states && !types.coding(column).values().is_some_and(is_standardized)
        }
        Units::Ordinal(_) | Units::Count => true,
        _ => false,
    })
}

impl Imputer<'_> {
    /// The data as it was read.
    pub fn dataset(&self) -> &Dataset {
        self.input.dataset()
    }

    /// Runs the chains.
    pub fn fill(self) -> Result<Imputation> {
        let inverse = Inverse::of(&self.input);
        let mut simulator = self
            .simulator
            .with_callback(self.fitted.observer().meter(Work::FillingGaps));
        let mut fills = Vec::new();
        let keep = |_, column: usize, units: &[f32]| {
            fills.push(match self.is_rounded[column] {
                true => inverse.value(column, &[units[0].round()]),
                false => inverse.value(column, units),
            });
        };
        let gaps = self.input.dataset().gaps();
        self.input.infer(
            gaps,
            &mut simulator,
            self.fitted.file().model(),
            self.fill,
            keep,
        )?;
        Ok(Imputation {
            input: self.input,
            columns: self.fitted.input_columns(),
            fills,
        })
    }
}

impl Imputation {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.input.dataset().matrix().rows()
    }

    /// The number of values that were missing.
    pub fn filled(&self) -> usize {
        self.fills.len() - self.input.dataset().unseen_count() as usize
    }

    /// The model's columns, with the gaps filled. A level that the model has not seen has no index,
    /// and so is replaced too.
    pub fn values(&self) -> Values {
        let dataset = self.input.dataset();
        let width = dataset.matrix().columns();
        let mut values = dataset.matrix().to_vec();
        let mut places = Vec::new();
        if let Some(gaps) = dataset.gaps() {
            for row in 0..gaps.rows() {
                gaps.for_each_nonzero(row, |column, _| places.push(row * width + column));
            }
        }
        for (place, &fill) in places.into_iter().zip(&self.fills) {
            values[place] = fill;
        }
        Values {
            columns: self.columns.clone(),
            values,
        }
    }

    /// Visits each value that was missing, with its row and its place among the
    /// [`input_columns`](Fitted::input_columns). That of a categorical column is the index of a level.
    pub fn for_each_fill(&self, visit: impl FnMut(usize, usize, f32)) {
        self.input.dataset().for_each_fill(&self.fills, visit);
    }

    /// Writes the data with its gaps filled. A table stays as it is but for them, unless `path` ends
    /// in `.npy`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(write_filled(
            path.as_ref(),
            self.input.dataset(),
            &self.fills,
        )?)
    }
}
