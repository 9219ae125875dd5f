//! The arguments, and the order of the work.

use anyhow::{Result, bail};
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Binarized, Examples, GroupLayout, Groups, Model, Objective};

use super::binarization::{Binarization, BinarizeFlags};
use super::deep::DeepReport;
use super::likelihood::LikelihoodFlags;
use super::report::Report;
use crate::commands::model_and_data::ModelAndData;
use crate::console::Console;
use crate::data::{Origin, class_names};
use crate::failure::wrong_call;

#[derive(clap::Args)]
pub(crate) struct Evaluate {
    /// Labels for DATA, to count a classifier's errors
    #[arg(long, value_name = "DATA")]
    labels: Option<Origin>,
    /// The seed of the annealing, and of --binarize sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Measure the order of the hidden units in these groups [default: as in training]
    #[arg(long, value_name = "LAYOUT")]
    groups: Option<GroupLayout>,
    #[command(flatten)]
    binarize: BinarizeFlags,
    #[command(flatten)]
    inputs: ModelAndData,
    #[command(flatten)]
    likelihood: LikelihoodFlags,
}

impl Evaluate {
    pub(crate) fn run(self, device: &Device, console: Console) -> Result<()> {
        let estimator = self.likelihood.estimator(self.seed)?;
        let stored = self.inputs.model(device)?;
        let is_classifier = stored.model().classes().is_some();
        let is_deep = !matches!(stored.model(), Model::Rbm(_) | Model::ClassRbm(_));
        if is_deep && (estimator.is_some() || self.groups.is_some()) {
            return Err(wrong_call!(
                "--likelihood and --groups are for one RBM; --depth 1 takes the lowest of a stack"
            ));
        }
        if self.labels.is_some() && !is_classifier {
            return Err(wrong_call!(
                "--labels is for a classifier; `rbm probe` judges this model's features"
            ));
        }
        if estimator.is_some() && stored.objective() == Some(Objective::Discriminative) {
            console.warn("the classifier was trained discriminatively, so expect no good likelihood of the inputs");
        }
        let mut file = self.binarize.apply_to(stored.clone())?;
        if let Some(layout) = self.groups {
            file = file.with_groups(layout)?;
        }
        let model = file.model();
        let mut input = self.inputs.examples(&file, self.labels.as_ref(), console)?;
        if estimator.is_some() {
            input = input.without_odd_rows(console);
        }
        if estimator.is_some() && input.gap_count() > 0 {
            bail!(
                "{} has missing values, and a likelihood is of whole rows; remove those rows",
                input.name()
            );
        }

        let binarization = Binarization::of(
            &input,
            self.binarize.is_given() || estimator.is_some(),
            self.seed,
        );
        let drawn = Binarized::new(&input, model.input_layer(), self.seed)?;
        let data: &dyn Examples = match binarization {
            Binarization::Sample { .. } => &drawn,
            _ => &input,
        };
        let likelihood = estimator.map(|estimator| {
            if binarization == Binarization::Grey {
                input.require_binary("choose --binarize threshold or --binarize sample")?;
            }
            // Rates from training are no fair baseline for data that is thresholded otherwise.
            let alike = Binarization::threshold(stored.preprocessing())
                == Binarization::threshold(file.preprocessing());
            estimator.measure(model, file.base_rates().filter(|_| alike), data, console)
        });
        let class_error = match model.classes() {
            Some(count) => {
                input.class_error(&class_names(&file, count), &model.predict(data)?, console)?
            }
            None => None,
        };
        if is_deep {
            if is_classifier && class_error.is_none() {
                console.note(
                    "the data has no labels to count errors by; give --labels or --label-column",
                );
            }
            return console.result(&DeepReport::new(model, data, class_error)?);
        }
        let [visible, hidden] = model.dims();
        console.result(&Report {
            is_classifier,
            layer: model.input_layer().clone(),
            visible,
            hidden,
            keep_rate: model.rbm()?.keep_rate(),
            preprocessing: input.steps().to_vec(),
            binarization,
            likelihood: likelihood.transpose()?,
            figures: model.evaluate(data)?,
            groups: file.groups().map(Groups::layout),
            topography: (file.groups().map(|groups| model.topography(data, groups))).transpose()?,
            class_error,
        })
    }
}
