"""Every form of the same data gives the same model, and bad input a message."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

from burn_rbm import RBM, DBNClassifier, RBMClassifier, RBMImputer

pytestmark = pytest.mark.filterwarnings("ignore::burn_rbm.RBMWarning")


def weights(X):
    return RBM(4, n_iter=2, random_state=0).fit(X).components_


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


LAYOUTS = {
    "list": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "backwards": lambda X: X[::-1].copy()[::-1],
    "unaligned": unaligned,
    "masked": np.ma.masked_invalid,
    "objects": lambda X: X.astype(object),
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "csr": scipy.sparse.csr_array,
    "csc": scipy.sparse.csc_matrix,
    "coo": scipy.sparse.coo_array,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("values", ["bits", "grey", "real", "gaps"])
def test_layouts(layout, values):
    rng = np.random.default_rng(0)
    X = rng.random((70, 6), dtype=np.float32)
    X = {"bits": X.round(), "grey": X, "real": X * 9 - 3, "gaps": np.where(X < 0.1, np.nan, X * 9)}[values]
    np.testing.assert_array_equal(weights(LAYOUTS[layout](X)), weights(X))


@pytest.mark.parametrize("dtype", [*np.typecodes["AllInteger"], *np.typecodes["Float"], ">f4", ">i2"])
def test_types_of_numbers(dtype):
    X = np.random.default_rng(0).integers(0, [2, 5, 100], (50, 3))
    np.testing.assert_array_equal(weights(X.astype(dtype)), weights(X))
    np.testing.assert_array_equal(weights(np.asfortranarray(X > 1)), weights((X > 1).astype(dtype)))


def test_frames_with_words_categories_and_gaps(birds):
    for offset, column in enumerate(birds):
        birds[column] = birds[column].astype(object if column == "sings" else birds[column].dtype)
        birds.loc[offset::11, column] = None
    cells = birds.astype(object).where(birds.notna(), None)
    polars = pl.DataFrame(cells.to_dict("list"), schema_overrides={"nest": pl.Categorical})
    expected = weights(birds)
    assert expected.shape == (4, 3 + 1 + 1 + 3 + 1 + 1)
    for form in (birds.convert_dtypes(), cells, polars, cells.to_numpy(), cells.to_numpy().tolist()):
        np.testing.assert_array_equal(weights(form), expected)


def test_a_category_of_numbers_is_categorical():
    frame = pd.DataFrame({"zone": pd.Categorical([10, 25, 70] * 20), "x": np.linspace(-5, 5, 60)})
    model = RBM(2, n_iter=1).fit(frame)
    assert model.components_.shape == (2, 4)
    assert set(model.sample(50, gibbs_steps=2)[:, 0]) == {10, 25, 70}


def test_an_unseen_word_is_a_gap(birds):
    model = RBM(4, n_iter=5, random_state=0).fit(birds)
    unseen, missing = (model.transform(birds[:1].assign(kind=word)) for word in ("emu", None))
    np.testing.assert_array_equal(unseen, missing)


def test_the_data_is_left_as_it_is():
    X = np.random.default_rng(0).normal(5, 2, (60, 4)).astype(np.float32)
    before = X.copy()
    model = RBM(3, n_iter=2, settings={"holdout": 0.2}, random_state=0).fit(X)
    np.testing.assert_array_equal(X, before)
    expected = model.transform(X)
    X[:] = 0
    np.testing.assert_array_equal(model.transform(before), expected)


GOOD = np.random.default_rng(0).random((30, 3))


@pytest.mark.parametrize(
    ("estimator", "X", "message"),
    [
        (RBM(), np.where(GOOD > 0.9, np.inf, GOOD), r"X: row \d+, column \d: inf is not a finite number"),
        (RBM(), GOOD * 1e300, "too large for a 32-bit float"),
        (RBM(), pd.DataFrame({"a": []}), "no rows"),
        (RBM(), pd.DataFrame({"when": pd.date_range("2020", periods=9)}), "column 'when' holds datetime"),
        (RBM(), pd.DataFrame({"a": [[1], [2]]}), "column 'a'"),
        (RBM(), pd.DataFrame({"name": [f"n{row}" for row in range(30)]}), r'"name".*settings\["id_column"\]'),
        (RBM(visible="bernoulli"), GOOD - 1, 'column_types={"COLUMN": "gaussian"}'),
        (RBM(0), GOOD, "hidden units"),
        (RBM(-1), GOOD, "^n_components: "),
        (RBM(10**12), GOOD, "memory|at most"),
        (RBM(n_iter=2.5), GOOD, "^n_iter: "),
        (RBM(preset="best"), GOOD, "^preset: there is no preset"),
        (RBM(learning_rate=np.nan), GOOD, "learning_rate cannot be nan"),
        (RBM(learning_rate=1e9), GOOD * 9, "diverged.*lower learning_rate"),
        (RBM(regularizers={"magic": 1}), GOOD, "^regularizers: .*entropy"),
        (RBM(settings={"chains": 5}, sampler="cd"), GOOD, 'sampler="pcd"'),
        (RBM(settings={"colour": 1}), GOOD, r'settings\["colour"\]: there is no such setting'),
        (RBM(n_iter=1, settings={"epochs": 1}), GOOD, "sets already"),
        (RBM(column_types={3: "gaussian"}), GOOD, "no column of X"),
        (RBM(device="tpu"), GOOD, "device must be"),
        (RBM(device="cuda"), GOOD, "cuda"),
        (RBM(n_jobs=0), GOOD, "n_jobs"),
        (RBM(random_state=-1), GOOD, "random_state"),
        (RBMImputer(strategy="median"), GOOD, "strategy must be"),
        (RBMClassifier(objective=None), GOOD, "objective must be"),
        (DBNClassifier(finetune_settings={"hidden": 3}), GOOD, r'finetune_settings\["hidden"\]'),
    ],
)
def test_bad_input_is_a_value_error(estimator, X, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, np.arange(len(X)) % 2)


def test_a_damaged_sparse_matrix_is_refused():
    X = scipy.sparse.csr_array(GOOD)
    X.indices[5] = 99
    with pytest.raises(ValueError, match="indices do not fit"):
        RBM().fit(X)


def test_a_failed_fit_keeps_the_model(birds):
    model = RBM(3, n_iter=1).fit(birds)
    expected = model.transform(birds)
    with pytest.raises(ValueError, match="negative"):
        model.fit(GOOD, sample_weight=-np.ones(30))
    np.testing.assert_array_equal(model.transform(birds), expected)
