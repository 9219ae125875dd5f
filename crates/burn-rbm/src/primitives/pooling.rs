//! Cutting rows into pieces and pooling blocks of rows, as tensor operations.

use burn::Tensor;
use burn::tensor::{IndexingUpdateOp, Int, TensorData};
use burn_rbm_kernels::{Cut, Pooling};

pub(super) fn gather(rows: Tensor<2>, cut: &Cut) -> Tensor<2> {
    let [count, _] = rows.dims();
    let [pieces, length] = cut.dims();
    let columns = columns(cut, &rows);
    rows.select(1, columns).reshape([count * pieces, length])
}

pub(super) fn scatter(pieces: Tensor<2>, cut: &Cut) -> Tensor<2> {
    let [in_a_row, length] = cut.dims();
    let count = pieces.dims()[0] / in_a_row;
    let zeros = Tensor::zeros([count, cut.width()], (&pieces.device(), pieces.dtype()));
    let columns = columns(cut, &pieces);
    let values = pieces.reshape([count, in_a_row * length]);
    zeros.select_assign(1, columns, values, IndexingUpdateOp::Add)
}

fn columns(cut: &Cut, beside: &Tensor<2>) -> Tensor<1, Int> {
    let columns = Vec::from_iter(cut.columns().map(|column| column as i32));
    let count = columns.len();
    Tensor::from_data(TensorData::new(columns, [count]), &beside.device())
}

/// `[blocks, rows of a block, columns]`.
fn blocks(maps: Tensor<2>, block: usize) -> Tensor<3> {
    let [rows, columns] = maps.dims();
    maps.reshape([rows / block, block, columns])
}

/// For each block, `ln(1 + Σ e^logit)`.
pub(crate) fn block_log_sums(logits: Tensor<2>, block: usize) -> Tensor<2> {
    let logits = blocks(logits, block);
    let top = logits.clone().detach().max_dim(1).clamp_min(0.0);
    let sums = (logits - top.clone()).exp().sum_dim(1) + (-top.clone()).exp();
    (sums.log() + top).squeeze_dim(1)
}

pub(super) fn block_probs(logits: Tensor<2>, block: usize) -> Tensor<2> {
    let log_sums = block_log_sums(logits.clone(), block).unsqueeze_dim(1);
    (blocks(logits, block) - log_sums).exp().flatten(0, 1)
}

/// The `uniforms` have a row for each block.
pub(super) fn block_draw(probs: Tensor<2>, block: usize, uniforms: Tensor<2>) -> Tensor<2> {
    let sums = blocks(probs, block).cumsum(1);
    let is_reached = uniforms
        .unsqueeze_dim::<3>(1)
        .expand(sums.dims())
        .lower(sums.clone());
    firsts(sums.zeros_like().mask_fill(is_reached, 1.0)).flatten(0, 1)
}

pub(super) fn pool(maps: Tensor<2>, block: usize, pooling: Pooling) -> Tensor<2> {
    let maps = blocks(maps, block);
    let pooled = match pooling {
        Pooling::Max => maps.max_dim(1),
        Pooling::Sum => maps.sum_dim(1),
    };
    pooled.squeeze_dim(1)
}

pub(super) fn unpool(slopes: Tensor<2>, maps: Tensor<2>, pooling: Pooling) -> Tensor<2> {
    let block = maps.dims()[0] / slopes.dims()[0];
    let maps = blocks(maps, block);
    let shares = match pooling {
        Pooling::Max => {
            let is_top = maps
                .clone()
                .max_dim(1)
                .expand(maps.dims())
                .equal(maps.clone());
            firsts(maps.zeros_like().mask_fill(is_top, 1.0))
        }
        Pooling::Sum => maps,
    };
    (shares * slopes.unsqueeze_dim(1)).flatten(0, 1)
}

/// Of the ones in each block, the first alone.
fn firsts(marks: Tensor<3>) -> Tensor<3> {
    marks
        .clone()
        .mask_fill(marks.cumsum(1).greater_elem(1.0), 0.0)
}
