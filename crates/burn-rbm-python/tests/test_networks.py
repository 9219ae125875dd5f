"""Regression, class weights and convolutions."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_diabetes
from sklearn.linear_model import RidgeCV
from sklearn.metrics import precision_recall_fscore_support, root_mean_squared_error

import burn_rbm
from burn_rbm import DBN, DBNClassifier, DBNRegressor

pytestmark = pytest.mark.filterwarnings("ignore::burn_rbm.RBMWarning")


def test_a_regressor_is_about_as_good_as_ridge_on_diabetes():
    X, y = load_diabetes(return_X_y=True)
    models = [DBNRegressor(random_state=0), RidgeCV(np.logspace(-3, 2, 11))]
    own, ridge = (
        root_mean_squared_error(y[1::2], model.fit(X[::2], y[::2]).predict(X[1::2])) for model in models
    )
    assert own < 1.03 * ridge


def test_several_targets_keep_their_names_and_units(tmp_path):
    X = np.random.default_rng(0).normal(size=(600, 3))
    y = pd.DataFrame({"product": X[:, 0] * X[:, 1], "price": 1e6 + 1e4 * X[:, 2]})
    model = DBNRegressor((32,), random_state=0).fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.9
    assert [errors["target"] for errors in model.report_["linear"]["regressor"]] == ["1", "2"]
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(burn_rbm.load(tmp_path / "model").predict(X), model.predict(X))

    arrays = model.export()
    features = expit(X @ arrays["layers.0.weight"].T + arrays["layers.0.bias"])
    parts = [
        own @ arrays[f"{name}.weight"].T + arrays[f"{name}.bias"]
        for name, own in [("head", features), ("shortcut", X)]
    ]
    np.testing.assert_allclose(sum(parts), model.predict(X), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("class_weight", ["balanced", {"fault": 19}])
def test_class_weights_find_a_rare_class(class_weight):
    is_fault = np.arange(1000) % 20 == 0
    X = np.random.default_rng(0).normal(size=(1000, 2)) + 1.5 * is_fault[:, None]
    y = np.where(is_fault, "fault", "fine")
    model = DBNClassifier((8,), class_weight=class_weight, finetune_iter=30, random_state=0).fit(X, y)
    precision, recall, *_ = precision_recall_fscore_support(y, model.predict(X))
    assert recall.min() > 0.75
    if class_weight == "balanced":
        found = [[row["precision"], row["recall"]] for row in model.report_["classes"]["by_class"]]
        np.testing.assert_allclose(found, np.c_[precision, recall])


def test_convolutions_take_rows_that_are_pictures(digits, tmp_path):
    X, y = digits
    # On pictures this small and grey, pretraining finds only one filter.
    with pytest.warns(burn_rbm.RBMWarning, match="layer 1"):
        model = DBNClassifier((), conv="16x3", random_state=0).fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.96
    stack = DBN((5,), conv="2x3/1", image_shape=(4, 8, 2), n_iter=1, random_state=0).fit(X)
    assert stack.export()["convolutions.0.weight"].shape == (2, 2, 3, 3)
    stack.save(tmp_path / "stack")
    again = burn_rbm.load(tmp_path / "stack")
    assert (again.conv, again.hidden_layer_sizes) == ("2x3/1", (5,))
    np.testing.assert_array_equal(again.transform(X), stack.transform(X))
