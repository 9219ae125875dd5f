//! Filling the gaps in data.

use std::path::Path;

use burn_rbm::{Fill, Simulator};
use burn_rbm_data::{Dataset, write_filled};

use super::{ChainSettings, Columns, Fitted, Values};
use crate::data::{Data, Input, Inverse, column_names, levels};
use crate::declaration::settings;
use crate::error::Result;
use crate::observer::Work;

const GIBBS_STEPS: usize = 400;

settings! {
    /// The settings of [`Fitted::impute`].
    pub struct ImputeSettings {
        /// Draw each row's gaps, in place of giving each its likeliest value or its mean
        #[arg(long, num_args = 0, default_missing_value = "true")]
        sample: Option<bool> => false,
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
        let simulator = self.simulator(&settings.chains, GIBBS_STEPS)?;
        let input = self.read_with_gaps(self.reader().with_text_kept(), &data.into())?;
        // Grey values are real ones, whose mode would be black or white.
        let fill = match (settings.sample(), input.is_binary()) {
            (true, _) => Fill::Draw,
            (false, true) => Fill::Mode,
            (false, false) => Fill::Mean,
        };
        Ok(Imputer {
            fitted: self,
            input,
            simulator,
            fill,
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
        let keep = |_, column, units: &[f32]| fills.push(inverse.value(column, units));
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
