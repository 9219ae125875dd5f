//! Which axis of an array counts its examples. SciPy's users put it first, MATLAB's put it last,
//! and Hinton's code splits it into cases and batches.

use super::variable::Variable;
use crate::error::{Parsed, Problem, counted, problem};
use crate::formats::array::describe;
use crate::formats::axes::Examples;
use crate::{Hint, Message, Orientation, ReadOptions};

/// A smaller square number, such as 16 or 64, is as likely the side of an image as its size.
const FEWEST_FLAT_PIXELS: u64 = 256;

struct Reading {
    examples: Examples,
    rows: u64,
    /// Of one example.
    shape: Vec<u64>,
}

/// The reading, and a notice if there was a choice. The shape's product must be known to fit.
pub(super) fn choose(
    variable: &Variable,
    options: &ReadOptions,
) -> Parsed<(Examples, Option<Message>)> {
    let shape = &variable.shape[..];
    if shape.len() == 2 {
        return Ok((options.orientation.into(), None));
    }
    let mut all = vec![Examples::First, Examples::Last];
    // With one case or one batch, this is one of the other two.
    if matches!(shape, [(2..), _, (2..)]) {
        all.push(Examples::Batched);
    }
    let all: Vec<Reading> = all
        .into_iter()
        .map(|examples| Reading::new(shape, examples))
        .collect();

    let mut fitting: Vec<&Reading> = all.iter().collect();
    if let Some(columns) = options.width() {
        let others = options
            .label_column
            .iter()
            .chain(&options.id_column)
            .count();
        fitting
            .retain(|reading| reading.columns() == (columns as u64).saturating_add(others as u64));
        if fitting.is_empty() {
            let fault = format!(
                "no reading of {variable} gives the expected {}",
                counted(columns, "column")
            );
            return Err(undecided(&fault, variable, &Vec::from_iter(&all)));
        }
    }
    let (reading, reason) = decide(&fitting, shape, options.orientation).ok_or_else(|| {
        undecided(
            &format!("{variable} can be read in several ways"),
            variable,
            &fitting,
        )
    })?;
    let notice = Message::from(format!("read {variable} as {}, ", reading.describe()));
    Ok((reading.examples, Some(notice.then(reason))))
}

fn decide<'a>(
    readings: &[&'a Reading],
    shape: &[u64],
    orientation: Orientation,
) -> Option<(&'a Reading, Message)> {
    let along = |examples| {
        readings
            .iter()
            .copied()
            .find(|reading| reading.examples == examples)
    };
    if let [only] = readings {
        return Some((only, "which gives the expected width".into()));
    }
    if let (Orientation::ColumnPerExample, Some(last)) = (orientation, along(Examples::Last)) {
        return Some((
            last,
            Message::from("as ")
                .then(Hint::ColumnPerExample)
                .then(" asks"),
        ));
    }
    let is_flat_square = |pixels: u64| {
        pixels >= FEWEST_FLAT_PIXELS
            && pixels.isqrt().pow(2) == pixels
            && pixels > shape[0].max(shape[2])
    };
    let square: Vec<_> = readings
        .iter()
        .filter(|reading| reading.is_square())
        .collect();
    match square[..] {
        [only] => Some(*only),
        [] => along(Examples::Batched).filter(|batched| is_flat_square(batched.columns())),
        _ => None,
    }
    .map(|reading| {
        (
            reading,
            "which gives square images; reshape it to two axes if that is wrong".into(),
        )
    })
}

fn undecided(fault: &str, variable: &Variable, readings: &[&Reading]) -> Problem {
    let recipes: Vec<String> = (readings.iter())
        .map(|reading| format!("{} for {}", reading.recipe(variable), reading.describe()))
        .collect();
    problem!(
        "{fault}; save it with an example a row, as {}",
        recipes.join(", or ")
    )
}

impl Reading {
    fn new(shape: &[u64], examples: Examples) -> Self {
        let (across, within) = examples.split(shape.len());
        Self {
            examples,
            rows: across.iter().map(|&axis| shape[axis]).product(),
            shape: within.iter().map(|&axis| shape[axis]).collect(),
        }
    }

    fn columns(&self) -> u64 {
        self.shape.iter().product()
    }

    fn is_square(&self) -> bool {
        self.shape
            .windows(2)
            .any(|sides| sides[0] == sides[1] && sides[0] > 1)
    }

    fn describe(&self) -> String {
        let place = match self.examples {
            Examples::First => "along the first axis",
            Examples::Last => "along the last axis",
            Examples::Batched => "values (case × value × batch)",
        };
        let rows = counted(self.rows as usize, "example");
        format!("{rows} of {} {place}", describe(&self.shape))
    }

    /// The MATLAB expression that gives the same matrix.
    fn recipe(&self, variable: &Variable) -> String {
        let (across, within) = self.examples.split(variable.shape.len());
        let fastest_first = across.iter().rev().chain(within.iter().rev());
        let axes = Vec::from_iter(fastest_first.map(|axis| (axis + 1).to_string())).join(" ");
        format!(
            "reshape(permute({}, [{axes}]), {}, [])",
            variable.name, self.rows
        )
    }
}
