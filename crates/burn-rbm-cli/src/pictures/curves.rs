//! Learning curves.

use anyhow::Result;
use burn_rbm::Epoch;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{PALETTE, PANEL, padded};

struct Curve<'a> {
    name: &'a str,
    points: Vec<(f64, f64)>,
}

impl<'a> Curve<'a> {
    fn new(name: &'a str, history: &[Epoch], value: impl Fn(&Epoch) -> Option<f64>) -> Self {
        let points = history
            .iter()
            .filter_map(|epoch| Some((epoch.number as f64, value(epoch)?)));
        Self {
            name,
            points: points.filter(|(_, value)| value.is_finite()).collect(),
        }
    }
}

/// For each stage, which is a prefix for its titles, a measure's name and a history: the measure by
/// epoch, and below it the penalties if there are any.
pub(crate) fn curves_svg<'a>(
    stages: impl Iterator<Item = (String, &'a str, &'a [Epoch])>,
) -> Result<String> {
    let mut panels = Vec::new();
    for (prefix, measure, history) in stages {
        let fit = vec![
            Curve::new("training", history, |epoch| Some(epoch.train)),
            Curve::new("validation", history, |epoch| epoch.validation),
        ];
        let names = history.iter().take(1).flat_map(|epoch| &epoch.penalties);
        let penalties = names.enumerate().map(|(index, (name, _))| {
            Curve::new(name, history, |epoch| Some(epoch.penalties.get(index)?.1))
        });
        let own = [(measure, fit), ("penalty", penalties.collect())];
        panels
            .extend(own.map(|(title, curves)| (format!("{prefix}{title}"), curves, history.len())));
    }
    panels.retain(|(_, curves, _)| !curves.is_empty());

    let mut svg = String::new();
    {
        let size = (PANEL.0, PANEL.1 * panels.len() as u32);
        let picture = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        picture.fill(&WHITE)?;
        for (area, (title, curves, epochs)) in
            picture.split_evenly((panels.len(), 1)).iter().zip(&panels)
        {
            panel(area, title, curves, *epochs)?;
        }
        picture.present()?;
    }
    Ok(svg)
}

fn panel(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    title: &str,
    curves: &[Curve<'_>],
    epochs: usize,
) -> Result<()> {
    let points = curves.iter().flat_map(|curve| &curve.points);
    let values = padded(points.map(|&(_, value)| value));
    let mut chart = ChartBuilder::on(area)
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(104)
        .build_cartesian_2d(0.0..epochs.max(1) as f64 + 0.5, values.clone())?;
    (chart.configure_mesh())
        .x_desc("epoch")
        .y_desc(title)
        .x_labels(10.min(epochs + 2))
        .x_label_formatter(&|epoch| format!("{epoch}"))
        .label_style(("sans-serif", 16))
        .light_line_style(TRANSPARENT)
        .draw()?;
    for (curve, [red, green, blue]) in curves
        .iter()
        .filter(|curve| !curve.points.is_empty())
        .zip(PALETTE.into_iter().cycle())
    {
        let style = RGBColor(red, green, blue).filled().stroke_width(2);
        (chart.draw_series(LineSeries::new(curve.points.iter().copied(), style).point_size(2))?)
            .label(curve.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    // Curves end on the right, where a likelihood is high and an error is low.
    let ends_high = |curve: &Curve<'_>| {
        curve
            .points
            .last()
            .is_some_and(|&(_, value)| 2.0 * value > values.start + values.end)
    };
    let corner = match curves
        .iter()
        .all(|curve| curve.points.is_empty() || ends_high(curve))
    {
        true => SeriesLabelPosition::LowerRight,
        false => SeriesLabelPosition::UpperRight,
    };
    (chart.configure_series_labels())
        .position(corner)
        .label_font(("sans-serif", 16))
        .background_style(WHITE.mix(0.8))
        .draw()?;
    Ok(())
}
