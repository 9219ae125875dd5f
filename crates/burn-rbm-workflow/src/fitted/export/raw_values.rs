//! What an export does about the way from a file's values to the model's inputs.

use burn_rbm::{ModelFile, Preprocessing};

use super::Array;
use crate::error::Result;
use crate::observer::{Note, Observer};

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
pub(super) fn explain(file: &ModelFile, observer: &dyn Observer) -> Result<Option<Array>> {
    if let Some(level) = threshold(file) {
        observer.note(Note::ExportedThreshold);
        return Ok(Some(Array::vector("threshold", vec![level])));
    }
    if !file.input_scaling()?.is_identity() {
        observer.note(Note::ExportedScaling);
    }
    Ok(None)
}
