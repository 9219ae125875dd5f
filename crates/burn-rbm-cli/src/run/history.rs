//! `history.csv`: a row an epoch.

use burn_rbm::Epoch;

pub(super) fn history_csv(history: &[Epoch], measure: &str) -> String {
    let mut csv = format!("epoch,steps,seconds,learning_rate,train_{measure}");
    if let Some(first) = history.first() {
        csv.extend(first.validation.map(|_| format!(",valid_{measure}")));
        csv.extend(first.penalties.iter().map(|(name, _)| format!(",{name}")));
        csv.extend(structure(first).map(|(name, _)| format!(",{name}")));
    }
    for epoch in history {
        let (number, steps, seconds) = (epoch.number, epoch.steps, epoch.elapsed.as_secs_f64());
        csv += &format!("\n{number},{steps},{seconds:.4}");
        let figures = ([epoch.learning_rate, epoch.train].into_iter())
            .chain(epoch.validation)
            .chain(epoch.penalties.iter().map(|(_, value)| *value))
            .map(Some)
            .chain(structure(epoch).map(|(_, value)| value));
        // Adding zero turns −0 into 0.
        csv.extend(figures.map(|value| match value {
            Some(value) => format!(",{}", value as f32 + 0.0),
            None => ",".to_owned(),
        }));
    }
    csv + "\n"
}

/// The columns that a model with groups adds.
fn structure(epoch: &Epoch) -> impl Iterator<Item = (&'static str, Option<f64>)> {
    epoch.structure.iter().flat_map(|(figures, map)| {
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
