//! Against plain loops, enumeration, and differences of the model's own free energy.

use burn::Tensor;

use super::contacts::coupling_norms;
use super::*;
use crate::tensors::{tensor, values};
use crate::testing::assert_close;
use crate::{Backend, Generator, Rbm, RbmConfig, RowWeights, Units, VisibleLayer, Weighted};

const LETTERS: usize = 5;
const HIDDEN: usize = 4;
const TYPES: [Units; 4] = [Units::Bernoulli, Units::Gaussian, Units::Relu, Units::Drelu];

/// All its parameters are random, and its weights have this `deviation`.
fn model(sites: usize, units: Units, deviation: f64) -> Rbm {
    let device = Backend::default().device().unwrap();
    let layer = (0..sites).fold(VisibleLayer::default(), |layer, _| {
        layer.then(Units::Categorical, LETTERS)
    });
    let config = RbmConfig::for_layer(layer, HIDDEN).with_hidden_units(Some(units));
    let rbm = config.init(&device).unwrap();
    let mut generator = Generator::new(3);
    let mut tensors = rbm.tensors().map(|own| generator.normal_like(&own) * 0.5);
    tensors.weight = tensors.weight * 2.0 * deviation;
    rbm.with_tensors(tensors)
}

fn one_hot(rbm: &Rbm, sequences: &[Vec<u8>]) -> Tensor<2> {
    let units = |&letter: &u8| (0..LETTERS as u8).map(move |own| f32::from(own == letter));
    let rows = sequences.iter().flatten().flat_map(units).collect();
    tensor(rows, [sequences.len(), rbm.dims()[0]], &rbm.device())
}

fn free_energies(rbm: &Rbm, sequences: &[Vec<u8>]) -> Vec<f64> {
    let energies = values(rbm.free_energy(one_hot(rbm, sequences)).unwrap());
    energies.into_iter().map(f64::from).collect()
}

fn random_letters(count: usize, letters: usize, generator: &mut Generator) -> Vec<u8> {
    let uniforms = generator.noise().uniforms([1, count]).into_iter();
    uniforms.map(|each| (each * letters as f32) as u8).collect()
}

/// Mutants of a few ancestors, with copies among them.
fn branches(rows: usize, sites: usize) -> Vec<Vec<u8>> {
    let generator = &mut Generator::new(1);
    let ancestors = Vec::from_iter((0..40).map(|_| random_letters(sites, 21, generator)));
    let mutant = |row: usize| {
        let mut letters = ancestors[row % 40].clone();
        let changed = generator.choose(row % 7 * sites / 30, sites);
        for (site, letter) in changed
            .into_iter()
            .zip(random_letters(sites, 21, generator))
        {
            letters[site] = letter;
        }
        letters
    };
    (0..rows).map(mutant).collect()
}

fn agreement(first: &[u8], second: &[u8]) -> usize {
    first.iter().zip(second).filter(|(a, b)| a == b).count()
}

#[test]
fn relatives_are_those_that_a_plain_loop_finds() {
    for (sites, percent) in [(10, 70), (64, 80), (150, 80), (150, 100), (30, 0)] {
        let rows = branches(300, sites);
        let identity = f64::from(percent) / 100.0;
        let found = Relatives::find(&rows.concat(), sites, identity, |_| {}).unwrap();
        let count = |row: &Vec<u8>| {
            let is_close =
                |other: &&Vec<u8>| 100 * agreement(row, other) >= percent as usize * sites;
            rows.iter().filter(is_close).count()
        };
        assert_eq!(found.counts(), Vec::from_iter(rows.iter().map(count)));
        assert!(found.effective_number() < 299.0);
    }
}

#[test]
fn no_held_out_sequence_has_a_relative_in_training() {
    let rows = branches(300, 60);
    let relatives = Relatives::find(&rows.concat(), 60, 0.8, |_| {}).unwrap();
    let [kept, held] = relatives.split(0.2, &mut Generator::new(0)).unwrap();
    assert_eq!(kept.len() + held.len(), rows.len());
    for &row in &held {
        assert!(
            kept.iter()
                .all(|&own| agreement(&rows[row], &rows[own]) < 48)
        );
    }
    let weights = held.iter().map(|&row| 1.0 / relatives.counts()[row] as f64);
    let share = weights.sum::<f64>() / relatives.effective_number();
    assert!((share - 0.2).abs() < 0.02, "{share}");

    let copies = Relatives::find(&[1; 40], 4, 0.8, |_| {}).unwrap();
    assert_eq!(copies.split(0.2, &mut Generator::new(0)), None);
}

#[test]
fn a_score_is_the_fall_in_free_energy() {
    let reference = [0, 4, 2, 1];
    let changes: [&[(usize, u8)]; 5] = [
        &[],
        &[(0, 3)],
        &[(1, 0), (3, 4)],
        &[(2, 2)],
        &[(2, 0), (2, 1)],
    ];
    let variants = changes
        .map(|all| Vec::from_iter(all.iter().map(|&(site, letter)| Mutation { site, letter })));
    let mutants = changes.map(|all| {
        let mut letters = reference.to_vec();
        all.iter()
            .for_each(|&(site, letter)| letters[site] = letter);
        letters
    });
    for units in TYPES {
        let rbm = model(4, units, 0.7).with_keep_rate(0.8).unwrap();
        let energies = free_energies(&rbm, &mutants);
        let expected = Vec::from_iter(energies.iter().map(|own| energies[0] - own));
        let landscape = Landscape::new(&rbm).unwrap();
        assert_close(
            &landscape.scores(&reference, &variants).unwrap(),
            &expected,
            1e-4,
        );
        for (site, letter) in [(4, 0), (0, 5)] {
            let wrong = [vec![Mutation { site, letter }]];
            assert!(landscape.scores(&reference, &wrong).is_err());
        }
    }
}

/// The norm of the double differences of the free energy, on average over the weighted `rows`.
fn exact_norm(rbm: &Rbm, rows: &[Vec<u8>], weights: &[f64], sites: [usize; 2]) -> f64 {
    let mut mutants = Vec::new();
    for row in rows {
        for pair in 0..LETTERS * LETTERS {
            let mut letters = row.clone();
            letters[sites[0]] = (pair / LETTERS) as u8;
            letters[sites[1]] = (pair % LETTERS) as u8;
            mutants.push(letters);
        }
    }
    let mut table = [[0.0; LETTERS]; LETTERS];
    for (energies, weight) in free_energies(rbm, &mutants)
        .chunks(LETTERS * LETTERS)
        .zip(weights)
    {
        for (cell, energy) in table.as_flattened_mut().iter_mut().zip(energies) {
            *cell -= energy * weight / weights.iter().sum::<f64>();
        }
    }
    let size = LETTERS as f64;
    let whole = table.as_flattened().iter().sum::<f64>() / (size * size);
    let mut squares = 0.0;
    for a in 0..LETTERS - 1 {
        for b in 0..LETTERS - 1 {
            let across: f64 = (0..LETTERS)
                .map(|other| table[a][other] + table[other][b])
                .sum();
            squares += (table[a][b] - across / size + whole).powi(2);
        }
    }
    squares.sqrt()
}

#[test]
fn couplings_are_the_double_differences_of_the_free_energy() {
    const SITES: usize = 4;
    let generator = &mut Generator::new(2);
    let rows = Vec::from_iter((0..6).map(|_| random_letters(SITES, LETTERS, generator)));
    let weights = RowWeights::new([1.0, 0.1, 0.5, 2.0, 0.3, 1.0]).unwrap();
    for units in TYPES {
        // The formula is exact for Gaussian units, and else for small weights.
        let (deviation, tolerance) = match units {
            Units::Gaussian => (0.7, 0.002),
            _ => (0.03, 0.04),
        };
        let rbm = model(SITES, units, deviation);
        let data = one_hot(&rbm, &rows);
        let data = Weighted::new(&data, &weights).unwrap();
        let family = Family::new(Alphabet::Rna).measured(&rbm, &data).unwrap();
        let variances = family.hidden_variances().unwrap();
        let norms = coupling_norms(&rbm, variances).unwrap();
        let scores = contact_scores(&rbm, variances).unwrap();
        let mean = |site: usize| norms[site * SITES..][..SITES].iter().sum::<f32>() / 3.0;
        let whole = norms.iter().sum::<f32>() / 12.0;
        for [first, second] in [[0, 1], [3, 0], [2, 3]] {
            let cell = first * SITES + second;
            let exact = exact_norm(&rbm, &rows, weights.values(), [first, second]);
            assert_close(&[f64::from(norms[cell]) / exact], &[1.0], tolerance);
            let corrected = norms[cell] - mean(first) * mean(second) / whole;
            assert_close(&[scores[cell]], &[f64::from(corrected)], 1e-5);
        }
    }
}

#[test]
fn the_thermostat_gives_the_enumerated_distribution() {
    const CHAINS: usize = 2000;
    const HELD: u8 = 3;
    let all = Vec::from_iter((0..25).map(|pair| vec![pair / 5, HELD, pair % 5]));
    for (units, temperature) in [(Units::Bernoulli, 0.4), (Units::Drelu, 2.0)] {
        let rbm = model(3, units, 0.5);
        let energies = free_energies(&rbm, &all).into_iter();
        let odds = Vec::from_iter(energies.map(|energy| (-energy / temperature).exp()));
        // Uneven proposals must not show in the result.
        let rates = rbm
            .base_rates(&one_hot(&rbm, &vec![vec![0, 1, 2]; 9]))
            .unwrap();
        let mut thermostat = Thermostat::new(&rbm, temperature, 0)
            .and_then(|new| new.with_base_rates(&rates))
            .and_then(|new| new.with_held_sites(vec![false, true, false]))
            .unwrap();
        let mut letters = [0, HELD, 0].repeat(CHAINS);
        thermostat.apply(&mut letters, 60, |_| {}).unwrap();
        for (sequence, own) in all.iter().zip(&odds) {
            let expected = CHAINS as f64 * own / odds.iter().sum::<f64>();
            let found = letters.chunks(3).filter(|row| row == sequence).count() as f64;
            let is_near = (found - expected).abs() < 4.0 * expected.sqrt() + 1.0;
            assert!(is_near, "{units} {sequence:?}: {found} for {expected}");
        }
    }
}
