"""What `RBM` and `DBN` compute, against enumeration."""

import itertools
import pickle

import numpy as np
import pytest
from scipy.special import expit, logsumexp

from burn_rbm import DBN, RBM, RBMWarning


@pytest.fixture(scope="module")
def model(bits):
    return RBM(4, preset="plain", sampler="pcd", learning_rate=0.05, n_iter=60, random_state=0).fit(bits[0])


def free_energy(model, X):
    inputs = X @ model.components_.T.astype(float) + model.intercept_hidden_
    return -X @ model.intercept_visible_ - np.logaddexp(0, inputs).sum(axis=1)


STATES = np.array(list(itertools.product([0.0, 1.0], repeat=12)))


def test_the_ways_up_and_down(model, bits):
    features = model.transform(bits[0])
    np.testing.assert_allclose(
        features, expit(bits[0] @ model.components_.T + model.intercept_hidden_), atol=1e-5
    )
    means = expit(features @ model.components_ + model.intercept_visible_)
    np.testing.assert_allclose(model.inverse_transform(features), means, atol=1e-5)


def test_the_free_energy_sums_gaps_out(model, bits):
    X = bits[0][:20].copy()
    np.testing.assert_allclose(model.free_energy(X), free_energy(model, X), atol=1e-4)
    either = [-free_energy(model, np.c_[np.full(20, state), X[:, 1:]]) for state in (0, 1)]
    X[:, 0] = np.nan
    np.testing.assert_allclose(model.free_energy(X), -logsumexp(either, axis=0), atol=1e-4)


def test_the_score_is_the_weighted_log_likelihood(model, bits):
    each = -free_energy(model, bits[0]) - logsumexp(-free_energy(model, STATES))
    weights = np.random.default_rng(0).random(len(each)) ** 4
    assert model.score(bits[0]) == pytest.approx(each.mean(), abs=1e-4)
    assert model.score(bits[0], sample_weight=weights) == pytest.approx(
        np.average(each, weights=weights), abs=1e-4
    )
    annealed = model.evaluate(bits[0], likelihood=True, method="ais", temperatures=1000)
    assert annealed["method"] == "ais"
    assert annealed["log_likelihood"] == pytest.approx(each.mean(), abs=0.1)


def test_grey_values_are_scored_by_a_draw(model):
    expected = np.mean(-free_energy(model, STATES)) - logsumexp(-free_energy(model, STATES))
    assert model.score(np.full((4000, 12), 0.5)) == pytest.approx(expected, abs=0.3)


def test_samples_follow_the_model(model):
    shares = np.exp(-free_energy(model, STATES))
    rows = model.sample(2000, gibbs_steps=300, sampler="tempering", temperatures=5)
    np.testing.assert_allclose(rows.mean(axis=0), shares @ STATES / shares.sum(), atol=0.05)
    shares *= STATES[:, 0]
    held = model.sample(2000, fixed={0: 1}, gibbs_steps=300, sampler="tempering", temperatures=5)
    np.testing.assert_allclose(held.mean(axis=0), shares @ STATES / shares.sum(), atol=0.05)
    assert not np.array_equal(model.sample(9, random_state=1), model.sample(9, random_state=2))


def test_weights_decide_what_is_learned(bits):
    X, y = bits
    model = RBM(4, n_iter=30, random_state=0).fit(X, sample_weight=y == 0)
    alone = RBM(4, n_iter=30, random_state=0).fit(X[y == 0])
    np.testing.assert_allclose(model.free_energy(X), alone.free_energy(X), atol=1.0)
    assert model.score(X[y == 0]) > model.score(X[y == 1]) + 5


def test_rows_come_back_in_their_own_units(birds, digits):
    model = RBM(16, random_state=0).fit(birds)
    rows = model.inverse_transform(model.transform(birds))
    assert (rows[:, [0, 3, 4]] == birds[["kind", "nest", "night"]].to_numpy()).all()
    assert np.abs(rows[:, 1] - birds["mass"]).mean() < 15

    pictures = (
        np.kron(digits[0][:300].reshape(-1, 8, 8) * 255, np.ones((2, 2))).reshape(300, -1).astype(np.uint8)
    )
    model = RBM(50, n_iter=30, random_state=0).fit(pictures)
    assert np.abs(model.inverse_transform(model.transform(pictures)) - pictures).mean() < 35
    assert set(model.sample(3, gibbs_steps=5).ravel()) == {0, 255}


def test_parameters_reach_the_run(birds):
    types = {"mass": "gaussian", -1: "categorical"}
    settings = {"max_norm": np.float32(0.5), "centered": True}
    model = RBM(
        np.int64(3), column_types=types, regularizers={"weight_decay": 0.25}, n_iter=2, settings=settings
    )
    model.set_params(random_state=2).fit(birds)
    assert model.components_.shape == (3, 3 + 1 + 1 + 3 + 1 + 2)
    assert np.linalg.norm(model.components_, axis=1).max() <= 0.5001
    assert "weight-decay=0.25" in model.config_
    assert [epoch["epoch"] for epoch in model.history_] == [1, 2]


def test_a_stack_reconstructs_through_all_its_layers(bits):
    settings = {"layer": {2: {"epochs": 150}}}
    stack = DBN((10, 5), n_iter=100, settings=settings, random_state=0).fit(bits[0])
    features = stack.transform(bits[0])
    assert features.shape == (300, 5)
    assert (
        (stack.inverse_transform(features) > 0.5) == (np.arange(12) // 4 == bits[1][:, None])
    ).mean() > 0.97
    assert [epoch["layer"] for epoch in stack.history_] == [1] * 100 + [2] * 150


def test_warnings_point_at_the_caller(birds):
    with pytest.warns(RBMWarning, match=r'column "label" is trained on') as caught:
        RBM(3, n_iter=1).fit(birds.rename(columns={"kind": "label"}))
    assert caught[0].filename == __file__


def test_clusters_keep_their_shares_through_a_pickle_and_match_new_rows():
    generator = np.random.default_rng(0)
    is_rare = np.arange(1200) % 5 == 0
    rows = is_rare[:, None] ^ (generator.random((1200, 30)) < 0.02)
    model = RBM(8, preset="generative", n_iter=50, random_state=0).fit(rows[:600])
    samples = pickle.loads(pickle.dumps(model)).sample(1000, gibbs_steps=200)
    assert abs((samples.mean(1) > 0.5).mean() - 0.2) < 0.03
    assert abs(model.evaluate(rows[600:], samples=samples)["samples"]["adversarial_accuracy"] - 0.5) < 0.06
