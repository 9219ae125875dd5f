//! `history.csv`: a row an epoch.

use burn_rbm::Epoch;
use burn_rbm_workflow::{Stage, SwapRates, measure_name};

type Cells = Vec<(String, String)>;

/// The columns are those of all the stages, and a stage leaves the others' empty.
pub(super) fn history_csv(stages: &[Stage]) -> String {
    let rows = stages
        .iter()
        .flat_map(|stage| stage.history.iter().map(|epoch| cells(stage, epoch)));
    let rows = Vec::from_iter(rows);
    let mut names = Vec::from_iter(stages.iter().take(1).flat_map(leading_names));
    for (name, _) in rows.iter().flatten() {
        names.extend((!names.contains(name)).then(|| name.clone()));
    }
    let mut csv = names.join(",") + "\n";
    for row in &rows {
        let cell = |name| {
            row.iter()
                .find(|(own, _)| own == name)
                .map_or("", |(_, cell)| cell)
        };
        csv += &(Vec::from_iter(names.iter().map(cell)).join(",") + "\n");
    }
    csv
}

fn leading_names(stage: &Stage) -> Vec<String> {
    let layer = stage.layer.map(|_| "layer");
    let names = layer
        .into_iter()
        .chain(["epoch", "steps", "seconds", "learning_rate"]);
    let train = format!("train_{}", measure_name(stage.measure));
    names.map(str::to_owned).chain([train]).collect()
}

fn cells(stage: &Stage, epoch: &Epoch) -> Cells {
    // Adding zero turns −0 into 0.
    let figure = |value: f64| (value as f32 + 0.0).to_string();
    let leading = stage
        .layer
        .map(|layer| layer.to_string())
        .into_iter()
        .chain([
            epoch.number.to_string(),
            epoch.steps.to_string(),
            format!("{:.4}", epoch.elapsed.as_secs_f64()),
            figure(epoch.learning_rate),
            figure(epoch.train),
        ]);
    let valid = format!("valid_{}", measure_name(stage.measure));
    let figures = epoch
        .validation
        .map(|value| (valid, value))
        .into_iter()
        .chain(epoch.penalties.iter().cloned())
        .map(|(name, value)| (name, figure(value)));
    let structure = structure(epoch)
        .map(|(name, value)| (name.to_owned(), value.map(figure).unwrap_or_default()));
    let swaps = SwapRates::new(&epoch.swap_rates)
        .into_iter()
        .flat_map(|rates| {
            [
                ("swap_rate_mean", rates.mean()),
                ("swap_rate_lowest", rates.lowest()),
            ]
        });
    leading_names(stage)
        .into_iter()
        .zip(leading)
        .chain(figures)
        .chain(swaps.map(|(name, value)| (name.to_owned(), figure(value))))
        .chain(structure)
        .collect()
}

/// The columns that a model with groups adds.
fn structure(epoch: &Epoch) -> impl Iterator<Item = (&'static str, Option<f64>)> {
    epoch
        .evaluation
        .iter()
        .zip(&epoch.topography)
        .flat_map(|(figures, map)| {
            [
                ("squared_error", Some(figures.squared_error)),
                ("live_units", Some(figures.live_units as f64)),
                ("activation_sparseness", Some(figures.activation_sparseness)),
                ("weight_sparseness", Some(figures.weight_sparseness)),
                ("tof", Some(map.tof)),
                ("order_same", map.order.same),
                ("order_next", map.order.next),
                ("order_far", map.order.far),
            ]
        })
}
