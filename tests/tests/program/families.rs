//! From an alignment to contacts, mutation scores and new sequences.

use burn_rbm_tests::{Draws, Sandbox};

use crate::{assert_close, number};

const SITES: usize = 12;

/// The sites that pair as the bases of a stem do, counted from 0.
const PAIRS: [[usize; 2]; 2] = [[0, 9], [2, 7]];

/// A site that always holds G.
const CONSERVED: usize = 5;

/// Short, and without the penalty that suits a real family.
const QUICK: &str = "--hidden 12 --hidden-units drelu --sampler pcd --schedule linear --epochs 60 \
                     --learning-rate 0.1 --batch-size 40 --regularizer l1b=0.01";

fn partner(base: u8) -> u8 {
    b"UGCA"[b"ACGU".iter().position(|&own| own == base).unwrap()]
}

fn hairpins(count: usize, seed: u64) -> String {
    let mut draws = Draws::new(seed);
    let record = |row| {
        let mut bases = [0; SITES].map(|_| b"ACGU"[(4.0 * draws.uniform()) as usize]);
        bases[CONSERVED] = b'G';
        for [first, second] in PAIRS {
            bases[second] = partner(bases[first]);
        }
        format!(">rna{row} made up\n{}\n", String::from_utf8_lossy(&bases))
    };
    (0..count).map(record).collect()
}

/// With `family.fasta`, and its model `run` after training with these `flags`.
fn trained(flags: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("family.fasta", hairpins(400, 0));
    sandbox
        .rbm(&format!("train family.fasta {flags} --out run"))
        .succeeded();
    sandbox
}

/// The lines below the header, split at their commas.
fn cells(sandbox: &Sandbox, name: &str) -> Vec<Vec<String>> {
    let row = |line: &str| line.split(',').map(str::to_owned).collect();
    sandbox.text(name).lines().skip(1).map(row).collect()
}

fn last_column(sandbox: &Sandbox, name: &str) -> Vec<f32> {
    let last = |row: Vec<String>| row[row.len() - 1].parse().unwrap();
    cells(sandbox, name).into_iter().map(last).collect()
}

fn sequences(sandbox: &Sandbox, name: &str) -> Vec<Vec<u8>> {
    let text = sandbox.text(name);
    text.lines().skip(1).step_by(2).map(Vec::from).collect()
}

#[test]
fn planted_pairs_show_in_contacts_mutants_samples_and_filled_letters() {
    let sandbox = trained(QUICK);

    sandbox.rbm("contacts run --out pairs.csv").succeeded();
    sandbox.rbm("contacts run --out all.npy").succeeded();
    let ranked = sandbox.values("pairs.csv");
    let (ranked, _) = ranked.as_chunks::<3>();
    let mut best = [0, 1].map(|rank| [0, 1].map(|end| ranked[rank][end] as usize - 1));
    best.sort_unstable();
    assert_eq!(best, PAIRS);
    assert!(ranked[1][2] > 3.0 * ranked[2][2], "{ranked:?}");
    assert_eq!(ranked.len(), 7 * 8 / 2);
    let matrix = sandbox.values("all.npy");
    for &[first, second, score] in ranked {
        let [first, second] = [first, second].map(|site| site as usize - 1);
        assert_eq!(
            [
                matrix[first * SITES + second],
                matrix[second * SITES + first]
            ],
            [score; 2]
        );
    }

    // Breaking a pair costs what mending it gives back.
    sandbox.write("wild.fasta", ">wild\nAACAAGAGAUAA\n");
    sandbox.write("variants.txt", "A1G\nA1G:U10C\nG6A\nA2C\n");
    sandbox
        .rbm("mutations run --reference wild.fasta --variants variants.txt --out scores.csv")
        .succeeded();
    let [broken, mended, conserved, free] = last_column(&sandbox, "scores.csv")[..] else {
        panic!("{}", sandbox.text("scores.csv"));
    };
    assert!(
        broken.max(conserved) + 1.5 < mended.min(free),
        "{}",
        sandbox.text("scores.csv")
    );

    let paired = |flags: &str| {
        let command = "sample run --count 200 --gibbs-steps 100 --fix 1=ct --out new.fasta";
        sandbox.rbm(&format!("{command} {flags}")).succeeded();
        let drawn = sequences(&sandbox, "new.fasta");
        assert!(drawn.len() == 200 && drawn.iter().all(|each| each.starts_with(b"CU")));
        drawn.iter().filter(|each| each[9] == b'G').count()
    };
    let counts = ["--temperature 4", "", "--temperature 0.3"].map(paired);
    assert!(
        counts[0] + 40 < counts[1] && counts[1] <= counts[2] && counts[2] > 195,
        "{counts:?}"
    );

    sandbox.write("unsure.a2m", ">one of two\nAAcCAANAGANAA\n");
    sandbox
        .rbm("impute run unsure.a2m --out sure.a2m")
        .succeeded();
    assert_eq!(sandbox.text("sure.a2m"), ">one of two\nAAcCAAGAGAUAA\n");
}

#[test]
fn a_mutants_score_is_the_difference_of_two_free_energies() {
    let sandbox = trained("--hidden 6 --epochs 3 --chains 20");
    // Residues 24, 25 and 29 are insertions, and the fifth site is a gap.
    sandbox.write(
        "wild.a2m",
        ">wild/24-37\nggAACuA-GAGAUAA\n>other\n..AAC.AAGAGAUAA\n",
    );
    sandbox.write(
        "variants.csv",
        "y,mutant\n1,A26G\n2,A30T:G31-\n3,WT\n4,U29A\n5,A26G:A99C\n6,A37*\n",
    );
    let outcome = sandbox
        .rbm("mutations run --reference wild.a2m --variants variants.csv --out scores.csv")
        .succeeded();
    assert!(outcome.stderr.contains("3 of the variants"), "{outcome:?}");
    let scores = last_column(&sandbox, "scores.csv");
    assert!(scores.len() == 6 && scores[3..].iter().all(|score| score.is_nan()));

    sandbox.write(
        "mutants.fasta",
        ">=a\nGACA-GAGAUAA\n>b\naact--agataa\n>c\nAACA-GAGAUAA\n",
    );
    sandbox
        .rbm("score run mutants.fasta --out energies.csv")
        .succeeded();
    assert_eq!(cells(&sandbox, "energies.csv")[0][0], "'=a");
    let energies = last_column(&sandbox, "energies.csv");
    let expected = Vec::from_iter(energies.iter().map(|own| energies[2] - own));
    assert_close(&scores[..3], &expected, 1e-4);

    sandbox
        .rbm("mutations run --reference wild.a2m --out all.csv")
        .succeeded();
    let all = cells(&sandbox, "all.csv");
    assert_eq!(all.len(), 11 * 3);
    assert_eq!(all[1], cells(&sandbox, "scores.csv")[0]);
    sandbox
        .rbm("contacts run --reference wild.a2m --out pairs.csv")
        .succeeded();
    let pairs = cells(&sandbox, "pairs.csv");
    let pair = pairs.iter().find(|pair| pair[..2] == ["5", "12"]).unwrap();
    assert_eq!(pair[3..], ["NaN", "37"]);
}

#[test]
fn what_does_not_fit_a_family_is_refused_with_its_cause() {
    let sandbox = trained("--hidden 2 --epochs 1");
    sandbox.write("wild.fasta", ">wild\nACGUAGCGAUCA\n");
    sandbox.write("short.fasta", ">wild\nACGUAGCGAUC\n");
    sandbox.write("unsure.fasta", ">wild\nACGUAGCGAUCN\n");
    sandbox.write("table.csv", "1,0\n0,1\n");
    sandbox
        .rbm("train table.csv --epochs 1 --hidden 2 --out other")
        .succeeded();
    let mutations = "mutations run --reference wild.fasta --variants list.txt --out x.csv";
    for (list, phrase) in [
        (
            "A1C\nG2A",
            "G2A does not fit the reference, whose residue 2 is C",
        ),
        ("A3C\nC4A\nG5A\nU6A", "--first-residue 3"),
        ("A101C\nC102A\nG103A\nU104A", "--first-residue 101"),
        ("A1E", "not one of the RNA letters"),
        ("A1C:A1G", "changes residue 1 twice"),
    ] {
        sandbox.write("list.txt", list);
        sandbox.rbm(mutations).failed(1, &[phrase]);
    }
    for (command, code, phrase) in [
        (
            "mutations run --reference short.fasta --out x.csv",
            1,
            "11 sites, but the model has 12",
        ),
        (
            "mutations run --reference unsure.fasta --out x.csv",
            1,
            "letter N at site 12",
        ),
        (
            "sample run --fix 11=ACG --out x.fasta",
            2,
            "past the last of the 12 sites",
        ),
        (
            "sample run --temperature 0 --out x.fasta",
            2,
            "the temperature",
        ),
        ("sample other --out x.fasta", 1, "trained on an alignment"),
        ("contacts other --out x.csv", 1, "trained on an alignment"),
        (
            "score other wild.fasta --out x.csv",
            1,
            "not trained on one",
        ),
        (
            "train table.csv --identity 0.9 --out x",
            2,
            "table.csv is not one",
        ),
        ("train family.fasta --identity 80 --out x", 2, "from 0 to 1"),
    ] {
        sandbox.rbm(command).failed(code, &[phrase]);
    }
    assert!(
        ["x", "x.csv", "x.fasta"]
            .iter()
            .all(|name| !sandbox.path(name).exists())
    );
}

#[test]
fn copies_count_once_and_a_run_repeats_from_its_config() {
    let sandbox = Sandbox::empty();
    let copies = ">copy\nAAAAAAAAAA\n".repeat(97);
    sandbox.write(
        "family.fasta",
        format!("{copies}>near\nAAAAAAAAAC\n>far\nCCCCCCCCCC\n"),
    );
    // The share of A at the first site, before any training. Each letter has one imagined row.
    for (flags, effective, share) in [
        ("", "2.0 at --identity 0.8", 1.0 / 2.0),
        ("--identity 1", "3.0 at --identity 1", 2.0 / 3.0),
        ("--identity 0", "with 10 sites\n", 98.0 / 99.0),
    ] {
        let run = format!("train family.fasta --hidden 2 --epochs 1 {flags} --out run");
        let outcome = sandbox.rbm(&run).succeeded();
        assert!(outcome.stderr.contains(effective), "{outcome:?}");
        let fitted = burn_rbm_workflow::Fitted::load(sandbox.path("run")).unwrap();
        let rates = fitted.file().base_rates().unwrap().means();
        assert_close(&rates[..1], &[(99.0 * share + 1.0) / 104.0], 1e-5);

        sandbox
            .rbm("train --config run/config.toml --out again")
            .succeeded();
        let [first, second] = ["run", "again"].map(|run| {
            let model = sandbox.bytes(&format!("{run}/model.safetensors"));
            std::fs::remove_dir_all(sandbox.path(run)).unwrap();
            model
        });
        assert!(first == second, "{flags}");
    }
}

#[test]
fn a_letter_that_training_never_saw_has_a_likelihood() {
    let sandbox = trained("--rows 0..50 --hidden 3 --epochs 1 --hidden-units bernoulli");
    let all = "ACGU-"
        .chars()
        .map(|base| format!(">{base}\nAACAA{base}AGAUAA\n"));
    sandbox.write("all.fasta", String::from_iter(all));
    sandbox.write("unsure.fasta", ">n\nAACAANAGAUAA\n");
    let likelihood = |data: &str| {
        let figures = sandbox.rbm(&format!("evaluate run {data} --likelihood --json"));
        number(&figures.json(), "/log_likelihood")
    };
    let each = (0..5).map(|row| likelihood(&format!("all.fasta --rows {row}..{}", row + 1)).exp());
    assert_close(
        &[each.sum::<f64>().ln() as f32],
        &[likelihood("unsure.fasta") as f32],
        1e-3,
    );
}

#[test]
fn odd_families_train_and_give_every_output() {
    for text in [
        ">one\nMKVLEWD\n".to_owned(),
        ">a\nM\n>b\nK\n".to_owned(),
        ">same\nACGTACGT\n".repeat(5),
        ">a\nM-------\n>b\n--------\n>c\n------KX\n".to_owned(),
    ] {
        let sandbox = Sandbox::empty();
        sandbox.write("odd.fasta", &text);
        for command in [
            "train odd.fasta --epochs 3 --out run",
            "contacts run --out all.npy",
            "contacts run --out map.png",
            "mutations run --reference odd.fasta --out map.svg",
            "sample run --count 2 --gibbs-steps 5 --temperature 0.5 --out new.fasta",
            "score run new.fasta --out scores.npy",
        ] {
            sandbox.rbm(command).succeeded();
        }
        assert_eq!(sandbox.values("scores.npy").len(), 2);
        assert!(
            sandbox
                .values("all.npy")
                .iter()
                .all(|score| score.is_finite())
        );
    }
}

#[test]
fn a_logo_has_a_units_weights_as_the_heights_of_its_letters() {
    let sandbox = trained("--hidden 1 --epochs 20 --regularizer l1b=0.01");
    let fitted = burn_rbm_workflow::Fitted::load(sandbox.path("run")).unwrap();
    let weights: Vec<f32> = fitted.file().model().filters().try_into_vec_as().unwrap();
    let svg = sandbox.text("run/logos.svg");
    // Each letter's name, and its matrix: the scales first, and the corner last.
    let letters = Vec::from_iter(svg.lines().filter_map(|line| {
        let (code, rest) = line.strip_prefix("<use xlink:href=\"#g")?.split_once('"')?;
        let numbers = rest.split(['(', ')']).nth(1)?.split(' ');
        let numbers = Vec::from_iter(numbers.map(|number| number.parse::<f32>().unwrap()));
        Some((char::from_u32(code.parse().ok()?)?, numbers))
    }));
    let [left, top] = [4, 5].map(|axis| {
        letters
            .iter()
            .map(|own| own.1[axis])
            .fold(f32::MAX, f32::min)
    });
    let stack = |site: &[f32]| site.iter().map(|weight| weight.max(0.0)).sum::<f32>();
    let peak = weights.chunks(5).map(stack).fold(0.0, f32::max);
    assert!(letters.len() > SITES);
    for (letter, matrix) in letters {
        let site = ((matrix[4] - left) / 20.0).round() as usize;
        let weight = weights[5 * site + "ACGU".find(letter).unwrap_or(4)];
        let sign = if matrix[5] + 5.0 * matrix[3] < top + 70.0 {
            1.0
        } else {
            -1.0
        };
        assert_close(&[sign * 10.0 * matrix[3] / 70.0], &[weight / peak], 0.01);
    }

    sandbox.write("wild.fasta", "><b>&\nAACAAGAGAUAA\n");
    sandbox
        .rbm("mutations run --reference wild.fasta --out map.svg")
        .succeeded();
    assert!(sandbox.text("map.svg").contains("of &lt;b&gt;&amp;<"));
}

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn a_short_run_finds_the_contacts_of_the_kunitz_domain() {
    let folder = std::path::PathBuf::from(std::env::var_os("RBM_DATA_DIR").unwrap());
    let sandbox = Sandbox::empty();
    for name in ["kunitz.fasta.gz", "kunitz-contacts.mat"] {
        sandbox.write(
            name,
            std::fs::read(folder.join("sequences").join(name)).unwrap(),
        );
    }
    sandbox
        .rbm("train kunitz.fasta.gz --epochs 30 --out run")
        .succeeded();
    sandbox.rbm("contacts run --out pairs.csv").succeeded();
    let structure = sandbox.values("kunitz-contacts.mat:cm");
    let touch =
        |pair: &&[f32]| structure[53 * (pair[0] as usize - 1) + pair[1] as usize - 1] == 40.0;
    let found = sandbox
        .values("pairs.csv")
        .chunks(3)
        .take(30)
        .filter(touch)
        .count();
    assert!(found >= 24, "{found} of 30");
}
