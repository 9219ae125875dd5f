//! What `rbm evaluate` prints.

use std::fmt;

use burn_rbm::{
    Annealing, Evaluation, GroupLayout, Preprocessing, Topography, Units, VisibleLayer,
};
use serde::Serialize;

use super::binarization::Binarization;
use super::likelihood::{Figures, Rows};

#[derive(Serialize)]
pub(super) struct Report {
    #[serde(skip)]
    pub(super) is_classifier: bool,
    #[serde(skip)]
    pub(super) layer: VisibleLayer,
    pub(super) visible: usize,
    pub(super) hidden: usize,
    pub(super) keep_rate: f64,
    pub(super) preprocessing: Vec<Preprocessing>,
    pub(super) binarization: Binarization,
    #[serde(flatten)]
    pub(super) figures: Evaluation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) groups: Option<GroupLayout>,
    #[serde(flatten)]
    pub(super) topography: Option<Topography>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) class_error: Option<f64>,
    #[serde(flatten)]
    pub(super) likelihood: Option<Figures>,
}

const NATS: &str = "nats a row";

pub(super) fn line(
    formatter: &mut fmt::Formatter<'_>,
    name: &str,
    value: f64,
    digits: usize,
    rest: impl fmt::Display,
) -> fmt::Result {
    let line = format!("  {name:<30} {value:>10.digits$} {rest}");
    writeln!(formatter, "{}", line.trim_end())
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            visible,
            hidden,
            figures,
            ..
        } = self;
        let kind = if self.is_classifier {
            "classifier"
        } else {
            "RBM"
        };
        write!(
            out,
            "a {visible} × {hidden} {kind} on {} rows",
            figures.rows
        )?;
        for step in &self.preprocessing {
            match step {
                Preprocessing::ImageBytes => write!(out, ", divided by 255")?,
                Preprocessing::Divide { by } => write!(out, ", divided by {by}")?,
                _ => {}
            }
        }
        match (
            self.layer.has(Units::Gaussian),
            self.layer.has(Units::Bernoulli),
        ) {
            (true, false) => writeln!(out, ", with Gaussian units")?,
            (true, true) => writeln!(
                out,
                ", with Gaussian units; other numbers are {}",
                self.binarization
            )?,
            (false, _) => writeln!(out, ", {}", self.binarization)?,
        }
        if let Some(error) = self.class_error {
            line(
                out,
                "classification error",
                100.0 * error,
                2,
                "% of the rows",
            )?;
        }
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
        line(
            out,
            "mean hidden probability",
            figures.mean_activation,
            3,
            "",
        )?;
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
            self.groups.zip(self.topography.as_ref())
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
        if let Some(likelihood) = &self.likelihood {
            write!(out, "\n{likelihood}")?;
            if self.layer.has(Units::Gaussian) {
                writeln!(out, "\nThese are densities, in the data's own units.")?;
            }
            if self.is_classifier {
                writeln!(
                    out,
                    "\nThis is ln p(x), with the class summed out. A classifier has no pseudo-likelihood here."
                )?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.annealing {
            None => {
                line(out, "log-likelihood, exact", self.log_likelihood, 3, NATS)?;
            }
            Some(annealing) => {
                let within = |error: f64| format!("± {error:.3} {NATS}");
                line(
                    out,
                    "log-likelihood, forward AIS",
                    self.log_likelihood,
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
        let rows = match self.baseline_rows {
            Rows::Training => "the training rows",
            Rows::Evaluated => "these rows",
        };
        line(
            out,
            "independent columns",
            self.baseline_log_likelihood,
            3,
            format_args!("{NATS} (fitted to {rows})"),
        )?;
        if let Some((mean, rows)) = self.pseudo_likelihood.zip(self.pseudo_likelihood_rows) {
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
            chains,
            standard_error,
            effective_sample_size,
            ..
        }) = &self.annealing
        else {
            return line(out, "log Z", self.log_z, 3, "nats");
        };
        line(
            out,
            "log Z",
            self.log_z,
            3,
            format_args!("± {standard_error:.3} nats (± is one standard error)"),
        )?;
        line(
            out,
            "effective sample size",
            *effective_sample_size,
            1,
            format_args!("of {chains} chains, at {temperatures} temperatures"),
        )
    }
}
