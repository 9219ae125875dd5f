//! MATLAB's MAT version 5, which `save` writes with `-v6` and `-v7`: a header, then variables,
//! each of which may be compressed.

mod choice;
mod contents;
mod file;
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
    dataset: contents::dataset,
    labels: contents::labels,
};
