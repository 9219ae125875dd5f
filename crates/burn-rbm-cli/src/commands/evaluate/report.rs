//! What `rbm evaluate` prints.

use std::fmt;

use burn_rbm::{Annealing, Fidelity, Model, Preprocessing, Topography, Units};
use burn_rbm_workflow::{
    BaselineRows, DeepEvaluation, Evaluated, Fitted, LikelihoodFigures, Method, RbmEvaluation,
    TargetError,
};
use serde::Serialize;

use crate::pictures::shown;
use crate::tables;
use crate::wording::{feature_name, shape};

#[derive(Serialize)]
pub(super) struct Report<'a> {
    #[serde(skip)]
    pub(super) fitted: &'a Fitted,
    #[serde(flatten)]
    pub(super) figures: Evaluated,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.figures {
            Evaluated::Rbm(report) => rbm(out, self.fitted, report)?,
            Evaluated::Deep(report) => deep(out, self.fitted.file().model(), report)?,
        }
        if let Some(table) = self.figures.classes() {
            tables::classes(out, table)?;
        }
        self.figures
            .samples()
            .map_or(Ok(()), |fidelity| samples(out, fidelity))
    }
}

const NATS: &str = "nats a row";

fn line(
    formatter: &mut fmt::Formatter<'_>,
    name: &str,
    value: f64,
    digits: usize,
    rest: impl fmt::Display,
) -> fmt::Result {
    let line = format!("  {name:<30} {value:>10.digits$} {rest}");
    writeln!(formatter, "{}", line.trim_end())
}

fn rows(count: usize, total_weight: Option<f64>) -> String {
    match total_weight {
        Some(_) => format!("{count} weighted rows"),
        None => format!("{count} rows"),
    }
}

fn rbm(out: &mut fmt::Formatter<'_>, fitted: &Fitted, report: &RbmEvaluation) -> fmt::Result {
    let model = fitted.file().model();
    let is_classifier = model.classes().is_some();
    let layer = model.input_layer();
    let RbmEvaluation {
        visible,
        hidden,
        figures,
        ..
    } = report;
    let kind = if is_classifier { "classifier" } else { "RBM" };
    write!(
        out,
        "a {visible} × {hidden} {kind} on {}",
        rows(figures.rows, figures.total_weight)
    )?;
    for step in &report.preprocessing {
        match step {
            Preprocessing::ImageBytes => write!(out, ", divided by 255")?,
            Preprocessing::Divide { by } => write!(out, ", divided by {by}")?,
            _ => {}
        }
    }
    let others = match (layer.has(Units::Gaussian), layer.has_whole_numbers()) {
        (true, true) => Some("Gaussian and whole-number"),
        (true, false) => Some("Gaussian"),
        (false, true) => Some("whole-number"),
        (false, false) => None,
    };
    let binarization = &report.binarization;
    match (others, layer.has(Units::Bernoulli)) {
        (Some(kind), false) => writeln!(out, ", with {kind} units")?,
        (Some(kind), true) => {
            writeln!(out, ", with {kind} units; other numbers are {binarization}")?
        }
        (None, _) => writeln!(out, ", {binarization}")?,
    }
    class_error(out, report.class_error)?;
    line(
        out,
        "reconstruction cross-entropy",
        figures.cross_entropy,
        3,
        NATS,
    )?;
    line(
        out,
        "squared reconstruction error",
        figures.squared_error,
        3,
        "a row",
    )?;
    line(out, "free energy", figures.free_energy, 3, NATS)?;
    let mean = format!("mean hidden {}", feature_name(fitted));
    line(out, &mean, figures.mean_activation, 3, "")?;
    if fitted.gives_probabilities() {
        line(
            out,
            "active hidden units",
            figures.active_units,
            1,
            "a row (probability above 0.5)",
        )?;
        line(out, "dead hidden units", figures.dead_units as f64, 0, "")?;
        line(
            out,
            "saturated hidden units",
            figures.saturated_units as f64,
            0,
            "",
        )?;
    }
    let live = "(weights above a quarter of the largest)";
    line(out, "live hidden units", figures.live_units as f64, 0, live)?;
    let of_rows = figures.activation_sparseness;
    line(
        out,
        "sparseness of activations",
        of_rows,
        3,
        "(Hoyer, a row)",
    )?;
    let of_units = figures.weight_sparseness;
    line(
        out,
        "sparseness of weights",
        of_units,
        3,
        "(Hoyer, a live unit)",
    )?;
    if let Some((groups, Topography { tof, order, .. })) =
        report.groups.zip(report.topography.as_ref())
    {
        line(out, "TOF", *tof, 5, format_args!("a row (groups {groups})"))?;
        for (name, figure) in [
            ("order: same group", order.same),
            ("order: next groups", order.next),
            ("order: far apart", order.far),
        ] {
            if let Some(figure) = figure {
                line(out, name, figure, 3, "(correlation of squared responses)")?;
            }
        }
    }
    if let Some(likelihood) = &report.likelihood {
        writeln!(out)?;
        likelihoods(out, likelihood)?;
        if let Some(gaps) = likelihood.gaps {
            writeln!(
                out,
                "\nRows with gaps count by their known values. There are {}, of which {} are annealed.",
                gaps.rows, gaps.annealed_rows
            )?;
        }
        if layer.has(Units::Gaussian) {
            writeln!(out, "\nThese are densities, in the data's own units.")?;
        }
        if is_classifier {
            writeln!(
                out,
                "\nThis is ln p(x), with the class summed out. A classifier has no pseudo-likelihood here."
            )?;
        }
    }
    Ok(())
}

fn samples(out: &mut fmt::Formatter<'_>, fidelity: &Fidelity) -> fmt::Result {
    writeln!(out, "\nthe samples beside the data")?;
    for (name, agreement) in [
        ("RMSE of column means", fidelity.means),
        ("RMSE of pair covariances", fidelity.covariances),
    ] {
        let correlation = agreement
            .correlation
            .map(|value| format!("(correlation {value:.3})"));
        line(
            out,
            name,
            agreement.rmse,
            4,
            correlation.unwrap_or_default(),
        )?;
    }
    let rows = fidelity.compared_rows;
    let rest =
        format!("on {rows} of each (0.5 is ideal, less is copying, and more tells them apart)");
    line(
        out,
        "adversarial accuracy",
        fidelity.adversarial_accuracy,
        3,
        rest,
    )
}

fn class_error(out: &mut fmt::Formatter<'_>, error: Option<f64>) -> fmt::Result {
    let Some(error) = error else {
        return Ok(());
    };
    line(
        out,
        "classification error",
        100.0 * error,
        2,
        "% of the rows",
    )
}

fn likelihoods(out: &mut fmt::Formatter<'_>, report: &LikelihoodFigures) -> fmt::Result {
    let of_gaps = report.gaps.map_or(0.0, |gaps| gaps.standard_error);
    let within = |error: f64| format!("± {:.3} {NATS}", error.hypot(of_gaps));
    let interval = report
        .log_likelihood_interval
        .filter(|_| report.directions_disagree);
    if let Some([lowest, highest]) = interval {
        let rest = format!("to {highest:.3} {NATS}, since the two directions disagree");
        line(out, "log-likelihood, from", lowest, 3, rest)?;
    }
    match &report.annealing {
        None if report.method == Method::Exact => {
            line(out, "log-likelihood, exact", report.log_likelihood, 3, NATS)?;
        }
        None => {
            let name = "log-likelihood, gaps by AIS";
            line(out, name, report.log_likelihood, 3, within(0.0))?;
        }
        Some(annealing) => {
            line(
                out,
                "log-likelihood, forward AIS",
                report.log_likelihood,
                3,
                within(annealing.standard_error),
            )?;
            line(
                out,
                "log-likelihood, reverse AIS",
                annealing.reverse_log_likelihood,
                3,
                within(annealing.reverse_standard_error),
            )?;
        }
    }
    let rows = match report.baseline_rows {
        BaselineRows::Training => "the training rows",
        BaselineRows::Evaluated => "these rows",
    };
    line(
        out,
        "independent columns",
        report.baseline_log_likelihood,
        3,
        format_args!("{NATS} (fitted to {rows})"),
    )?;
    if let Some((mean, rows)) = report.pseudo_likelihood.zip(report.pseudo_likelihood_rows) {
        line(
            out,
            "log pseudo-likelihood",
            mean,
            3,
            format_args!("{NATS} (on {rows} rows)"),
        )?;
    }
    let Some(Annealing {
        temperatures,
        rungs,
        chains,
        standard_error,
        effective_sample_size,
        ..
    }) = &report.annealing
    else {
        return line(out, "log Z", report.log_z, 3, "nats");
    };
    line(
        out,
        "log Z",
        report.log_z,
        3,
        format_args!("± {standard_error:.3} nats (± is one standard error)"),
    )?;
    line(
        out,
        "effective sample size",
        *effective_sample_size,
        1,
        match rungs {
            0 => format!("of {chains} chains, at {temperatures} temperatures"),
            _ => format!("of {chains} chains, in {temperatures} steps along the model's ladder"),
        },
    )
}

fn deep(out: &mut fmt::Formatter<'_>, model: &Model, report: &DeepEvaluation) -> fmt::Result {
    let kind = match model {
        Model::Dbn(_) => "stack",
        Model::DeepClassifier(_) => "classifier",
        Model::Autoencoder(_) => "autoencoder",
        Model::DeepRegressor(_) => "regressor",
        Model::ConvStack(_) => "convolutional stack",
        _ => "network",
    };
    let shape = shape([&report.visible].into_iter().chain(&report.widths));
    let rows = rows(report.rows, report.total_weight);
    writeln!(out, "a {shape} {kind} on {rows}")?;
    class_error(out, report.class_error)?;
    for TargetError { target, error, .. } in &report.targets {
        writeln!(
            out,
            "  {}: {}",
            shown(target),
            tables::regression_error(*error)
        )?;
    }
    if let Some(error) = report.squared_error {
        line(
            out,
            "squared reconstruction error",
            error,
            3,
            "a row, through all layers",
        )?;
    }
    if !report.layers.is_empty() {
        writeln!(
            out,
            "\n  layer  units  cross-entropy  mean probability  dead  saturated"
        )?;
    }
    for ((number, width), layer) in (1..).zip(&report.widths).zip(&report.layers) {
        writeln!(
            out,
            "  {number:>5} {width:>6} {:>14.3} {:>17.3} {:>5} {:>10}",
            layer.cross_entropy, layer.mean_activation, layer.dead_units, layer.saturated_units
        )?;
    }
    Ok(())
}
