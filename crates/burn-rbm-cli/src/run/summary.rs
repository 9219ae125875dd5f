//! What a run prints at its end.

use std::fmt;

use burn_rbm::Topography;
use burn_rbm_workflow::{
    ClassErrors, NetworkReport, RbmReport, Report, RunLength, SquaredErrors, StackReport,
};
use serde::Serialize;

use super::Folder;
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
    let errors = squared_errors(&report.errors);
    writeln!(
        out,
        "squared reconstruction error through all layers, a row: {errors}"
    )
}

fn network(out: &mut fmt::Formatter<'_>, report: &NetworkReport) -> fmt::Result {
    let shape = shape([&report.visible].into_iter().chain(&report.widths));
    let kind = report.classifier.map_or("autoencoder", |_| "classifier");
    writeln!(
        out,
        "fine-tuned a {shape} {kind} {}",
        length(&report.length)
    )?;
    if let Some(errors) = &report.classifier {
        class_errors(out, errors)?;
    }
    if let Some(errors) = &report.autoencoder {
        writeln!(
            out,
            "squared reconstruction error, a row: {}",
            squared_errors(errors)
        )?;
    }
    Ok(())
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
