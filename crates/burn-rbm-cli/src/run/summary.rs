//! What a run prints at its end.

use std::fmt;

use burn_rbm::Topography;
use burn_rbm_workflow::{
    ClassErrors, LinearFigures, NetworkReport, ProbeOutcome, RankFigures, RbmReport, Report,
    RunLength, SquaredErrors, StackReport, TargetErrors,
};
use serde::Serialize;

use super::Folder;
use crate::pictures::shown;
use crate::tables;
use crate::wording::{by_split, shape};

#[derive(Serialize)]
pub(super) struct Summary {
    pub(super) out: String,
    #[serde(flatten)]
    pub(super) report: Report,
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.report {
            Report::Rbm(report) => rbm(out, report)?,
            Report::Stack(report) => stack(out, report)?,
            Report::Network(report) => network(out, report)?,
        }
        let mut files = Folder::FILES.to_vec();
        files.retain(|name| std::path::Path::new(&self.out).join(name).exists());
        write!(out, "{} holds {}", self.out, files.join(", "))
    }
}

fn rbm(out: &mut fmt::Formatter<'_>, report: &RbmReport) -> fmt::Result {
    let RbmReport {
        visible,
        hidden,
        train,
        ..
    } = report;
    writeln!(
        out,
        "trained a {visible} × {hidden} RBM {}",
        length(&report.length)
    )?;
    if let Some(RankFigures { count, bytes, .. }) = report.ranks {
        let megabytes = bytes as f64 / 1e6;
        writeln!(out, "{count} ranks exchanged {megabytes:.1} MB")?;
    }
    if let Some(errors) = &report.classifier {
        class_errors(out, errors)?;
    } else {
        let figures = [Some(train), report.valid.as_ref(), report.test.as_ref()];
        let figures = figures.map(|figures| Some(figures?.cross_entropy));
        let figures = by_split(figures, |figure| format!("{figure:.2}"));
        writeln!(out, "reconstruction cross-entropy, nats a row: {figures}")?;
    }
    if let Some(Topography { order, .. }) = &report.topography {
        let shown = [
            ("same", order.same),
            ("next", order.next),
            ("far", order.far),
        ]
        .map(|(name, figure)| match figure {
            Some(figure) => format!("{name} {figure:.3}"),
            None => format!("{name} none"),
        });
        let live = train.live_units;
        let constant = match train.constant_units {
            0 => String::new(),
            count => format!(", and {count} are constant"),
        };
        writeln!(
            out,
            "{live} of {hidden} units are live{constant}; order: {}",
            shown.join(", ")
        )?;
    }
    if let Some(rates) = &report.swap_rates {
        writeln!(out, "{rates}")?;
    }
    if let Some(probe) = &report.probe {
        writeln!(out, "\n{probe}")?;
    }
    Ok(())
}

fn stack(out: &mut fmt::Formatter<'_>, report: &StackReport) -> fmt::Result {
    let shape = shape([&report.visible].into_iter().chain(&report.widths));
    writeln!(out, "pretrained a {shape} stack in {:.1} s", report.seconds)?;
    if let Some(errors) = report.errors.as_ref().map(squared_errors) {
        writeln!(
            out,
            "squared reconstruction error through all layers, a row: {errors}"
        )?;
    }
    Ok(())
}

fn network(out: &mut fmt::Formatter<'_>, report: &NetworkReport) -> fmt::Result {
    let shape = shape([&report.visible].into_iter().chain(&report.widths));
    let kind = match (&report.classifier, &report.regressor) {
        (Some(_), _) => "classifier",
        (_, Some(_)) => "regressor",
        _ => "autoencoder",
    };
    writeln!(
        out,
        "fine-tuned a {shape} {kind} {}",
        length(&report.length)
    )?;
    if let Some(errors) = &report.classifier {
        class_errors(out, errors)?;
    }
    if let Some(errors) = report.autoencoder.as_ref().map(squared_errors) {
        writeln!(out, "squared reconstruction error, a row: {errors}")?;
    }
    let mut ridges = &[][..];
    match &report.linear {
        Some(LinearFigures::Classifier(outcome)) => {
            writeln!(out, "a linear classifier's: {}", probe_errors(outcome))?
        }
        Some(LinearFigures::BalancedClassifier(outcome)) => {
            writeln!(
                out,
                "a linear classifier's, with all classes counting equally: {}",
                probe_errors(outcome)
            )?;
        }
        Some(LinearFigures::Autoencoder(errors)) => writeln!(
            out,
            "that of as many principal components: {}",
            squared_errors(errors)
        )?,
        Some(LinearFigures::Regressor(errors)) => ridges = errors,
        None => {}
    }
    for (index, errors) in report.regressor.iter().flatten().enumerate() {
        target(out, errors, ridges.get(index))?;
    }
    report
        .classes
        .iter()
        .try_for_each(|table| tables::classes(out, table))
}

fn target(
    out: &mut fmt::Formatter<'_>,
    own: &TargetErrors,
    ridge: Option<&TargetErrors>,
) -> fmt::Result {
    let splits = |errors: &TargetErrors| [Some(errors.train), errors.validation, errors.test];
    let shown_error = |error: Option<_>| error.map(tables::regression_error).unwrap_or_default();
    writeln!(
        out,
        "{:<13} {:<28} {}",
        shown(&own.target),
        "network",
        ridge.map_or("", |_| "ridge regression")
    )?;
    let rows = ["training", "validation", "test"]
        .into_iter()
        .zip(splits(own))
        .zip(ridge.map_or([None; 3], splits));
    for ((name, own), ridge) in rows.filter(|((_, own), _)| own.is_some()) {
        writeln!(
            out,
            "  {name:<11} {:<28} {}",
            shown_error(own),
            shown_error(ridge)
        )?;
    }
    Ok(())
}

fn probe_errors(outcome: &ProbeOutcome) -> String {
    let [validation, test] = outcome.errors.by_split();
    by_split([None, validation, test], |error| {
        format!("{:.2}%", 100.0 * error)
    })
}

pub(super) fn length(length: &RunLength) -> String {
    let RunLength {
        epochs,
        model_epoch,
        seconds,
        ..
    } = *length;
    let plural = if epochs == 1 { "" } else { "s" };
    let mut text = format!("for {epochs} epoch{plural} in {seconds:.1} s");
    if model_epoch != epochs {
        text += &format!(", and kept the best, from epoch {model_epoch}");
    }
    text
}

fn class_errors(out: &mut fmt::Formatter<'_>, errors: &ClassErrors) -> fmt::Result {
    let errors = [
        Some(errors.train_error),
        errors.validation_error,
        errors.test_error,
    ];
    let errors = by_split(errors, |error| format!("{:.2}%", 100.0 * error));
    writeln!(out, "classification error: {errors}")
}

fn squared_errors(errors: &SquaredErrors) -> String {
    let errors = [
        Some(errors.train_squared_error),
        errors.validation_squared_error,
        errors.test_squared_error,
    ];
    by_split(errors, |error| format!("{error:.2}"))
}
