//! The model that a run starts from.

use burn_rbm::burn::tensor::Device;
use burn_rbm::{
    BaseRates, ClassRbm, Labelled, Model, ModelFile, Objective, PixelOrder, Preprocessing, Units,
};
use burn_rbm_data::Categorical;

use super::classes::Classes;
use crate::data::{Input, ORDINAL, Task, kind_of, takes_big_values};
use crate::error::{ClassifierKind, DataError, Result, SettingError};
use crate::settings::Settings;

/// More than this is a column of measurements or of names, taken for labels by mistake.
const MOST_CLASSES: usize = 10_000;

/// A new model or that of `init`, with what the settings and the labels say of it.
pub(super) fn file(
    settings: &Settings,
    train: &Input,
    init: Option<ModelFile>,
    task: Option<Task>,
    device: &Device,
) -> Result<ModelFile> {
    // A classifier that goes on training keeps its classes.
    let takes_labels =
        task == Some(Task::Classify) && (init.is_none() || settings.objective().is_none());
    let mut file = match init {
        Some(file) => continued(file, settings, train)?,
        None => fresh(settings, train, device)?,
    };
    if let Some(names) = train.label_names().filter(|_| takes_labels) {
        file = file.with_label_names(names)?;
    }
    if let Some(objective) = settings.objective() {
        file = file.with_objective(objective)?;
    }
    if let Some(layout) = settings.groups {
        file = file.with_groups(layout)?;
    }
    Ok(file)
}

/// A model with random weights for the data's columns.
fn fresh(settings: &Settings, train: &Input, device: &Device) -> Result<ModelFile> {
    let config = settings.model(train.layer().clone());
    let model: Model = match settings.objective() {
        Some(Objective::Generative) => {
            ClassRbm::from_rbm(&config.init(device)?, class_count(train)?)?.into()
        }
        Some(_) => config.init_classifier(class_count(train)?, device)?.into(),
        None => config.init(device)?.into(),
    };
    let mut steps = train.steps().to_vec();
    // A default preset may have added a step since the columns were typed.
    for step in settings.preprocessing() {
        steps.extend((!steps.contains(&step)).then_some(step));
    }
    let file = ModelFile::new(model).with_preprocessing(steps)?;
    Ok(match train.types().codings.clone() {
        Some(codings) => file.with_codings(codings)?,
        None => file,
    })
}

/// The model of `init`, with the preprocessing of this run. An RBM may become a classifier.
fn continued(mut file: ModelFile, settings: &Settings, train: &Input) -> Result<ModelFile> {
    let own = file.model().dims()[1];
    let hidden = settings.hidden_count();
    if hidden != own {
        return Err(SettingError::InitWidth { hidden, own }.into());
    }
    let own = file.model().rbm()?.hidden_units();
    if settings
        .hidden_units
        .is_some_and(|given| Units::from(given) != own)
    {
        return Err(SettingError::InitHiddenUnits { own }.into());
    }
    require_same_units(&file, settings, train)?;
    if let Model::Dbn(dbn) = file.model() {
        let rbm = dbn.layers()[0].clone();
        file = file.with_model(rbm)?;
    }
    match (file.model().clone(), settings.objective()) {
        (Model::Rbm(rbm), Some(_)) => {
            let model = ClassRbm::from_rbm(&rbm, class_count(train)?)?;
            file = file
                .with_label_names(train.label_names().unwrap_or_default())?
                .with_model(model)?;
        }
        (Model::ClassRbm(_), None) => {
            return Err(SettingError::InitClassifier.into());
        }
        _ => {}
    }
    let mut steps = settings.preprocessing();
    if !takes_big_values(&steps) && file.preprocessing().contains(&Preprocessing::ImageBytes) {
        steps.insert(0, Preprocessing::ImageBytes);
    }
    Ok(file.with_preprocessing(steps)?)
}

/// Refuses settings that give the columns other units than the model has.
fn require_same_units(
    file: &ModelFile,
    settings: &Settings,
    train: &Input,
) -> Result<(), SettingError> {
    let units = Vec::from_iter(
        file.model()
            .input_layer()
            .variables()
            .map(|(units, _)| kind_of(units)),
    );
    let count = |kind| units.iter().filter(|&&units| units == kind).count();
    let categorical = count(Units::Categorical);
    let typing = settings.typing();
    let groups_agree = match &typing.categorical {
        Categorical::All => categorical == units.len(),
        Categorical::Columns(columns) => categorical == columns.len(),
        Categorical::Inferred(columns) => categorical >= columns.len(),
        _ => true,
    };
    let rest_agrees = typing.rest.is_none_or(|rest| {
        typing
            .named
            .iter()
            .all(|(kind, _, names)| *kind == rest || count(*kind) <= names.len())
    });
    let is_named_otherwise = |(kind, _, names): (Units, _, &[String])| {
        let mut columns = names.iter().map(|name| train.dataset().find_column(name));
        columns.any(|column| column.is_ok_and(|column| units.get(column) != Some(&kind)))
    };
    if groups_agree && rest_agrees && !typing.named.into_iter().any(is_named_otherwise) {
        return Ok(());
    }
    Err(SettingError::InitColumns {
        categorical,
        gaussian: count(Units::Gaussian),
        binary: count(Units::Bernoulli),
        whole: count(ORDINAL) + count(Units::Count),
    })
}

fn class_count(train: &Input) -> Result<usize> {
    Ok(class_names(train, ClassifierKind::Rbm)?.len())
}

/// The labels of a new classifier.
pub(super) fn class_names(train: &Input, classifier: ClassifierKind) -> Result<Vec<String>> {
    let data = train.name().to_owned();
    match train.label_names() {
        None => Err(SettingError::NoLabels { classifier, data }.into()),
        Some(names) if names.len() == 1 => Err(DataError::OneClass {
            data,
            label: names[0].clone(),
        }
        .into()),
        Some(names) if names.len() > MOST_CLASSES => Err(DataError::TooManyClasses {
            data,
            classes: names.len(),
            most: MOST_CLASSES,
        }
        .into()),
        Some(names) => Ok(names),
    }
}

/// Records in the model what it needs to treat new data like `train`.
pub(super) fn described(file: ModelFile, train: &Input) -> Result<ModelFile> {
    let mut file = file.with_preprocessing(train.steps().to_vec())?;
    let dataset = train.dataset();
    if let Some(names) = dataset.column_names() {
        file = file.with_column_names(names.to_vec())?;
    }
    let levels = (0..dataset.matrix().columns()).filter_map(|column| dataset.levels(column));
    let levels: Vec<_> = levels.map(<[_]>::to_vec).collect();
    if !levels.is_empty() {
        file = file.with_levels(levels)?;
    } else if let Some(shape) = dataset.image_shape() {
        file = file
            .with_image_shape(shape)?
            .with_pixel_order(match dataset.pixel_order() {
                burn_rbm_data::PixelOrder::ByColumn => PixelOrder::ByColumn,
                _ => PixelOrder::ByRow,
            });
    }
    if let Some(name) = dataset.label_column() {
        file = file.with_label_column(name.to_owned());
    }
    let file = crate::data::with_alphabet(file, train)?;
    let file = crate::data::with_reading(file, dataset);
    Ok(crate::data::with_index_base(file, dataset))
}

/// A new model with visible biases that give each unit its mean. The `rates` are the inputs' alone,
/// so a classifier fits its own.
pub(super) fn with_base_rates(
    model: Model,
    rates: &BaseRates,
    train: &Input,
    classes: Option<&Classes>,
) -> Result<Model> {
    Ok(match (model, classes) {
        (Model::ClassRbm(model), Some(classes)) => model
            .with_base_rates_of(Labelled::new(train, &classes.train)?)?
            .into(),
        (model, _) => model.rbm()?.clone().with_base_rates(rates)?.into(),
    })
}
