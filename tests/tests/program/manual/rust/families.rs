//! The block of the guide to families.

use burn_rbm_tests::Sandbox;

#[test]
fn a_family_in_memory_gives_contacts_scores_and_sequences() {
    let fasta = ">wild/1-8\nMKVLEWDH\n>other\nMRVLDWDH\n";
    let sandbox = Sandbox::empty();
    sandbox.write("family.fasta", fasta);
    sandbox
        .rbm("train family.fasta --epochs 2 --out run")
        .succeeded();
    let fitted = burn_rbm_workflow::Fitted::load(sandbox.path("run")).unwrap();
    let (pairs, score, sequences) = using(&fitted, fasta).unwrap();

    sandbox
        .rbm("mutations run --reference family.fasta --out all.csv")
        .succeeded();
    assert!(
        sandbox
            .text("all.csv")
            .contains(&format!("\nK2R,{score}\n"))
    );
    assert_eq!(pairs, 6);
    assert!(sequences.len() == 5 && sequences.iter().all(|each| each.len() == 8));
}

#[rustfmt::skip]
fn using(fitted: &burn_rbm_workflow::Fitted, fasta: &str) -> burn_rbm_workflow::Result<(usize, f32, Vec<String>)> {
    use burn_rbm_workflow::{Data, MIN_SEPARATION, SampleSettings};

    let pairs = fitted.contacts()?.ranked(MIN_SEPARATION);
    let reference = fitted.reference(&Data::bytes("wild type", fasta))?;
    let mutants = fitted.score_variants(&reference, &Data::bytes("variants", "K2R\nK2R:E5D"))?;
    let cold = SampleSettings::default().with_count(5_u32).with_temperature(0.7);
    let sequences: Vec<String> = fitted.sample_sequences(&cold)?;

    Ok((pairs.len(), mutants.scores[0], sequences))
}
