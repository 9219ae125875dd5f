//! The small symmetric matrices of one user or one item.
//!
//! There are millions of them in a run, each far too small to be worth a tensor.

/// A symmetric matrix as its lower triangle, row after row.
#[derive(Clone, Debug)]
pub(super) struct Symmetric {
    side: usize,
    values: Vec<f64>,
}

/// `L` of `A = LLᵀ`, laid out as `A` is.
pub(super) struct Cholesky(Symmetric);

/// The values before a row, which is also the size of a matrix with so many rows.
fn start(row: usize) -> usize {
    row * (row + 1) / 2
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// `target += factor · source`.
pub(super) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

impl Symmetric {
    pub(super) fn zeros(side: usize) -> Self {
        Self {
            side,
            values: vec![0.0; start(side)],
        }
    }

    pub(super) fn get(&self, row: usize, column: usize) -> f64 {
        self.values[start(row.max(column)) + row.min(column)]
    }

    pub(super) fn add_to_diagonal(&mut self, index: usize, value: f64) {
        self.values[start(index) + index] += value;
    }

    /// Adds `vvᵀ`. A shorter `vector` counts as ending in zeros.
    pub(super) fn add_outer(&mut self, vector: &[f64]) {
        for (row, &factor) in vector.iter().enumerate() {
            add_scaled(&mut self.values[start(row)..][..=row], factor, vector);
        }
    }

    /// Adds `other`, which may be smaller, at the top left.
    pub(super) fn add(&mut self, other: &Self) {
        add_scaled(&mut self.values, 1.0, &other.values);
    }

    /// `vᵀAv`.
    pub(super) fn quadratic(&self, vector: &[f64]) -> f64 {
        let term = |(row, &factor): (usize, &f64)| {
            let left = dot(&self.values[start(row)..][..row], vector);
            factor * (2.0 * left + factor * self.get(row, row))
        };
        vector.iter().enumerate().map(term).sum()
    }

    /// The matrix must be positive definite.
    pub(super) fn cholesky(mut self) -> Cholesky {
        for row in 0..self.side {
            let (above, own) = self.values.split_at_mut(start(row));
            for column in 0..row {
                let other = &above[start(column)..][..=column];
                own[column] = (own[column] - dot(&own[..column], other)) / other[column];
            }
            own[row] = (own[row] - dot(&own[..row], own)).sqrt();
        }
        Cholesky(self)
    }
}

impl Cholesky {
    fn row(&self, row: usize) -> &[f64] {
        &self.0.values[start(row)..][..=row]
    }

    /// `A⁻¹b`.
    pub(super) fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for index in 0..self.0.side {
            let row = self.row(index);
            vector[index] = (vector[index] - dot(&row[..index], &vector)) / row[index];
        }
        for index in (0..self.0.side).rev() {
            let row = self.row(index);
            vector[index] /= row[index];
            let solved = vector[index];
            add_scaled(&mut vector[..index], -solved, row);
        }
        vector
    }

    /// `A⁻¹`, as the sum of the outer products of the rows of `L⁻¹`.
    pub(super) fn inverse(&self) -> Symmetric {
        let side = self.0.side;
        let mut inverse = Symmetric::zeros(side);
        let mut lower = vec![0.0; start(side)];
        for index in 0..side {
            let row = self.row(index);
            let (above, own) = lower.split_at_mut(start(index));
            own[index] = 1.0 / row[index];
            for earlier in 0..index {
                let factor = -row[earlier] / row[index];
                add_scaled(own, factor, &above[start(earlier)..][..=earlier]);
            }
            inverse.add_outer(&own[..=index]);
        }
        inverse
    }
}
