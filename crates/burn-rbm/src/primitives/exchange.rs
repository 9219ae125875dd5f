//! Matrices between the ranks of a team. Zeros and ones travel as bits.

use burn::tensor::Device;
use burn_rbm_kernels::Matrix;

use super::{Primitives, host_cpu};
use crate::batch::Rows;
use crate::team::Share;
use crate::tensors::tensor;
use crate::{Bits, Result, Team};

const WORD: usize = u64::BITS as usize;

/// The last byte of some packed rows.
const BITS: u8 = 0;
const FLOATS: u8 = 1;

impl Share {
    /// This rank's rows of a `whole` matrix.
    pub(crate) fn cut<P: Primitives>(&self, ops: &P, whole: &P::Matrix) -> P::Matrix {
        match self.team.is_alone() {
            true => whole.clone(),
            false => ops.select(whole, &Vec::from_iter(self.rows())),
        }
    }

    /// The inverse of [`cut`](Self::cut).
    pub(crate) fn whole<P: Primitives>(&self, ops: &P, own: &P::Matrix) -> Result<P::Matrix> {
        if self.team.is_alone() {
            return Ok(own.clone());
        }
        let matrix = ops.on_host(own);
        let rows = Some(&*matrix).filter(|_| !self.is_idle());
        let all = gather_rows(&self.team, rows, matrix.dims()[1], ops.device())?;
        Ok(ops.load_batch(all))
    }
}

/// The rows of every rank, one above the other. A rank may have none.
pub(crate) fn gather_rows(
    team: &Team,
    own: Option<&Matrix>,
    width: usize,
    device: &Device,
) -> Result<Rows> {
    let parts = team.gather(own.map(pack).unwrap_or_default())?;
    let parts = Vec::from_iter(parts.iter().filter_map(|part| part.split_last()));
    let as_bits = |bytes: &[u8]| {
        let words: Vec<u64> = bytemuck::pod_collect_to_vec(bytes);
        let rows = words.len() / width.div_ceil(WORD);
        Bits::new(words, [rows, width])
    };
    if parts.iter().all(|(form, _)| **form == BITS) {
        let bytes = Vec::from_iter(parts.iter().map(|(_, bytes)| *bytes));
        return as_bits(&bytes.concat()).map(Rows::Bits);
    }
    let mut values = Vec::new();
    for (&form, bytes) in parts {
        values.extend(match form {
            BITS => as_bits(bytes)?.values(),
            _ => bytemuck::pod_collect_to_vec(bytes),
        });
    }
    let rows = values.len() / width;
    Ok(Rows::Dense(tensor(values, [rows, width], device)))
}

/// What a `matrix` takes on its way.
pub(crate) fn packed_bytes(matrix: &Matrix) -> usize {
    let [rows, width] = matrix.dims();
    match host_cpu().is_binary(matrix) {
        true => rows * width.div_ceil(WORD) * size_of::<u64>(),
        false => rows * width * size_of::<f32>(),
    }
}

/// Replaces each of the `matrices` by its sum over the ranks, in one exchange.
pub(crate) fn sum_over<P: Primitives>(
    team: &Team,
    ops: &P,
    matrices: Vec<&mut P::Matrix>,
) -> Result<()> {
    let mut values = Vec::new();
    for matrix in &matrices {
        values.extend(ops.on_host(matrix).to_rows());
    }
    team.sum(&mut values)?;
    let mut start = 0;
    for matrix in matrices {
        let dims = ops.dims(matrix);
        let sums = &values[start..][..dims[0] * dims[1]];
        *matrix = ops.load(tensor(sums.to_vec(), dims, ops.device()));
        start += sums.len();
    }
    Ok(())
}

fn pack(matrix: &Matrix) -> Vec<u8> {
    match host_cpu().bit_rows(matrix) {
        Some(words) => [bytemuck::cast_slice(&words), &[BITS][..]].concat(),
        None => [bytemuck::cast_slice(&matrix.to_rows()), &[FLOATS][..]].concat(),
    }
}
