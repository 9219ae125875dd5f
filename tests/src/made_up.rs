//! Seeded numbers, and tables of them.

use std::f64::consts::TAU;
use std::fmt::Display;

use burn_rbm::Generator;

/// So many uniform numbers come from one shuffle.
const GRAINS: usize = 1 << 16;

/// A stream of random numbers that is the same on every machine.
pub struct Draws {
    generator: Generator,
    left: Vec<usize>,
}

impl Draws {
    /// The stream of this `seed`.
    pub fn new(seed: u64) -> Self {
        Self {
            generator: Generator::new(seed),
            left: Vec::new(),
        }
    }

    /// Above 0 and below 1.
    pub fn uniform(&mut self) -> f64 {
        if self.left.is_empty() {
            self.left = self.generator.permutation(GRAINS);
        }
        (self.left.pop().unwrap() as f64 + 0.5) / GRAINS as f64
    }

    /// True with this `probability`.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    /// With a mean of 0 and a variance of 1.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (TAU * self.uniform()).cos()
    }

    /// So many [`normal`](Self::normal) numbers, with this `deviation`.
    pub fn normals(&mut self, count: usize, deviation: f64) -> Vec<f64> {
        (0..count).map(|_| deviation * self.normal()).collect()
    }

    /// A Poisson count with this `mean`.
    pub fn count(&mut self, mean: f64) -> f64 {
        let mut time = 0.0;
        let is_within = |_: &u32| {
            time -= self.uniform().ln();
            time < mean
        };
        (0..).take_while(is_within).count() as f64
    }
}

/// A CSV file whose columns are named `c0`, `c1` and so on. NaN is an empty cell.
pub fn table<T: Display>(rows: &[Vec<T>]) -> String {
    let names = (0..rows[0].len()).map(|column| format!("c{column}"));
    let mut text = Vec::from_iter(names).join(",") + "\n";
    for row in rows {
        let cells = row.iter().map(|cell| cell.to_string().replace("NaN", ""));
        text += &(Vec::from_iter(cells).join(",") + "\n");
    }
    text
}
