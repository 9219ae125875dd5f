"""`BernoulliRBM` beside scikit-learn's."""

import inspect
import re

import numpy as np
import pytest
import scipy.sparse
from scipy.special import expit
from sklearn import neural_network
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import burn_rbm
from burn_rbm import BernoulliRBM

STATE = ["components_", "intercept_visible_", "intercept_hidden_", "h_samples_"]


def pair(**parameters):
    return BernoulliRBM(**parameters), neural_network.BernoulliRBM(**parameters)


def test_it_has_the_same_interface(digits):
    ours, theirs = pair()
    assert ours.get_params() == theirs.get_params()
    for name in ["__init__", "fit", "partial_fit", "transform", "gibbs", "score_samples"]:
        own, other = (inspect.signature(getattr(each, name)).parameters.values() for each in (ours, theirs))
        assert [(each.name, each.kind) for each in own] == [(each.name, each.kind) for each in other]
    for each in (ours, theirs):
        each.set_params(n_iter=1).fit(digits[0]).gibbs(digits[0])
    assert {name for name in vars(theirs) if name[0] != "_"} == set(vars(ours))
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64, bool])
def test_the_start_and_the_types_are_the_same(bits, dtype):
    X = bits[0].astype(dtype)
    ours, theirs = (each.fit(X) for each in pair(n_components=5, n_iter=0, random_state=3))
    for name in STATE:
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name), strict=True)
    ours.set_params(n_iter=1).fit(X)
    assert {getattr(ours, name).dtype for name in STATE} == {theirs.components_.dtype}
    assert ours.transform(X).dtype == theirs.transform(X).dtype


@pytest.mark.parametrize("rows", [4, 3, 9])
def test_steps_are_the_same_where_no_draw_is_in_doubt(rows):
    """Biases this large decide every visible draw, and the weights stay too small to change that."""
    rng = np.random.default_rng(0)
    ours, theirs = pair(n_components=5, batch_size=4, learning_rate=0.05, random_state=0)
    weights = rng.normal(0, 0.3, (5, 7))
    for each in (ours, theirs):
        each.components_ = weights.copy()
        each.intercept_visible_ = np.array([60.0, -60, 60, 60, -60, -60, 60])
    for batch in rng.normal(0.5, 1.5, (6, rows, 7)):
        assert ours.partial_fit(batch) is ours
        theirs.partial_fit(batch)
    assert np.abs(ours.components_ - weights).max() > 0.05
    for name in STATE[:3]:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=3e-5)


def test_fit_keeps_the_order_of_the_rows():
    """The last rows are what a fast learner remembers."""
    X = np.repeat([[1, 0], [0, 1]], 200, axis=0)
    for rows in (X, X[::-1]):
        for each in pair(n_components=1, n_iter=1, learning_rate=1.0, random_state=0):
            assert each.fit(rows).gibbs(np.zeros((200, 2))).mean(axis=0).round().tolist() == rows[-1].tolist()


def test_it_learns_as_much(digits):
    X = digits[0]

    def scores(kind):
        models = (kind(64, n_iter=5, random_state=seed).fit(X) for seed in range(4))
        return [model.score_samples(X).mean() for model in models]

    assert np.mean(scores(BernoulliRBM)) == pytest.approx(
        np.mean(scores(neural_network.BernoulliRBM)), abs=0.7
    )


def test_a_pipeline_is_as_accurate(digits):
    def accuracy(rbm):
        pipeline = make_pipeline(rbm, LogisticRegression(C=6000, solver="newton-cg"))
        return pipeline.fit(digits[0][::2], digits[1][::2]).score(digits[0][1::2], digits[1][1::2])

    ours, theirs = map(accuracy, pair(n_components=100, learning_rate=0.06, n_iter=20, random_state=0))
    assert ours > max(theirs - 0.03, 0.85)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, scipy.sparse.lil_matrix])
def test_queries_agree_on_the_same_weights(digits, form):
    X = form(digits[0][:200] * 3 - 1 * (digits[0][:200] > 0.9))
    ours, theirs = pair(n_components=20, n_iter=2, random_state=5)
    theirs.fit(digits[0])
    for name in STATE[:3]:
        setattr(ours, name, getattr(theirs, name))
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-5)
    np.testing.assert_allclose(ours.score_samples(X), theirs.score_samples(X), rtol=1e-3)


def test_gibbs_draws_from_the_transition():
    rng = np.random.default_rng(2)
    model = BernoulliRBM(2, random_state=0)
    W, b, c = rng.normal(0, 1.5, (2, 3)), rng.normal(size=3), rng.normal(size=2)
    model.components_, model.intercept_visible_, model.intercept_hidden_ = W, b, c
    start = np.array([1.0, 0.0, 0.5])
    states = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    on = expit(W @ start + c)
    expected = np.where(states, on, 1 - on).prod(axis=1) @ expit(states @ W + b)
    first, second = (model.gibbs(np.tile(start, (20_000, 1))) for _ in range(2))
    np.testing.assert_allclose(first.mean(axis=0), expected, atol=0.015)
    assert first.dtype == bool
    assert (first != second).any()
    assert model.gibbs(start).shape == (3,)


def test_the_form_of_the_data_changes_nothing(digits):
    X = digits[0][:300]
    forms = [
        X.astype(np.float32),
        np.asfortranarray(X),
        scipy.sparse.csc_matrix(X),
        X.tolist(),
        X.astype(">f8"),
    ]
    expected = BernoulliRBM(9, n_iter=2, random_state=1).fit(X).components_
    for form in forms:
        np.testing.assert_array_equal(
            BernoulliRBM(9, n_iter=2, random_state=1).fit(form).components_, expected
        )


def test_it_takes_values_far_from_0_and_1(digits):
    X = digits[0] * 1e6 - 1e5
    model = BernoulliRBM(8, n_iter=2, random_state=0).fit(X)
    assert np.abs(model.intercept_visible_).max() > 1e5
    assert np.isfinite(model.score_samples(X)).all()
    with pytest.raises(ValueError, match="32-bit float"):
        model.fit(X * 1e40)


def test_verbose_prints_each_pass_and_changes_nothing(bits, capsys):
    loud = BernoulliRBM(4, n_iter=2, verbose=True, random_state=0).fit(bits[0])
    line = r"\[BernoulliRBM\] Iteration \d, pseudo-likelihood = -\d+\.\d\d, time = \d+\.\d\ds\n"
    assert re.fullmatch(f"({line}){{2}}", capsys.readouterr().out)
    quiet = BernoulliRBM(4, n_iter=2, random_state=0).fit(bits[0])
    np.testing.assert_array_equal(loud.components_, quiet.components_)


def test_it_is_saved_as_a_model_file(digits, tmp_path):
    model = BernoulliRBM(7, n_iter=1, random_state=0).fit(digits[0])
    model.save(tmp_path / "model")
    np.testing.assert_allclose(
        burn_rbm.load(tmp_path / "model").transform(digits[0]), model.transform(digits[0])
    )


@pytest.mark.parametrize("name", STATE)
def test_attributes_of_the_wrong_shape_are_refused(bits, name):
    model = BernoulliRBM(4, n_iter=1).fit(bits[0])
    good = getattr(model, name)
    for wrong in (good[..., :-1], good[np.newaxis], good[:0]):
        setattr(model, name, wrong)
        with pytest.raises(ValueError, match=r"shape|expected|must"):
            model.partial_fit(bits[0])
