//! The model that a run starts from.

use anyhow::{Result, bail};
use burn_rbm::burn::tensor::Device;
use burn_rbm::{
    BaseRates, ClassRbm, Labelled, Model, ModelFile, Objective, PixelOrder, Preprocessing, Units,
};
use burn_rbm_data::Categorical;

use super::Classes;
use crate::data::{Input, takes_big_values};
use crate::failure::wrong_call;
use crate::settings::Settings;

/// More than this is a column of measurements or of names, taken for labels by mistake.
const MOST_CLASSES: usize = 10_000;

/// A model with random weights for the data's columns.
pub(super) fn fresh(settings: &Settings, train: &Input, device: &Device) -> Result<ModelFile> {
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

/// The model of `--init`, with the preprocessing of this run. An RBM may become a classifier.
pub(super) fn continued(
    mut file: ModelFile,
    settings: &Settings,
    train: &Input,
) -> Result<ModelFile> {
    let [_, hidden] = file.model().dims();
    if hidden != settings.hidden {
        return Err(wrong_call!(
            "--hidden is {}, but the model of --init has {hidden} hidden units",
            settings.hidden
        ));
    }
    let units: Vec<Units> = file
        .model()
        .input_layer()
        .variables()
        .map(|(units, _)| units)
        .collect();
    let count = |kind| units.iter().filter(|&&units| units == kind).count();
    let (groups, typing) = (count(Units::Categorical), settings.typing());
    let is_named_otherwise = |(kind, _, names): (Units, _, &[String])| {
        let mut columns = names.iter().map(|name| train.dataset().find_column(name));
        columns.any(|column| column.is_ok_and(|column| units.get(column) != Some(&kind)))
    };
    let agrees = match settings.categorical() {
        Categorical::All => groups == units.len(),
        Categorical::Columns(columns) => groups == columns.len(),
        Categorical::Inferred(columns) => groups >= columns.len(),
        _ => true,
    } && typing.rest.is_none_or(|rest| {
        (typing.named.iter()).all(|(kind, _, names)| *kind == rest || count(*kind) <= names.len())
    }) && !typing.named.into_iter().any(is_named_otherwise);
    if !agrees {
        return Err(wrong_call!(
            "the model of --init has {groups} categorical columns, {} Gaussian and {} binary, which --visible and the flags that name columns cannot change",
            count(Units::Gaussian),
            count(Units::Bernoulli)
        ));
    }
    if let Model::Dbn(dbn) = file.model() {
        let rbm = dbn.layers()[0].clone();
        file = file.with_model(rbm)?;
    }
    match (file.model().clone(), settings.objective()) {
        (Model::Rbm(rbm), Some(_)) => {
            let model = ClassRbm::from_rbm(&rbm, class_count(train)?)?;
            file = (file.with_label_names(train.label_names().unwrap_or_default())?)
                .with_model(model)?;
        }
        (Model::ClassRbm(_), None) => {
            return Err(wrong_call!(
                "--classifier is none, but the model of --init is a classifier"
            ));
        }
        _ => {}
    }
    let mut steps = settings.preprocessing();
    if !takes_big_values(&steps) && file.preprocessing().contains(&Preprocessing::ImageBytes) {
        steps.insert(0, Preprocessing::ImageBytes);
    }
    Ok(file.with_preprocessing(steps)?)
}

fn class_count(train: &Input) -> Result<usize> {
    Ok(class_names(train, "--classifier")?.len())
}

/// The labels of a new classifier, which messages call `what`.
pub(super) fn class_names(train: &Input, what: &str) -> Result<Vec<String>> {
    let name = train.name();
    match train.label_names() {
        None => Err(wrong_call!(
            "{what} needs labels, and {name} has none; give --labels or --label-column"
        )),
        Some(names) if names.len() == 1 => bail!(
            "every row of {name} has the label {:?}, and a classifier needs two classes",
            names[0]
        ),
        Some(names) if names.len() > MOST_CLASSES => bail!(
            "{name} has {} different labels, and a classifier takes at most {MOST_CLASSES}; are they measurements or IDs?",
            names.len()
        ),
        Some(names) => Ok(names),
    }
}

/// Records in the model what it needs to treat new data like `train`.
pub(super) fn described(file: ModelFile, train: &Input) -> Result<ModelFile> {
    let (mut file, dataset) = (
        file.with_preprocessing(train.steps().to_vec())?,
        train.dataset(),
    );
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
