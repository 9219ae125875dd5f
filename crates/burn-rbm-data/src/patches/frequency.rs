//! Whitening in the frequency domain.
//!
//! The amplitudes of natural pictures fall as 1/f, so a gain of f levels them. The factor
//! exp(−(f/0.4)⁴) then removes the highest frequencies, which are mostly noise.

use std::f64::consts::PI;
use std::sync::Arc;

use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

/// In cycles a pixel.
const CUTOFF: f64 = 0.4;

fn gain(frequency: f64) -> f64 {
    frequency * (-(frequency / CUTOFF).powi(4)).exp()
}

/// Filters a picture as if it were mirrored at its borders, so that no edge wraps around to the
/// opposite one. A cosine transform does that without storing the mirror images.
pub(super) fn whiten(pixels: &mut [f32], width: usize) {
    let height = pixels.len() / width;
    let (mut across, mut down) = (Cosines::new(width), Cosines::new(height));
    for row in pixels.chunks_exact_mut(width) {
        across.analyse(row);
    }
    let mut column = vec![0.0; height];
    for x in 0..width {
        for (y, value) in column.iter_mut().enumerate() {
            *value = pixels[y * width + x];
        }
        down.analyse(&mut column);
        for (y, value) in column.iter_mut().enumerate() {
            *value *= gain(across.frequency(x).hypot(down.frequency(y))) as f32;
        }
        down.synthesize(&mut column);
        for (y, &value) in column.iter().enumerate() {
            pixels[y * width + x] = value;
        }
    }
    for row in pixels.chunks_exact_mut(width) {
        across.synthesize(row);
    }
}

/// The cosine transform of a line, by a Fourier transform of twice its length.
struct Cosines {
    fourier: Arc<dyn Fft<f64>>,
    /// For each frequency, the turn of half a pixel that puts the mirror at the line's edge.
    shifts: Vec<Complex64>,
    buffer: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl Cosines {
    fn new(length: usize) -> Self {
        let fourier = FftPlanner::new().plan_fft_forward(2 * length);
        let shift = |index| Complex64::cis(-PI * index as f64 / (2 * length) as f64);
        Self {
            shifts: (0..length).map(shift).collect(),
            buffer: vec![Complex64::ZERO; 2 * length],
            scratch: vec![Complex64::ZERO; fourier.get_inplace_scratch_len()],
            fourier,
        }
    }

    fn frequency(&self, index: usize) -> f64 {
        index as f64 / self.buffer.len() as f64
    }

    /// Replaces pixels by the amplitudes of their cosines.
    fn analyse(&mut self, line: &mut [f32]) {
        let mirrored = line.iter().chain(line.iter().rev());
        for (slot, &value) in self.buffer.iter_mut().zip(mirrored) {
            *slot = f64::from(value).into();
        }
        self.fourier
            .process_with_scratch(&mut self.buffer, &mut self.scratch);
        let length = line.len() as f64;
        for ((value, term), shift) in line.iter_mut().zip(&self.buffer).zip(&self.shifts) {
            *value = ((term * shift).re / length) as f32;
        }
        line[0] /= 2.0;
    }

    /// Replaces amplitudes by the sum of their cosines.
    fn synthesize(&mut self, line: &mut [f32]) {
        self.buffer.fill(Complex64::ZERO);
        for ((slot, &value), shift) in self.buffer.iter_mut().zip(&*line).zip(&self.shifts) {
            *slot = shift * f64::from(value);
        }
        self.fourier
            .process_with_scratch(&mut self.buffer, &mut self.scratch);
        for (value, term) in line.iter_mut().zip(&self.buffer) {
            *value = term.re as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    fn picture([width, height]: [usize; 2], pixel: impl Fn(f64, f64) -> f64) -> Vec<f32> {
        let at = |index| pixel((index % width) as f64 + 0.5, (index / width) as f64 + 0.5);
        (0..width * height).map(|index| at(index) as f32).collect()
    }

    #[test]
    fn a_sinusoid_is_scaled_by_the_gain_at_its_frequency() {
        // The gains are f·exp(−(f/0.4)⁴) at f = 0, 0.1, 0.2, 0.4 and 0.5.
        for (across, down, gain) in [
            (0.0, 0.0, 0.0),
            (0.1, 0.0, 0.099_610),
            (0.0, 0.2, 0.187_883),
            (0.4, 0.0, 0.147_152),
            (0.3, 0.4, 0.043_519),
        ] {
            let wave = picture([40, 25], |x, y| {
                (TAU * across * x).cos() * (TAU * down * y).cos()
            });
            let mut filtered = wave.clone();
            whiten(&mut filtered, 40);
            for (found, wave) in filtered.iter().zip(wave) {
                assert!((found - gain * wave).abs() < 2e-6, "{across} {down}");
            }
        }
    }

    #[test]
    fn an_edge_does_not_wrap_around() {
        let mut step = picture([61, 7], |x, _| f64::from(x > 30.0));
        whiten(&mut step, 61);
        // Wrapped around, the borders would be as strong an edge as the one in the middle.
        assert!(step[0].abs().max(step[60].abs()) < 0.1 * step[30].abs());
    }
}
