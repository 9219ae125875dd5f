"""`SequenceRBM` on a made-up RNA whose sites 1 and 8 pair."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import burn_rbm
from burn_rbm import RBM, SequenceRBM

PAIRS = dict(zip("ACGU", "UGCA", strict=True))
REFERENCE = "AGCAUCGACU"


@pytest.fixture(scope="module")
def family():
    rows = np.random.default_rng(0).choice(list("ACGU"), (600, 10))
    rows[:, 8] = [PAIRS[letter] for letter in rows[:, 1]]
    return ["".join(row) for row in rows]


@pytest.fixture(scope="module")
def model(family):
    return SequenceRBM(8, n_iter=300, identity=1.0, random_state=0).fit(family)


def test_the_pair_is_the_first_contact_and_the_strongest_motif(model):
    [(first, second, score), *_] = model.ranked_contacts()
    assert (first, second) == (1, 8)
    assert model.contacts()[8, 1] == model.contacts().max() == score
    assert model.letters_ == "ACGU-"
    assert set(np.square(model.motifs_).sum(axis=(0, 2)).argsort()[-2:]) == {1, 8}


def test_a_mutants_score_is_a_difference_of_free_energies(model):
    scores = model.mutations(REFERENCE, ["G2A", "G2A:C9U", "A1C"])
    own, *others = model.free_energy([REFERENCE, "AACAUCGACU", "AACAUCGAUU", "CGCAUCGACU"])
    np.testing.assert_allclose(list(scores.values()), own - np.array(others), atol=1e-3)
    assert scores["G2A"] < scores["G2A:C9U"] - 1
    singles = model.mutations({"wild/11-20": REFERENCE})
    assert len(singles) == 30
    assert singles["G12A"] == pytest.approx(scores["G2A"], abs=1e-4)
    assert model.mutations(REFERENCE, ["G6A"], first_residue=5) == pytest.approx({"G6A": scores["G2A"]})


def test_samples_keep_the_pair(model):
    cold = model.sample(100, temperature=0.5, fixed={0: "UG"}, gibbs_steps=200)
    assert {sequence[:2] for sequence in cold} == {"UG"}
    assert np.mean([sequence[8] == "C" for sequence in cold]) > 0.9


def test_it_is_the_programs_model(model, family, rbm, tmp_path):
    (tmp_path / "rna.fasta").write_text("".join(f">s{row}\n{own}\n" for row, own in enumerate(family)))
    rbm("train rna.fasta --hidden 8 --epochs 300 --identity 1 --out run")
    rbm("mutations run --reference rna.fasta --out singles.csv")
    loaded = pickle.loads(pickle.dumps(burn_rbm.load(tmp_path / "run")))
    np.testing.assert_array_equal(loaded.motifs_, model.motifs_)
    np.testing.assert_array_equal(clone(model).fit_transform(tmp_path / "rna.fasta"), model.transform(family))
    theirs = pd.read_csv(tmp_path / "singles.csv", index_col="mutant")["score"]
    assert loaded.mutations(tmp_path / "rna.fasta") == pytest.approx(dict(theirs), abs=1e-5)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (["ACGU", "ACGU", "ACG"], "3"),
        (["AC\n>x\nGU"], "one line each"),
        ([["A", "C"]], "one line each"),
        ([], "empty"),
    ],
)
def test_what_is_no_alignment_is_refused(X, message):
    with pytest.raises(ValueError, match=message):
        SequenceRBM().fit(X)


def test_a_model_of_a_table_is_refused(bits, tmp_path):
    RBM(4, n_iter=50, random_state=0).fit(bits[0]).save(tmp_path / "model")
    with pytest.raises(ValueError, match="not of an alignment"):
        SequenceRBM.load(tmp_path / "model")
