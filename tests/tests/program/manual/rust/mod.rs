//! The Rust blocks, each word for word amid what it takes for granted. The README's is a doctest.
//!
//! The files import none of the library's names, so a block must bring its own imports.

mod families;
mod in_burn;
mod library;
mod workflow;

use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::{Backend, Rbm, RbmConfig};
use burn_rbm_tests::pages;

#[test]
fn every_rust_block_is_in_a_test() {
    let bare = |code: &str| code.replace(char::is_whitespace, "");
    let tests = bare(concat!(
        include_str!("families.rs"),
        include_str!("in_burn.rs"),
        include_str!("library.rs"),
        include_str!("workflow.rs")
    ));
    for page in pages().iter().filter(|page| page.path != "README.md") {
        for block in page.blocks.iter().filter(|block| block.language == "rust") {
            assert!(
                tests.contains(&bare(&block.code)),
                "{}: {block:#?}",
                page.path
            );
        }
    }
}

fn flex() -> Device {
    Backend::Flex.device().unwrap()
}

fn new_rbm(visible: usize, hidden: usize) -> Rbm {
    RbmConfig::new(visible, hidden).init(&flex()).unwrap()
}

/// Rows whose ones are in their even or their odd columns, by turns.
fn stripes(rows: usize, columns: usize) -> Tensor<2> {
    let cells = (0..rows * columns).map(|cell| ((cell / columns + cell % columns) % 2) as f32);
    tensor(cells.collect(), columns)
}

fn tensor(cells: Vec<f32>, columns: usize) -> Tensor<2> {
    let rows = cells.len() / columns;
    Tensor::from_data(TensorData::new(cells, [rows, columns]), &flex())
}

fn values<const AXES: usize>(tensor: Tensor<AXES>) -> Vec<f32> {
    tensor.try_into_vec_as().unwrap()
}
