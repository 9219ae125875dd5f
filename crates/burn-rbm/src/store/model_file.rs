//! A model with all that is needed to use it on new data.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Coding, Preprocessing};
use crate::error::{require, require_size};
use crate::family::Family;
use crate::{BaseRates, Error, GroupLayout, Groups, Model, Objective, Result, Units};

/// How the pixels of a picture follow each other in a row of data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PixelOrder {
    /// Line after line, as in NumPy.
    #[default]
    ByRow,
    /// Column after column, as in MATLAB.
    ByColumn,
}

/// Which index of an svmlight file is a model's first input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IndexBase {
    /// As scikit-learn writes them.
    Zero,
    /// As LIBSVM writes them.
    One,
}

/// A [`Model`] and what is known of its data, as one safetensors file.
///
/// Every later release opens this format; burn's own records make no such promise.
///
/// ```
/// use burn_rbm::{Backend, ModelFile, RbmConfig};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("model.safetensors");
/// let device = Backend::default().device()?;
/// ModelFile::new(RbmConfig::new(4, 3).init(&device)?).save(&path)?;
/// let model = ModelFile::load(&path, &device)?.into_model();
/// assert_eq!(model.rbm()?.dims(), [4, 3]);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelFile {
    model: Model,
    objective: Option<Objective>,
    preprocessing: Vec<Preprocessing>,
    codings: Option<Vec<Coding>>,
    column_names: Option<Vec<String>>,
    levels: Option<Vec<Vec<String>>>,
    family: Option<Family>,
    label_names: Option<Vec<String>>,
    label_column: Option<String>,
    weight_column: Option<String>,
    gap_value: Option<String>,
    image_shape: Option<[usize; 2]>,
    pixel_order: PixelOrder,
    index_base: Option<IndexBase>,
    base_rates: Option<BaseRates>,
    groups: Option<Groups>,
}

impl ModelFile {
    /// A model that takes its data as it is.
    pub fn new(model: impl Into<Model>) -> Self {
        Self {
            model: model.into(),
            objective: None,
            preprocessing: Vec::new(),
            codings: None,
            column_names: None,
            levels: None,
            family: None,
            label_names: None,
            label_column: None,
            weight_column: None,
            gap_value: None,
            image_shape: None,
            pixel_order: PixelOrder::default(),
            index_base: None,
            base_rates: None,
            groups: None,
        }
    }

    /// The same description of the data with another model, such as this one after more training.
    pub fn with_model(self, model: impl Into<Model>) -> Result<Self> {
        let model = model.into();
        if model.input_layer() != self.model.input_layer() {
            return Err(Error::OtherUnits {
                what: "the new model",
            });
        }
        let mut file = Self { model, ..self };
        if let Some(groups) = file.groups.take().filter(|_| file.model.rbm().is_ok()) {
            file = file.with_groups(groups.layout())?;
        }
        match file.label_names.clone() {
            Some(names) => file.with_label_names(names),
            None => Ok(file),
        }
    }

    /// Records what a classifier was trained for.
    pub fn with_objective(self, objective: Objective) -> Result<Self> {
        objective.check()?;
        Ok(Self {
            objective: Some(objective),
            ..self
        })
    }

    /// Records the steps that lead from raw data to the values of the binary input units.
    pub fn with_preprocessing(self, preprocessing: Vec<Preprocessing>) -> Result<Self> {
        preprocessing.iter().try_for_each(|step| step.check())?;
        Ok(Self {
            preprocessing,
            ..self
        })
    }

    /// Records how each input [variable](crate::VisibleLayer::variables) is read and written.
    pub fn with_codings(self, codings: Vec<Coding>) -> Result<Self> {
        let variables = self.model.input_layer().variables();
        require_size("codings", variables.clone().count(), codings.len())?;
        let misfits = |((units, _), coding): ((Units, _), &Coding)| {
            !matches!(units, Units::Bernoulli | Units::Ordinal(_)) && coding.values().is_some()
                || units != Units::Gaussian && coding.constant().is_some()
        };
        if let Some(column) = variables.zip(&codings).position(misfits) {
            return Err(Error::Coding { column });
        }
        Ok(Self {
            codings: Some(codings),
            ..self
        })
    }

    /// Records a name for each input [variable](crate::VisibleLayer::variables).
    pub fn with_column_names(self, names: Vec<String>) -> Result<Self> {
        let variables = self.model.input_layer().variables().count();
        require_size("column names", variables, names.len())?;
        Ok(Self {
            column_names: Some(names),
            ..self
        })
    }

    /// Records, for each categorical input variable in turn, a name for each of its units.
    pub fn with_levels(self, levels: Vec<Vec<String>>) -> Result<Self> {
        let groups = self.model.input_layer().groups();
        require_size("lists of levels", groups.len(), levels.len())?;
        for (group, names) in groups.iter().zip(&levels) {
            require_size("levels", group.len(), names.len())?;
            require_distinct("the levels of a variable", names)?;
        }
        Ok(Self {
            levels: Some(levels),
            ..self
        })
    }

    /// Records that the inputs are the sites of aligned sequences.
    pub fn with_family(self, family: Family) -> Result<Self> {
        family.check(self.model.input_layer())?;
        Ok(Self {
            family: Some(family),
            ..self
        })
    }

    /// Records the names of the training data's classes, or of a regressor's targets. A model's own are in its order.
    pub fn with_label_names(self, names: Vec<String>) -> Result<Self> {
        if let Some(classes) = self.model.classes().or(self.model.targets()) {
            require_size("label names", classes, names.len())?;
        }
        require_distinct("the label names", &names)?;
        Ok(Self {
            label_names: Some(names),
            ..self
        })
    }

    /// Records the name of the column that held the training data's labels.
    #[must_use]
    pub fn with_label_column(self, name: String) -> Self {
        Self {
            label_column: Some(name),
            ..self
        }
    }

    /// Records the name of the column that held the training rows' weights.
    #[must_use]
    pub fn with_weight_column(self, name: String) -> Self {
        Self {
            weight_column: Some(name),
            ..self
        }
    }

    /// Records the number or word that stood for a missing value in the training data.
    #[must_use]
    pub fn with_gap_value(self, value: String) -> Self {
        Self {
            gap_value: Some(value),
            ..self
        }
    }

    /// Records that a row is a picture of `[height, width]` pixels.
    pub fn with_image_shape(self, shape: [usize; 2]) -> Result<Self> {
        require_size(
            "pixels",
            self.model.dims()[0],
            shape[0].saturating_mul(shape[1]),
        )?;
        Ok(Self {
            image_shape: Some(shape),
            ..self
        })
    }

    /// Records the order of a picture's pixels.
    #[must_use]
    pub fn with_pixel_order(self, pixel_order: PixelOrder) -> Self {
        Self {
            pixel_order,
            ..self
        }
    }

    /// Records how the indices of its svmlight training data were counted.
    pub fn with_index_base(self, base: IndexBase) -> Self {
        Self {
            index_base: Some(base),
            ..self
        }
    }

    /// Records the training data's base rates, which are the baseline of a likelihood.
    pub fn with_base_rates(self, rates: BaseRates) -> Result<Self> {
        rates.check_layer(self.model.input_layer())?;
        Ok(Self {
            base_rates: Some(rates),
            ..self
        })
    }

    /// Records how a single RBM's hidden units were grouped in training.
    pub fn with_groups(self, layout: GroupLayout) -> Result<Self> {
        Ok(Self {
            groups: Some(Groups::new(layout, self.model.rbm()?.dims()[1])?),
            ..self
        })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The model, without the rest.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// What the model was trained for, if it is a classifier.
    pub fn objective(&self) -> Option<Objective> {
        self.objective
            .filter(|_| matches!(self.model, Model::ClassRbm(_)))
    }

    /// The steps to [apply](Preprocessing::apply) to new data, in order.
    pub fn preprocessing(&self) -> &[Preprocessing] {
        &self.preprocessing
    }

    /// How each input variable is read and written.
    pub fn codings(&self) -> Option<&[Coding]> {
        self.codings.as_deref()
    }

    /// That of one input variable. One without a coding is declared, and takes its values as they are.
    pub fn coding(&self, variable: usize) -> Coding {
        let stored = self.codings().and_then(|codings| codings.get(variable));
        stored.copied().unwrap_or_default()
    }

    /// The input variables' names.
    pub fn column_names(&self) -> Option<&[String]> {
        self.column_names.as_deref()
    }

    /// The levels of each categorical input variable.
    pub fn levels(&self) -> Option<&[Vec<String>]> {
        self.levels.as_deref()
    }

    /// What is known of the training data, if it was an alignment.
    pub fn family(&self) -> Option<&Family> {
        self.family.as_ref()
    }

    /// The names of the training data's classes, or of a regressor's targets.
    pub fn label_names(&self) -> Option<&[String]> {
        self.label_names.as_deref()
    }

    /// The name of the column that held the training data's labels.
    pub fn label_column(&self) -> Option<&str> {
        self.label_column.as_deref()
    }

    /// The name of the column that held the training rows' weights.
    pub fn weight_column(&self) -> Option<&str> {
        self.weight_column.as_deref()
    }

    /// The number or word that stood for a missing value in the training data.
    pub fn gap_value(&self) -> Option<&str> {
        self.gap_value.as_deref()
    }

    /// `[height, width]`, if rows are pictures.
    pub fn image_shape(&self) -> Option<[usize; 2]> {
        self.image_shape
    }

    /// The order of a picture's pixels.
    pub fn pixel_order(&self) -> PixelOrder {
        self.pixel_order
    }

    /// How the indices of its training data were counted, if that was an svmlight file.
    pub fn index_base(&self) -> Option<IndexBase> {
        self.index_base
    }

    /// The training data's base rates.
    pub fn base_rates(&self) -> Option<&BaseRates> {
        self.base_rates.as_ref()
    }

    /// The hidden units' groups.
    pub fn groups(&self) -> Option<&Groups> {
        self.groups.as_ref()
    }
}

fn require_distinct(what: &'static str, names: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    match names.iter().find(|name| !seen.insert(*name)) {
        Some(name) => require(false, what, "distinct", format_args!("{name:?} twice")),
        None => Ok(()),
    }
}
