//! What an export does about the way from a file's values to the model's inputs.

use anyhow::Result;
use burn_rbm::{ModelFile, Preprocessing};

use super::Array;
use crate::console::Console;

/// The raw value above which a binary unit is on, if the model has a threshold.
pub(super) fn threshold(file: &ModelFile) -> Option<f32> {
    let mut divisor = 1.0;
    for step in file.preprocessing() {
        match *step {
            Preprocessing::Threshold { at } => return Some(at * divisor),
            step => divisor *= step.divisor(),
        }
    }
    None
}

/// Says what the exported weights take, and gives the array of any threshold.
pub(super) fn explain(file: &ModelFile, console: Console) -> Result<Option<Array>> {
    if let Some(level) = threshold(file) {
        console.note("a threshold cannot be folded into a layer: give the first 1 where a binary column's raw value is above threshold, and else 0");
        return Ok(Some(("threshold".to_owned(), vec![1], vec![level])));
    }
    if !file.input_scaling()?.is_identity() {
        console.note(
            "the first layer takes raw values: the scaling of the training data is folded into it",
        );
    }
    Ok(None)
}
