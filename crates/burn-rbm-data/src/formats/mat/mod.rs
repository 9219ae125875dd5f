//! MATLAB's MAT version 5, which `save` writes with `-v6` and `-v7`: a header, then variables,
//! each of which may be compressed. Version 4 is read too.

mod choice;
mod contents;
mod file;
mod four;
mod parts;
mod readings;
mod sparse;
mod text;
mod variable;
mod version;

use super::Format;

pub(super) const FORMAT: Format = Format {
    name: "MAT",
    has_named_arrays: true,
    recognises: |input| version::is_mat(input.bytes),
    header: None,
    dataset: |input| match version::is_four(input.bytes) {
        true => four::dataset(input),
        false => contents::dataset(input),
    },
    labels: |input| match version::is_four(input.bytes) {
        true => four::labels(input),
        false => contents::labels(input),
    },
};
