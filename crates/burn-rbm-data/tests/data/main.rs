//! Tests of the public API, in one binary so that it is linked once.
#![cfg(test)]

mod archives;
mod arrays;
mod categorical;
mod cells;
mod empty_rows;
mod encodings;
mod excel;
mod frames;
mod gap_values;
mod gaps;
mod hints;
mod inference;
mod labels;
mod large;
mod mat_bytes;
mod matlab;
mod matrix;
mod named;
mod parquet_files;
mod patches;
mod ratings;
mod robustness;
mod safetensors;
mod sequences;
mod sources;
mod sparse;
mod streaming;
mod support;
mod tables;
mod transposed;
mod weights;
mod writing;
