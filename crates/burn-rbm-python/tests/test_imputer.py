import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

from burn_rbm import RBMImputer

QUICK = {"hidden_units": "gaussian", "random_state": 0}

pytestmark = pytest.mark.filterwarnings("error::burn_rbm.RBMWarning")


@pytest.fixture(scope="module")
def normal():
    """Correlated normal columns, whose best guess for a gap is a regression on the others."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 1)) * [3, -2, 1, 5] + rng.normal(size=(400, 4)) + [100, 0, -7, 1 / 3]
    gaps = X.copy()
    gaps[::5, 0] = np.nan
    return X, gaps, RBMImputer(**QUICK).fit(gaps)


def test_numbers_are_filled_as_well_as_by_regression(normal):
    X, gaps, imputer = normal
    filled = imputer.transform(gaps)
    others = np.c_[X[:, 1:], np.ones(400)]
    best = others @ np.linalg.lstsq(others, X[:, 0], rcond=None)[0]
    assert np.std((filled - X)[::5, 0]) < 1.1 * np.std((best - X[:, 0])[::5])
    np.testing.assert_array_equal(filled[~np.isnan(gaps)], X[~np.isnan(gaps)])
    assert np.isnan(gaps).sum() == 80


def test_draws_scatter_around_the_mean(normal):
    _, gaps, imputer = normal
    rows = np.tile(gaps[0], (500, 1))
    mean = imputer.transform(rows)[:, 0].mean()
    draws = RBMImputer(strategy="sample", **QUICK).fit(gaps).transform(rows)[:, 0]
    assert draws.mean() == pytest.approx(mean, abs=0.2)
    assert 0.9 < draws.std() < 1.6


def test_another_value_may_stand_for_a_gap(normal):
    _, gaps, imputer = normal
    marked = np.nan_to_num(gaps, nan=-999)
    filled = RBMImputer(missing_values=-999, **QUICK).fit_transform(marked)
    np.testing.assert_array_equal(filled, imputer.transform(gaps))


def test_sparse_rows_stay_sparse(normal):
    _, gaps, imputer = normal
    filled = imputer.transform(scipy.sparse.csr_array(gaps))
    np.testing.assert_array_equal(filled.toarray(), imputer.transform(gaps))


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_gets_its_own_words_and_types(birds, library):
    birds["zip"] = birds["kind"].map({"owl": "007", "tit": "012", "wren": "900"})
    birds = birds.convert_dtypes()
    birds.index += 50
    gaps = birds.copy()
    for offset, column in enumerate(gaps):
        gaps.iloc[offset::17, gaps.columns.get_loc(column)] = None
    if library is pl:
        gaps = pl.DataFrame(gaps.astype(object).where(gaps.notna(), None).to_dict("list"))
    filled = RBMImputer(**QUICK).set_output(transform=library.__name__).fit_transform(gaps)
    assert list(filled.dtypes) == list(gaps.dtypes)
    for column in ["kind", "nest", "night", "sings", "zip"]:
        assert list(filled[column]) == list(birds[column])
    assert np.abs(np.array(filled["mass"]) - np.array(birds["mass"])).max() < 60
    if library is pd:
        assert filled.index.equals(birds.index)


def test_one_row_gets_the_words_of_training(birds):
    imputer = RBMImputer(**QUICK).fit(birds)
    row = pd.DataFrame(
        [{"kind": "emu", "mass": 400, "wing": 30, "nest": None, "night": None, "sings": False}]
    )
    assert imputer.transform(row).tolist() == [["emu", 400, 30, "hole", "yes", 0]]


def test_ignored_columns_pass_through(birds):
    birds.insert(0, "ring", [f"r{row}" for row in range(len(birds))])
    imputer = RBMImputer(settings={"ignore_columns": ["ring"]}, **QUICK).fit(birds)
    filled = imputer.transform(birds.assign(kind=None))
    np.testing.assert_array_equal(filled[:, :2], birds[["ring", "kind"]])
