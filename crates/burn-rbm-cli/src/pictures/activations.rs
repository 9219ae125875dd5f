//! Histograms of the hidden probabilities.

use anyhow::Result;
use burn_rbm::{Examples, Model, Output};
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{PALETTE, PANEL};

const BINS: usize = 50;

/// Of more data than this many hidden probabilities, batches are taken at even distances.
const MOST_VALUES: usize = 1 << 21;

/// All the probabilities, and below them each unit's mean.
pub(crate) fn activations_svg(model: &Model, data: &dyn Examples) -> Result<String> {
    let [_, hidden] = model.dims();
    let step = (data.dims()[0].saturating_mul(hidden) / MOST_VALUES).max(1);
    let (mut all, mut sums, mut rows) = (Histogram::up_to(1.0), vec![0.0; hidden], 0.0);
    for batch in model.outputs(data, Output::Features)?.step_by(step) {
        for row in batch?.try_into_vec_as::<f32>()?.chunks_exact(hidden) {
            for (sum, &prob) in sums.iter_mut().zip(row) {
                all.add(prob.into());
                *sum += f64::from(prob);
            }
            rows += 1.0;
        }
    }
    let largest = sums
        .iter()
        .fold(0.0, |largest: f64, sum| largest.max(sum / rows));
    let mut means = Histogram::up_to((1.1 * largest).clamp(0.01, 1.0));
    sums.iter().for_each(|sum| means.add(sum / rows));

    let mut svg = String::new();
    {
        let picture = SVGBackend::with_string(&mut svg, (PANEL.0, 2 * PANEL.1)).into_drawing_area();
        picture.fill(&WHITE)?;
        let (top, bottom) = picture.split_vertically(PANEL.1);
        let cases = format!("count, of {rows} rows × {hidden} units");
        all.draw(&top, "hidden probability", &cases)?;
        means.draw(&bottom, "a unit's mean probability", "units")?;
        picture.present()?;
    }
    Ok(svg)
}

struct Histogram {
    end: f64,
    counts: [f64; BINS],
}

impl Histogram {
    fn up_to(end: f64) -> Self {
        Self {
            end,
            counts: [0.0; BINS],
        }
    }

    fn add(&mut self, value: f64) {
        self.counts[((value / self.end * BINS as f64) as usize).min(BINS - 1)] += 1.0;
    }

    /// The counts are on a logarithmic axis, since most of a sparse code lies in the first bin.
    fn draw(&self, area: &DrawingArea<SVGBackend<'_>, Shift>, x: &str, y: &str) -> Result<()> {
        const FLOOR: f64 = 0.5;
        let highest = self.counts.iter().copied().fold(10.0, f64::max);
        let mut chart = ChartBuilder::on(area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(104)
            .build_cartesian_2d(0.0..self.end, (FLOOR..2.0 * highest).log_scale())?;
        (chart.configure_mesh())
            .x_desc(x)
            .y_desc(y)
            .y_label_formatter(&|count| format!("{count:.0}"))
            .y_labels(8)
            .label_style(("sans-serif", 16))
            .light_line_style(TRANSPARENT)
            .draw()?;
        let ([red, green, blue], width) = (PALETTE[0], self.end / BINS as f64);
        let bins = self
            .counts
            .iter()
            .enumerate()
            .filter(|(_, count)| **count > 0.0);
        chart.draw_series(bins.map(|(bin, &count)| {
            let left = bin as f64 * width;
            let corners = [(left, FLOOR), (left + 0.9 * width, count)];
            Rectangle::new(corners, RGBColor(red, green, blue).filled())
        }))?;
        Ok(())
    }
}
