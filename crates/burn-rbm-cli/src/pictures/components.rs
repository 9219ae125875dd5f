//! Data and samples on the data's first two principal components.

use anyhow::Result;
use burn_rbm::Fidelity;
use plotters::prelude::*;

use super::{PALETTE, PANEL, padded};

/// More of each would hide the others.
const MOST_POINTS: usize = 1500;

pub(crate) fn components_svg(fidelity: &Fidelity) -> Result<String> {
    let sets = fidelity
        .points
        .each_ref()
        .map(|points| &points[..points.len().min(MOST_POINTS)]);
    let axis = |axis: usize| {
        padded(
            sets.into_iter()
                .flatten()
                .map(move |point| point[axis].into()),
        )
    };
    let title = format!(
        "adversarial accuracy {:.2}, where 0.5 is ideal",
        fidelity.adversarial_accuracy
    );
    let mut svg = String::new();
    {
        let picture = SVGBackend::with_string(&mut svg, (PANEL.0, PANEL.0)).into_drawing_area();
        picture.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&picture)
            .caption(title, ("sans-serif", 18))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(axis(0), axis(1))?;
        (chart.configure_mesh())
            .x_desc("the data's first principal component")
            .y_desc("its second")
            .label_style(("sans-serif", 16))
            .light_line_style(TRANSPARENT)
            .draw()?;
        for ((name, points), [red, green, blue]) in
            ["data", "samples"].into_iter().zip(sets).zip(PALETTE)
        {
            let colour = RGBColor(red, green, blue);
            let dot = |&[first, second]: &[f32; 2]| {
                Circle::new((first.into(), second.into()), 3, colour.mix(0.4).filled())
            };
            chart
                .draw_series(points.iter().map(dot))?
                .label(format!("{name} ({})", points.len()))
                .legend(move |(x, y)| Circle::new((x + 10, y), 4, colour.filled()));
        }
        (chart.configure_series_labels())
            .position(SeriesLabelPosition::UpperRight)
            .label_font(("sans-serif", 16))
            .background_style(WHITE.mix(0.8))
            .draw()?;
        picture.present()?;
    }
    Ok(svg)
}
