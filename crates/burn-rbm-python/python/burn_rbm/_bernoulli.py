"""A replacement for scikit-learn's `BernoulliRBM`."""

import os
import time
from collections.abc import Iterable
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._input import numbers
from ._running import RandomState, runner, whole_number

Floats = NDArray[np.floating[Any]]

_FIRST_DEVIATION = 0.01
_STATE = ("components_", "intercept_visible_", "intercept_hidden_", "h_samples_")


class BernoulliRBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A binary RBM with the interface and the algorithm of scikit-learn's `BernoulliRBM`.

    It trains by persistent contrastive divergence, on the rows in their own order. It computes in
    float32, on every core up to ``OMP_NUM_THREADS``, and gives its results the input's float type.
    A seed gives scikit-learn's first weights, but other draws after those.

    `RBM` has better defaults, and units for values that are not from 0 to 1.

    Parameters
    ----------
    n_components : int, default=256
        The number of hidden units.
    learning_rate : float, default=0.1
        The size of each step.
    batch_size : int, default=10
        The rows of a step, and the number of chains.
    n_iter : int, default=10
        The passes of `fit` over the data.
    verbose : int, default=0
        Whether `fit` prints the pseudo-likelihood after each pass.
    random_state : int or RandomState, optional
        The source of the first weights and of every draw.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The weights. You may set them and the biases yourself.
    intercept_hidden_ : ndarray of shape (n_components,)
        The hidden biases.
    intercept_visible_ : ndarray of shape (n_features,)
        The visible biases.
    h_samples_ : ndarray of shape (batch_size, n_components)
        The hidden states of the chains.
    n_features_in_ : int
        The number of columns in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if they had any.

    Examples
    --------
    >>> from burn_rbm import BernoulliRBM
    >>> BernoulliRBM(3, random_state=0).fit_transform([[1, 1, 0, 0], [0, 0, 1, 1]]).shape
    (2, 3)
    """

    components_: Floats
    intercept_hidden_: Floats
    intercept_visible_: Floats
    h_samples_: Floats
    random_state_: np.random.RandomState

    def __init__(
        self,
        n_components: int = 256,
        *,
        learning_rate: float = 0.1,
        batch_size: int = 10,
        n_iter: int = 10,
        verbose: int = 0,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train from new weights.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : ignored
            It is there for pipelines.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._check_parameters()
        X, rows = self._read(X, reset=True)
        source = check_random_state(self.random_state)
        for name, values in self._start(source, X.shape[1], _float_type(X)).items():
            setattr(self, name, values)
        seeds = _seeds(source, self.n_iter)
        if not self.verbose:
            self._train(rows, self.batch_size, seeds)
            return self
        for number, seed in enumerate(seeds, start=1):
            began = time.perf_counter()
            self._train(rows, self.batch_size, [seed])
            seconds = time.perf_counter() - began
            score = self._pseudo_likelihoods(rows, X.shape).mean()
            name = type(self).__name__
            print(f"[{name}] Iteration {number}, pseudo-likelihood = {score:.2f}, time = {seconds:.2f}s")
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Take one step, with all of `X` as its batch.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The batch. As in scikit-learn, the step is balanced only if it has `batch_size` rows.
        y : ignored
            It is there for pipelines.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._check_parameters()
        X, rows = self._read(X, reset=not hasattr(self, "components_"))
        source = self._source()
        if not all(hasattr(self, name) for name in _STATE):
            for name, values in self._start(source, X.shape[1], np.float64).items():
                setattr(self, name, getattr(self, name, values))
        self._train(rows, X.shape[0], _seeds(source, 1))
        return self

    def transform(self, X: Any) -> Floats:
        """Compute the probability that each hidden unit is on.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        features : ndarray of shape (n_samples, n_components)
            p(h = 1 | v).
        """
        core = self._core()
        X, rows = self._read(X, reset=False)
        return core.features(runner(), rows).astype(_float_type(X), copy=False)

    def gibbs(self, v: Any) -> NDArray[np.bool_]:
        """Take one Gibbs step from each row. Every call makes new draws.

        Parameters
        ----------
        v : {array-like, sparse matrix} of shape (n_samples, n_features) or (n_features,)
            The visible states to start from.

        Returns
        -------
        v_new : ndarray of bool
            The new states, in the shape of `v`.
        """
        core = self._core()
        v = check_array(v, accept_sparse="csr", ensure_2d=False, estimator=self)
        rows = _native.Rows(runner(), numbers("v", v if v.ndim == 2 else v[np.newaxis]))
        [seed] = _seeds(self._source(), 1)
        return core.gibbs(runner(), rows, seed).astype(bool).reshape(v.shape)

    def score_samples(self, X: Any) -> Floats:
        """Estimate each row's pseudo-likelihood, by flipping one random unit of it.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Rows of zeros and ones.

        Returns
        -------
        pseudo_likelihood : ndarray of shape (n_samples,)
            Higher is better.
        """
        check_is_fitted(self)
        X, rows = self._read(X, reset=False)
        return self._pseudo_likelihoods(rows, X.shape).astype(_float_type(X), copy=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file for the program ``rbm``, which `load` reads as an `RBM`.

        Parameters
        ----------
        path : path-like
            The file, such as ``model.safetensors``.
        """
        names = getattr(self, "feature_names_in_", None)
        self._core().model(None if names is None else list(names)).save(path)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _check_parameters(self) -> None:
        whole_number("n_components", self.n_components, 1)
        whole_number("batch_size", self.batch_size, 1)
        whole_number("n_iter", self.n_iter, 0)
        rate: object = self.learning_rate
        if not isinstance(rate, Real) or not 0 < float(rate) < np.inf:
            raise ValueError(f"learning_rate must be a number above 0, not {rate!r}")

    def _read(self, X: Any, reset: bool) -> tuple[Any, _native.Rows]:
        X = validate_data(self, X, accept_sparse="csr", reset=reset)
        return X, _native.Rows(runner(), numbers("X", X))

    def _source(self) -> np.random.RandomState:
        if not hasattr(self, "random_state_"):
            self.random_state_ = check_random_state(self.random_state)
        return self.random_state_

    def _start(self, source: np.random.RandomState, visible: int, dtype: Any) -> dict[str, Floats]:
        hidden = self.n_components
        weights = np.asfortranarray(source.normal(0, _FIRST_DEVIATION, (hidden, visible)), dtype)
        zeros = (np.zeros(shape, dtype) for shape in (visible, hidden, (self.batch_size, hidden)))
        return dict(zip(_STATE, (weights, *zeros), strict=True))

    def _core(self) -> _native.Classic:
        check_is_fitted(self, _STATE[:3])
        biases = map(_singles, (self.intercept_visible_, self.intercept_hidden_))
        return _native.Classic(_singles(np.transpose(self.components_)), *biases)

    def _train(self, rows: _native.Rows, batch_size: int, seeds: Iterable[int]) -> None:
        """Make a pass for each seed. An interruption keeps the last whole one."""
        dtype = _float_type(np.asarray(self.components_))
        for seed in seeds:
            chains = _singles(self.h_samples_)
            core, chains = self._core().trained(runner(), rows, chains, batch_size, self.learning_rate, seed)
            weight, *biases = core.parameters()
            for name, values in zip(_STATE, (weight.T, *biases, chains), strict=True):
                setattr(self, name, values.astype(dtype, copy=False))

    def _pseudo_likelihoods(self, rows: _native.Rows, shape: tuple[int, int]) -> NDArray[np.float32]:
        flipped = check_random_state(self.random_state).randint(0, shape[1], shape[0])
        return self._core().pseudo_likelihoods(runner(), rows, flipped.astype(np.uintp))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _float_type(X: Any) -> Any:
    return np.float32 if X.dtype == np.float32 else np.float64


def _singles(values: Any) -> NDArray[np.float32]:
    return np.ascontiguousarray(values, dtype=np.float32)


def _seeds(source: np.random.RandomState, count: int) -> list[int]:
    return [int(seed) for seed in source.randint(2**63 - 1, size=count, dtype=np.int64)]
