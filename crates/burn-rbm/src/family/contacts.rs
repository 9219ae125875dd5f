//! Which pairs of sites a model couples.

use burn::Tensor;

use super::description::letters_of;
use crate::error::{require, require_size};
use crate::tensors::{tensor, with_values};
use crate::{Rbm, Result};

/// The scores of so many sites take 400 MB.
const MOST_SITES: usize = 10_000;

/// The couplings that are held at once.
const BLOCK_VALUES: usize = 1 << 22;

/// A score for each pair of sites, row after row. A high one suggests that the two touch.
///
/// The coupling of letter `a` at site `i` with `b` at `k` is `J = Σⱼ W(i,a)ⱼ · W(k,b)ⱼ · varianceⱼ`,
/// with the [`hidden_variances`](super::Family::hidden_variances) and with each site's weights summing to
/// zero. `Fᵢₖ` is its Frobenius norm over all letters but the last, which is the gap. The score is
/// `Fᵢₖ − Fᵢ·F·ₖ / F··`, where a dot is a mean over other sites. The diagonal is 0.
pub fn contact_scores(rbm: &Rbm, hidden_variances: &[f32]) -> Result<Vec<f32>> {
    let mut scores = coupling_norms(rbm, hidden_variances)?;
    let sites = scores.len().isqrt();
    let sum = |row: &[f32]| row.iter().copied().map(f64::from).sum::<f64>();
    let sums = Vec::from_iter(scores.chunks_exact(sites).map(sum));
    let total: f64 = sums.iter().sum();
    if total == 0.0 {
        return Ok(scores);
    }
    // The sums have `sites − 1` terms each, and their total `sites` times as many.
    let scale = sites as f64 / (sites - 1) as f64 / total;
    for (first, row) in scores.chunks_exact_mut(sites).enumerate() {
        for (second, score) in row.iter_mut().enumerate() {
            if first != second {
                *score -= (sums[first] * sums[second] * scale) as f32;
            }
        }
    }
    Ok(scores)
}

/// `F`, with zeros on its diagonal.
pub(super) fn coupling_norms(rbm: &Rbm, hidden_variances: &[f32]) -> Result<Vec<f32>> {
    let [width, hidden] = rbm.dims();
    let letters = letters_of(rbm.visible_layer())?;
    let sites = width / letters;
    let expected = "at most 10,000 for contacts";
    require(sites <= MOST_SITES, "the number of sites", expected, sites)?;
    require_size("hidden variances", hidden, hidden_variances.len())?;
    let residues = letters - 1;
    let mut norms = vec![0.0; sites * sites];
    if residues == 0 {
        return Ok(norms);
    }

    let weight = rbm.mask_averaged().plain_tensors().weight;
    let weight = weight.reshape([sites, letters, hidden]);
    let centered = (weight.clone() - weight.mean_dim(1)).narrow(1, 0, residues);
    let right: Tensor<2> = centered.reshape([sites * residues, hidden]);
    let left = right.clone() * tensor(hidden_variances.to_vec(), [1, hidden], &right.device());

    let height = (BLOCK_VALUES / (sites * residues * residues)).max(1);
    for start in (0..sites).step_by(height) {
        let end = sites.min(start + height);
        let own = left
            .clone()
            .narrow(0, start * residues, (end - start) * residues);
        let earlier = right.clone().narrow(0, 0, end * residues);
        with_values(own.matmul(earlier.transpose()), |couplings| {
            for (unit, row) in couplings.chunks_exact(end * residues).enumerate() {
                let site = start + unit / residues;
                let sums = &mut norms[site * sites..][..site];
                for (sum, group) in sums.iter_mut().zip(row.chunks_exact(residues)) {
                    *sum += group
                        .iter()
                        .map(|coupling| coupling * coupling)
                        .sum::<f32>();
                }
            }
        });
    }
    for site in 0..sites {
        for earlier in 0..site {
            let norm = norms[site * sites + earlier].sqrt();
            norms[site * sites + earlier] = norm;
            norms[earlier * sites + site] = norm;
        }
    }
    Ok(norms)
}
