//! The figures of a run of a sweep.

use anyhow::{Result, bail};
use burn_rbm::{Binarized, Examples, InputMode, Stop};

use super::job::Annealing;
use super::record::{Figure, Record, Status};
use crate::console::Console;
use crate::data::Task;
use crate::probing::Probing;
use crate::run::Training;

pub(super) fn measure(
    training: &Training,
    likelihood: Option<Annealing>,
    console: Console,
) -> Result<Record> {
    let Training {
        settings,
        setup,
        trained,
    } = training;
    let mut record = Record {
        epochs: Some(trained.history().len()),
        model_epoch: Some(trained.model_epoch()),
        ..Record::bare(Status::Ok)
    };
    match trained.stop() {
        Stop::Diverged => {
            return Ok(Record {
                status: Status::Diverged,
                ..record
            });
        }
        stop => record.capped = settings.stops_early().then_some(stop == Stop::Finished),
    }
    let (model, valid, test) = (trained.model(), setup.valid.as_ref(), setup.test.as_ref());
    let errors = if let Some(classes) = &setup.classes {
        let errors = classes.errors(model, &setup.train, valid, test)?;
        [errors.validation_error, errors.test_error]
    } else if let Some(task) = setup.probe {
        let probing = Probing::new(task, &setup.train, valid, test, settings.seed, console)?;
        let outcome = probing.on_features(model, &settings.probe())?;
        record.probe_l2 = Some(outcome.l2);
        outcome.errors.by_split()
    } else {
        [None; 2]
    };

    let error_figure = match setup.probe {
        Some(Task::Regress) => Figure::Rmse,
        _ => Figure::Error,
    };
    // log Z, and how far below the forward likelihood the reverse one is.
    let mut annealed = None;
    let splits = [(valid, &mut record.valid), (test, &mut record.test)];
    for ((input, figures), error) in splits.into_iter().zip(errors) {
        let Some(input) = input else { continue };
        let evaluation = model.evaluate(input)?;
        figures.extend(error.map(|error| (error_figure, error)));
        figures.extend([
            (Figure::CrossEntropy, evaluation.cross_entropy),
            (Figure::SquaredError, evaluation.squared_error),
            (Figure::ActiveUnits, evaluation.active_units),
        ]);
        if let Some(annealing) = likelihood {
            let input = &input.clone().without_odd_rows(console);
            if input.gap_count() > 0 {
                bail!(
                    "{} has missing values, and a likelihood is of whole rows",
                    input.name()
                );
            }
            let drawn = Binarized::new(input, model.input_layer(), settings.seed)?;
            let data: &dyn Examples = match settings.inputs() {
                InputMode::Sampled => &drawn,
                _ => {
                    input
                        .require_binary("for a likelihood, set binarize to threshold or sample")?;
                    input
                }
            };
            // The reverse chains start at validation rows, so that the test data has no say.
            let (log_z, gap) = match annealed {
                Some(known) => known,
                None => {
                    let rates = setup.file.base_rates().cloned();
                    let estimator = annealing.estimator(settings.seed)?;
                    let found = (rates.into_iter().fold(estimator, |estimator, rates| {
                        estimator.with_base_rates(rates)
                    }))
                    .measure(model.clone(), data)?;
                    let gap = (found.annealing)
                        .map(|run| found.log_likelihood - run.reverse_log_likelihood);
                    *annealed.insert((found.log_z, gap))
                }
            };
            let forward = -model.evaluate(data)?.free_energy - log_z;
            figures.insert(Figure::LogLikelihood, forward);
            figures.extend(gap.map(|gap| (Figure::ReverseLogLikelihood, forward - gap)));
        }
        figures.retain(|_, figure| figure.is_finite());
    }
    Ok(record)
}
