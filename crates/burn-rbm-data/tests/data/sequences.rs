//! Alignments, and lists of variants.

use burn_rbm_data::sequences::{Alphabet, substitutions};
use burn_rbm_data::{Dataset, Result, read_bytes, read_label_bytes};
use proptest::prelude::*;

use crate::support::*;

const CLEAN: &str = ">a first\nMKV-LE\n>b\nMRVDLE\n>c\n-KIDFE\n";

/// Each row's letters, with `?` for a missing value.
fn spelled(dataset: &Dataset) -> Vec<String> {
    let matrix = dataset.matrix();
    let mut cells = matrix.to_vec().into_iter().enumerate();
    let gaps = dataset.gaps().map(|gaps| gaps.to_vec());
    let letter = |(cell, level): (usize, f32)| match &gaps {
        Some(gaps) if gaps[cell] != 0.0 => "?",
        _ => &dataset.levels(cell % matrix.columns()).unwrap()[level as usize],
    };
    let row = |_| cells.by_ref().take(matrix.columns()).map(letter).collect();
    (0..matrix.rows()).map(row).collect()
}

#[test]
fn every_way_to_save_an_alignment_gives_the_same_rows() {
    let files = [
        CLEAN.to_owned(),
        CLEAN.to_lowercase(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', " \n\n"),
        CLEAN.replace('>', ">>"),
        CLEAN.replace('-', "."),
        CLEAN.replace('-', "~"),
        CLEAN.replace("E\n", "E*\n"),
        CLEAN.replacen("E\n", "E*\n", 1),
        CLEAN.replace("-K", "*K"),
        CLEAN.replace("V", "V\n").replace("KI", "K I"),
        format!("\u{feff}# made by hand\n; too\n{CLEAN}"),
        format!(">ss_pred\nCCHHHC\n>ss_conf\n987789\n{CLEAN}"),
        // Masked letters, A2M and A3M.
        ">a\nMKV-le\n>b\nmrvdle\n>c\n-KIDFE\n".to_owned(),
        ">a\n.MKgsV-LE\n>b\nqMR..VDLE\n>c\n.-K.tIDFE\n".to_owned(),
        ">a\nMKgsV-LE\n>b\nqMRVDLE\n>c\n-KIDFE\n".to_owned(),
    ];
    let files = files.map(String::into_bytes);
    for bytes in files.into_iter().chain([gzip(CLEAN.as_bytes())]) {
        let text = String::from_utf8_lossy(&bytes);
        let dataset = parse(&bytes).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            spelled(&dataset),
            ["MKV-LE", "MRVDLE", "-KIDFE"],
            "{text:?}"
        );
        assert_eq!(dataset.alphabet(), Some(Alphabet::Protein));
        let ids = dataset.ids().unwrap();
        assert_eq!([0, 1, 2].map(|row| ids.get(row).unwrap()), ["a", "b", "c"]);
    }
}

#[test]
fn the_fate_of_lower_case_letters_is_told_and_a_model_settles_it() {
    let doubtful = ">a\nMKvLE\n>b\nMRiLE\n";
    let inserted = read_table(doubtful, &options());
    assert_eq!(spelled(&inserted), ["MKLE", "MRLE"]);
    assert!(notices(&inserted)[0].contains("left out 2 lower-case letters"));

    let of_model = options().with_alphabet(Alphabet::Protein);
    let masked = read_table(doubtful, &of_model.with_expected_columns(5));
    assert_eq!(spelled(&masked), ["MKVLE", "MRILE"]);
    assert!(notices(&masked)[0].contains("kept 2 lower-case letters"));
}

#[test]
fn the_alphabet_follows_from_the_letters_and_stays_whole() {
    for (sequence, alphabet, expected) in [
        ("ACGTNNRACGTACGT-", Alphabet::Dna, "ACGT???ACGTACGT-"),
        ("acguuty-acgacgacg", Alphabet::Rna, "ACGUUU?-ACGACGACG"),
        ("ACGTNXBZUW", Alphabet::Protein, "ACGTN????W"),
    ] {
        let dataset = read_table(&format!(">a\n{sequence}\n"), &lenient());
        assert_eq!(dataset.alphabet(), Some(alphabet));
        assert_eq!(spelled(&dataset), [expected]);
        let levels = dataset.without_unused_levels().levels(0).unwrap().concat();
        assert_eq!(levels, alphabet.letters());
    }
    let peptide = read_table(">a\nGATTACA\n", &options().with_alphabet(Alphabet::Protein));
    assert_eq!(peptide.levels(0).unwrap().len(), 21);
    let without_gaps = read_table(">a\nM-K.\n", &options().with_gap_value("-"));
    assert_eq!(spelled(&without_gaps), ["M?K?"]);
}

#[test]
fn a_fault_is_named_with_its_sequence() {
    for (text, expected) in [
        (
            ">a\nMKV\n>b\nMKVLE\n>c\nMRVLE\n>d\nMK\n",
            "not aligned: sequence 1 (\"a\") has 3 sites, but 2 of the 4 have 5",
        ),
        (">a\nMKaV\n>b\nMKV\n>c\nMKVLe\n", "(\"c\") has 4 sites"),
        (">a\nMKV\n>b\nMRV\n>c", "sequence 3 (\"c\") has 0 sites"),
        (">a\nMKVLE\n>b\nMKVL3\n", "(\"b\") has \"3\" at position 5"),
        (">a\nMKVLE\n>b\nMKéLE\n", "has \"é\" at position 3"),
        (
            ">a\nACGTACGTAC\n>b\nACGTAEGTAC\n",
            "\"E\" at site 6, which is no letter of DNA",
        ),
        (">a\n>b\n", "no sequences"),
        ("# STOCKHOLM 1.0\na MKV\n//\n", "a Stockholm alignment"),
        (&format!(">a\n{}\n", "A".repeat(40_001)), "limit of 40000"),
    ] {
        assert_refused(text, &lenient(), expected);
    }
    let of_model = options().with_expected_columns(5);
    assert_refused(CLEAN, &of_model, "was not trained on one");
    let of_family = of_model.with_alphabet(Alphabet::Protein);
    assert_refused(CLEAN, &of_family, "has 6 sites, but the model has 5");
    assert_refused(CLEAN, &options().with_label_column("last"), "no columns");
}

#[test]
fn a_table_that_starts_with_the_mark_of_a_header_is_a_table() {
    for text in [
        ">50,<50\n1,0\n",
        ">50\n1\n0\n",
        ">50,kind\nyes,cat\nno,cat\n",
    ] {
        assert_eq!(read_table(text, &lenient()).alphabet(), None);
    }
}

#[test]
fn a_kept_sequence_counts_its_insertions_and_is_filled_in_place() {
    let text = ">p/24-29 kinase\nhpM-.KXe\n>q\n..XLaKV.\n";
    let dataset = read_table(text, &lenient().with_text_kept());
    let sequence = dataset.sequence(0).unwrap();
    assert_eq!((&*sequence.name, sequence.first_number), ("p/24-29", 24));
    let letters = String::from_iter(sequence.residues.iter().map(|each| each.letter));
    let sites = Vec::from_iter(sequence.residues.iter().map(|each| each.site));
    assert_eq!(letters, "HPMKXE");
    assert_eq!(sites, [None, None, Some(0), Some(2), Some(3), None]);

    let written = filled(&dataset, &[0.0, 19.0], "a2m");
    assert_eq!(written, b">p/24-29 kinase\nhpM-.KAe\n>q\n..YLaKV.\n");
}

fn variants(text: &str) -> Result<Vec<String>> {
    let names = read_label_bytes("input", text.as_bytes(), &options().with_variants())?;
    Ok(names.iter().map(str::to_owned).collect())
}

#[test]
fn variants_are_found_in_any_list_or_table() {
    for text in [
        "V29A\nV29A:K30R\nWT\n",
        "# made by hand\r\nV29A\r\n\r\nV29A,K30R\r\nwt",
        "mutant,fitness\nV29A,0.1\n\"V29A,K30R\",-2\nWT,0\n",
        "Table 1\n\nid;change;fitness\n1;v29a;0,1\n2;V29A+K30R;\n3;WT;0\n",
        "hgvs\tmutant\np.Val29Cys\tV29A\np.Val29Cys\tV29A/K30R\np.=\tWT\n",
        "p.Val29Ala 0.5\np.[Val29Ala;Lys30Arg] 0.2\n_wt 1\n",
    ] {
        let names = variants(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        let found = Vec::from_iter(names.iter().map(|name| substitutions(name)));
        assert_eq!(
            found,
            ["V29A", "V29A:K30R", "WT"].map(substitutions),
            "{text:?}"
        );
    }
    for (text, expected) in [
        ("V29A\nK30\nK30R\n", "line 2: \"K30\" is no variant"),
        ("V29\nK30R\n", "line 1: \"V29\" is no variant"),
        ("mutant,y\nV29A,1\n,2\n", "line 3: \"\" is no variant"),
        ("mutant,y\nV29A,1\nV29A,K30R,2\n", "both hold variants"),
        ("one,two,y\nV29A,K30R,1\n", "both hold variants"),
        ("a,b\n1,2\n", "it has no variants"),
        (CLEAN, "(FASTA) holds no variants"),
    ] {
        assert_error(variants(text), expected);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_text_like_an_alignment_gives_whole_rows_or_one_line(
        text in ">[ab/1-]{0,4}\n([ACXacu.*>é ;-]{0,4}[\n\r]{0,2}){0,8}"
    ) {
        match read_bytes("input", text.as_bytes(), &lenient().with_text_kept()) {
            Ok(dataset) if dataset.alphabet().is_some() => {
                let last = spelled(&dataset).len() - 1;
                let sites = dataset.sequence(last).unwrap().residues.into_iter();
                prop_assert!(sites.flat_map(|each| each.site).all(|site| site < dataset.matrix().columns()));
            }
            Ok(_) => {}
            error => assert_error(error, "input: "),
        }
    }

    #[test]
    fn any_text_like_variants_gives_variants_or_one_line(
        text in "((V29A|WT|p\\.|del|[é9=*\"#])[:,;\t \n]{0,2}){1,8}"
    ) {
        match variants(&text) {
            Ok(names) => prop_assert!(names.iter().all(|name| substitutions(name).is_some())),
            error => assert_error(error, "input: "),
        }
    }
}
