//! The settings of an evaluation, and the order of its work.

use burn_rbm::{Examples, GroupLayout, Groups, Model, Objective};

use super::binarization::rebinarized;
use super::{Binarization, DeepEvaluation, Evaluated, LikelihoodSettings, RbmEvaluation};
use crate::data::{Input, Selection};
#[cfg(feature = "clap")]
use crate::declaration::flags;
use crate::declaration::settings;
use crate::error::{LikelihoodUse, Result, SettingError};
use crate::fitted::Fitted;
use crate::observer::{Note, Warning};
use crate::settings::Binarize;

settings! {
    /// The settings of [`Fitted::evaluate`].
    pub struct EvaluationSettings {
        /// The seed of the annealing, and of --binarize sample
        #[arg(long, value_name = "N")]
        seed: Option<u64> = 0,
        /// Measure the order of the hidden units in these groups [default: as in training]
        #[arg(long, value_name = "LAYOUT")]
        groups: Option<GroupLayout>,
        /// Make the values 0 or 1: by a threshold, or by one draw [default: as in training]
        #[arg(long, value_parser = flags::word::<Binarize>())]
        binarize: Option<Binarize>,
        /// Values above this become 1; it implies --binarize threshold [default: 0.5]
        #[arg(long, value_name = "X")]
        threshold: Option<f64>,
        /// Whether and how to measure the likelihood.
        #[command(flatten)]
        #[serde(flatten)]
        likelihood: LikelihoodSettings,
    }
}

impl Fitted {
    /// Measures the model on `data`. A classifier's errors are counted if that has labels.
    pub fn evaluate(
        &self,
        data: impl Into<Selection>,
        settings: &EvaluationSettings,
    ) -> Result<Evaluated> {
        self.measure(data.into(), None, settings)
    }

    /// The same, and how well the `samples`, such as those of [`sample`](Self::sample), match the data.
    pub fn evaluate_with_samples(
        &self,
        data: impl Into<Selection>,
        samples: impl Into<Selection>,
        settings: &EvaluationSettings,
    ) -> Result<Evaluated> {
        self.measure(data.into(), Some(samples.into()), settings)
    }

    fn measure(
        &self,
        selection: Selection,
        samples: Option<Selection>,
        settings: &EvaluationSettings,
    ) -> Result<Evaluated> {
        self.check_evaluation(&selection, settings)?;
        let wants_likelihood = settings.likelihood.likelihood();
        let mut file = rebinarized(self.file().clone(), settings.binarize, settings.threshold)?;
        if let Some(layout) = settings.groups {
            file = file.with_groups(layout)?;
        }
        let model = file.model();

        let input = self.with_file(file.clone()).read_examples(selection)?;
        let compare = |samples| self.compare(&input, &self.read_samples(samples)?, settings.seed());
        let samples = samples.map(compare).transpose()?;
        let draws = wants_likelihood || settings.binarize.is_some() || settings.threshold.is_some();
        let binarization = Binarization::of(&input, draws, settings.seed());
        if wants_likelihood && binarization == Binarization::Grey {
            input.require_binary(LikelihoodUse::Measuring)?;
        }
        let data = &*binarization.apply(&input, model)?;

        // Rates from training are no fair baseline for data that is thresholded otherwise.
        let is_alike = Binarization::threshold(self.file().preprocessing())
            == Binarization::threshold(file.preprocessing());
        let rates = file.base_rates().filter(|_| is_alike);
        let measure = || {
            let rows = input.clone().with_open_gaps();
            let likelihood = &settings.likelihood;
            likelihood.measure(
                model,
                &rows,
                binarization,
                settings.seed(),
                rates,
                self.observer(),
            )
        };
        let likelihood = wants_likelihood.then(measure).transpose()?;
        let class_error = self.class_error(&input, data)?;
        let classes = self.class_table(&input, data)?;
        if is_deep(model) {
            let targets = self.target_errors(&input)?;
            if targets.is_empty() && model.targets().is_some() {
                self.observer().note(Note::NoLabelsToCount);
            }
            return Ok(Evaluated::Deep(DeepEvaluation {
                classes: classes.map(Box::new),
                targets,
                ..DeepEvaluation::new(model, data, class_error, samples)?
            }));
        }
        let [visible, hidden] = model.dims();
        let topography = file.groups().map(|groups| model.topography(data, groups));
        Ok(Evaluated::Rbm(Box::new(RbmEvaluation {
            visible,
            hidden,
            keep_rate: model.rbm()?.keep_rate(),
            preprocessing: input.steps().to_vec(),
            binarization,
            figures: model.evaluate(data)?,
            groups: file.groups().map(Groups::layout),
            topography: topography.transpose()?,
            class_error,
            classes,
            likelihood,
            samples,
        })))
    }

    /// The mean log-likelihood of the rows, in nats. It is that of [`evaluate`](Self::evaluate), but
    /// values between 0 and 1, which have none, are made binary by one draw.
    pub fn log_likelihood(&self, data: impl Into<Selection>, seed: u64) -> Result<f64> {
        let mut file = self.file().clone();
        if Binarization::threshold(file.preprocessing()).is_none() {
            file = rebinarized(file, Some(Binarize::Sample), None)?;
        }
        let settings = LikelihoodSettings::default().with_likelihood(true);
        let selection = data.into();
        let whole = EvaluationSettings::default().with_likelihood(settings.clone());
        self.check_evaluation(&selection, &whole)?;
        let input = self.with_file(file.clone()).read_examples(selection)?;
        let binarization = Binarization::of(&input, true, seed);
        let rows = input.with_open_gaps();
        let rates = file.base_rates();
        let figures = settings.measure(
            file.model(),
            &rows,
            binarization,
            seed,
            rates,
            self.observer(),
        )?;
        Ok(figures.log_likelihood)
    }

    /// Refuses what this kind of model has no measure of.
    fn check_evaluation(&self, data: &Selection, settings: &EvaluationSettings) -> Result<()> {
        settings.likelihood.check()?;
        let model = self.file().model();
        let wants_likelihood = settings.likelihood.likelihood();
        if is_deep(model) && (wants_likelihood || settings.groups.is_some()) {
            return Err(SettingError::MeasureOfOneRbm.into());
        }
        if data.labels.is_some() && model.classes().or(model.targets()).is_none() {
            return Err(SettingError::LabelsWithoutClassifier.into());
        }
        if wants_likelihood && self.file().objective() == Some(Objective::Discriminative) {
            self.observer().warn(Warning::PoorLikelihood);
        }
        Ok(())
    }

    /// That of a classifier on `data`, which has the rows and the labels of `input`.
    fn class_error(&self, input: &Input, data: &dyn Examples) -> Result<Option<f64>> {
        let Ok(names) = self.class_names() else {
            return Ok(None);
        };
        let model = self.file().model();
        let error = input.class_error(&names, &model.predict(data)?, self.observer())?;
        if error.is_none() && is_deep(model) {
            self.observer().note(Note::NoLabelsToCount);
        }
        Ok(error)
    }
}

fn is_deep(model: &Model) -> bool {
    !matches!(model, Model::Rbm(_) | Model::ClassRbm(_))
}
