"""scikit-learn's own checks, and its tools."""

import doctest
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

import burn_rbm
from burn_rbm import DBN, RBM, BernoulliRBM, DBNClassifier, DBNRegressor, RBMClassifier, RBMImputer

pytestmark = pytest.mark.filterwarnings("ignore::burn_rbm.RBMWarning")

ESTIMATORS = [
    BernoulliRBM(8, n_iter=3),
    RBM(6, n_iter=5),
    RBMClassifier(16, n_iter=30),
    RBMImputer(4, n_iter=5, hidden_units="bernoulli", regularizers={"lasso": 0}),
    DBN((8, 4), n_iter=5),
    DBNClassifier((16, 8), n_iter=10, finetune_iter=60),
    DBNRegressor((8,), n_iter=5, finetune_iter=5),
]
TRANSFORMERS = [estimator for estimator in ESTIMATORS if hasattr(estimator, "transform")]


def expected_failures(estimator):
    if isinstance(estimator, BernoulliRBM):
        reason = "score_samples flips a random unit of each row, so its value depends on the row's place"
        return {"check_methods_sample_order_invariance": reason, "check_methods_subset_invariance": reason}
    if isinstance(estimator, RBMImputer):
        return {}
    reason = "training draws batches and chains, so a weight of 2 equals the row twice only in distribution"
    return {f"check_sample_weight_equivalence_on_{form}_data": reason for form in ("dense", "sparse")}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_column_names_are_checked(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("estimator", TRANSFORMERS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
    ],
)
def test_checks_of_transformers(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


@pytest.mark.parametrize("library", [pd, pl])
def test_set_output_gives_frames_both_ways(birds, library):
    frame = birds if library is pd else pl.DataFrame(birds.to_dict("list"))
    model = RBM(5, n_iter=5, random_state=0).set_output(transform=library.__name__).fit(frame)
    features = model.transform(frame)
    assert list(features.columns) == [f"rbm{unit}" for unit in range(5)]
    for rows in (model.inverse_transform(features), model.sample(20, gibbs_steps=5)):
        assert isinstance(rows, library.DataFrame)
        assert list(rows.columns) == list(birds.columns)
        assert set(rows["night"]) <= {"yes", "no"}
        assert model.transform(rows).shape == (len(rows), 5)


def test_a_search_in_two_processes_finds_what_one_does(bits):
    def search(n_jobs):
        pipeline = make_pipeline(RBM(n_iter=20, random_state=0), LogisticRegression())
        return GridSearchCV(pipeline, {"rbm__n_components": [1, 8]}, cv=2, n_jobs=n_jobs).fit(*bits)

    one, two = search(1), search(2)
    assert two.best_params_ == {"rbm__n_components": 8}
    np.testing.assert_array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])


def test_a_search_can_go_by_the_likelihood(bits):
    search = GridSearchCV(RBM(4, preset="plain", random_state=0), {"n_iter": [1, 100]}, cv=2).fit(bits[0])
    assert search.best_params_ == {"n_iter": 100}


@pytest.mark.parametrize("estimator", ESTIMATORS[1:-1], ids=repr)
def test_a_pickle_keeps_the_columns_and_the_words(birds, estimator):
    X, y = birds.drop(columns="kind"), birds["kind"]
    model = clone(estimator).set_params(random_state=0).fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    X.loc[::3, "night"] = None
    method = "predict_proba" if hasattr(model, "predict") else "transform"
    np.testing.assert_array_equal(getattr(copy, method)(X), getattr(model, method)(X))


@pytest.mark.parametrize("name", ["BernoulliRBM", "DBNRegressor", "RBM", "RBMClassifier", "RBMImputer"])
def test_the_examples_in_the_docstrings(name):
    [test] = doctest.DocTestFinder(recurse=False).find(getattr(burn_rbm, name))
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted > 0
    assert outcome.failed == 0
