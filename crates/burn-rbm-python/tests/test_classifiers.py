import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

import burn_rbm
from burn_rbm import DBNClassifier, RBMClassifier

pytestmark = pytest.mark.filterwarnings("ignore::burn_rbm.RBMWarning")

QUICK = [
    RBMClassifier(16, n_iter=10, random_state=0),
    DBNClassifier((16,), n_iter=20, finetune_iter=20, random_state=0),
]


@pytest.mark.parametrize("kind", [RBMClassifier, DBNClassifier])
def test_the_defaults_are_about_as_good_as_a_linear_model(digits, kind):
    X, y = digits
    linear = LogisticRegression(max_iter=500).fit(X[::2], y[::2]).score(X[1::2], y[1::2])
    assert kind(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > linear - 0.02


@pytest.mark.parametrize("estimator", QUICK, ids=repr)
@pytest.mark.parametrize(
    "names",
    [[10, -1, 2], [2.0, 30.0, 1.0], ["NA", "", " a"], ["1", "1.0", "01"], [True, False, True]],
    ids=str,
)
def test_labels_come_back_as_they_were_given(bits, estimator, names, tmp_path):
    y = np.array(names)[bits[1]]
    model = clone(estimator).fit(bits[0], y)
    np.testing.assert_array_equal(model.classes_, np.unique(y), strict=True)
    assert model.score(bits[0], y) > 0.95
    model.save(tmp_path / "model")
    assert burn_rbm.load(tmp_path / "model").predict(bits[0]).tolist() == model.predict(bits[0]).tolist()


@pytest.mark.parametrize("estimator", QUICK, ids=repr)
def test_a_class_without_weight_is_left_out(bits, estimator):
    X, y = bits
    model = clone(estimator).fit(X, y, sample_weight=y != 1)
    assert model.classes_.tolist() == [0, 2]
    assert model.score(X[y != 1], y[y != 1]) > 0.95


@pytest.mark.parametrize("mark", [-1, np.nan])
def test_rows_without_a_label_serve_pretraining(bits, mark):
    X, y = bits
    few = np.where(np.arange(len(y)) < 15, y, mark)
    model = DBNClassifier((16,), unlabelled=mark, finetune_iter=100, random_state=0).fit(X, few)
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.report_["rows"] == 15
    assert model.score(X, y) > 0.95
