//! Histograms of the features.

use anyhow::Result;
use burn_rbm::{Examples, Output};
use burn_rbm_workflow::Fitted;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{PALETTE, PANEL};
use crate::wording::feature_name;

const BINS: usize = 50;

/// Of more data than this many hidden probabilities, batches are taken at even distances.
const MOST_VALUES: usize = 1 << 21;

/// All the probabilities, and below them each unit's mean.
pub(crate) fn activations_svg(fitted: &Fitted, data: &dyn Examples) -> Result<String> {
    let model = fitted.file().model();
    let [_, hidden] = model.dims();
    let step = (data.dims()[0].saturating_mul(hidden) / MOST_VALUES).max(1);
    let mut values = Vec::new();
    let mut sums = vec![0.0; hidden];
    for batch in model.outputs(data, Output::Features)?.step_by(step) {
        values.extend(batch?.try_into_vec_as::<f32>()?);
    }
    let rows = values.len() / hidden;
    for row in values.chunks_exact(hidden) {
        sums.iter_mut()
            .zip(row)
            .for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let all = Histogram::of(values.iter().map(|&value| value.into()), 1.0);
    let means = Histogram::of(sums.iter().map(|sum| sum / rows as f64), 0.01);
    let name = feature_name(fitted);

    let mut svg = String::new();
    {
        let picture = SVGBackend::with_string(&mut svg, (PANEL.0, 2 * PANEL.1)).into_drawing_area();
        picture.fill(&WHITE)?;
        let (top, bottom) = picture.split_vertically(PANEL.1);
        let cases = format!("count, of {rows} rows × {hidden} units");
        all.draw(&top, &format!("hidden {name}"), &cases)?;
        means.draw(&bottom, &format!("a unit's mean {name}"), "units")?;
        picture.present()?;
    }
    Ok(svg)
}

struct Histogram {
    start: f64,
    end: f64,
    counts: [f64; BINS],
}

impl Histogram {
    /// The axis holds the values, and reaches at least from 0 to `end`.
    fn of(values: impl Iterator<Item = f64> + Clone, end: f64) -> Self {
        let values = values.filter(|value| value.is_finite());
        let start = values.clone().fold(0.0, f64::min);
        let end = values.clone().fold(end, f64::max);
        let mut counts = [0.0; BINS];
        for value in values {
            counts[(((value - start) / (end - start) * BINS as f64) as usize).min(BINS - 1)] += 1.0;
        }
        Self { start, end, counts }
    }

    /// The counts are on a logarithmic axis, since most of a sparse code lies in the first bin.
    fn draw(&self, area: &DrawingArea<SVGBackend<'_>, Shift>, x: &str, y: &str) -> Result<()> {
        const FLOOR: f64 = 0.5;
        let highest = self.counts.iter().copied().fold(10.0, f64::max);
        let mut chart = ChartBuilder::on(area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(104)
            .build_cartesian_2d(self.start..self.end, (FLOOR..2.0 * highest).log_scale())?;
        chart
            .configure_mesh()
            .x_desc(x)
            .y_desc(y)
            .y_label_formatter(&|count| format!("{count:.0}"))
            .y_labels(8)
            .label_style(("sans-serif", 16))
            .light_line_style(TRANSPARENT)
            .draw()?;
        let [red, green, blue] = PALETTE[0];
        let width = (self.end - self.start) / BINS as f64;
        let bins = self
            .counts
            .iter()
            .enumerate()
            .filter(|(_, count)| **count > 0.0);
        chart.draw_series(bins.map(|(bin, &count)| {
            let left = self.start + bin as f64 * width;
            let corners = [(left, FLOOR), (left + 0.9 * width, count)];
            Rectangle::new(corners, RGBColor(red, green, blue).filled())
        }))?;
        Ok(())
    }
}
