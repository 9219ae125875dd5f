"""An RBM or a stack of them, as a transformer and as a generative model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array

from ._base import Layers, OneLayer
from ._input import numbers, weights
from ._rows import RowMaker
from ._running import RandomState, as_json, mapping, seed, whole_number

# The most values that `sample` draws: 8 GiB.
MOST_VALUES = 2**31

# These methods take their settings as keywords of the same names.
CHAIN_KEYWORDS = {name: name for name in ("sampler", "temperatures", "gibbs_steps")}
_MEASURE_KEYWORDS = {name: name for name in ("likelihood", "method", "temperatures", "chains", "binarize")}
_SCORE_HINTS = {"temperatures": "evaluate's temperatures"}


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, RowMaker):
    """The way up to the features, and the ways down."""

    def transform(self, X: Any) -> NDArray[np.float32]:
        """Compute each row's features.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Rows with the columns of the training data. They may have gaps.

        Returns
        -------
        features : ndarray of shape (n_samples, n_components)
            The means of the top hidden units, in float32.
        """
        return self._fitted().features(*self._new_rows(X))

    def inverse_transform(self, X: Any) -> Any:
        """Compute the rows that some features stand for.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_components)
            Features, as `transform` gives them.

        Returns
        -------
        rows : ndarray of shape (n_samples, n_features)
            A number gets its mean in the data's own units, and a category its likeliest value. The
            array holds objects if there are words. After `set_output` it is a frame.
        """
        model = self._fitted()
        features = check_array(X, dtype=(np.float32, np.float64), estimator=self)
        return self._rows(model.decode(self._runner(), numbers("X", features)))

    def sample(
        self,
        n_samples: int = 1,
        *,
        fixed: Mapping[str | int, object] | None = None,
        gibbs_steps: int | None = None,
        sampler: str | None = None,
        temperatures: int | None = None,
        random_state: RandomState = None,
    ) -> Any:
        """Draw new rows. A model with ``preset="generative"`` gives the best.

        Parameters
        ----------
        n_samples : int, default=1
            The number of rows. Each has a chain of its own.
        fixed : dict, optional
            The value to hold each of some columns at, by their names or positions. A stack takes none.
        gibbs_steps : int, default=2000
            The steps of each chain.
        sampler : {"gibbs", "tempering", "trajectory"}, optional
            Whether a chain is cooled from the columns' base rates, swaps with hotter copies, or climbs the
            model's ladder. The default is the last if the model has one, and else the first.
        temperatures : int, default=30
            Those of tempering, which it implies.
        random_state : int or RandomState, optional
            The seed of the chains, in place of the estimator's own.

        Returns
        -------
        rows : ndarray of shape (n_samples, n_features)
            It holds objects if there are words. After `set_output` it is a frame.
        """
        model = self._fitted()
        settings = {
            "count": whole_number("n_samples", n_samples, 1, MOST_VALUES // self.n_features_in_),
            "fix": [f"{self._cited(column)}={value}" for column, value in mapping("fixed", fixed).items()],
            "gibbs_steps": gibbs_steps,
            "sampler": sampler,
            "temperatures": temperatures,
            "seed": seed(self.random_state if random_state is None else random_state),
        }
        own = self._runner(CHAIN_KEYWORDS | {"fix": "fixed", "preset": "preset"})
        return self._rows(model.sample(own, as_json(settings)))

    def evaluate(
        self,
        X: Any,
        sample_weight: Any = None,
        *,
        samples: Any = None,
        likelihood: bool = False,
        method: str | None = None,
        temperatures: int | None = None,
        chains: int | None = None,
        binarize: str | None = None,
    ) -> dict[str, Any]:
        """Measure the model on some rows, as ``rbm evaluate`` does.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            The rows.
        sample_weight : array-like of shape (n_samples,), optional
            How much each counts.
        samples : {array-like, sparse matrix, DataFrame} of shape (n_rows, n_features), optional
            Rows to compare with `X`, such as those of `sample`. Their figures have the key ``"samples"``.
        likelihood : bool, default=False
            Whether to measure the log-likelihood too, with its errors. A stack has none.
        method : {"auto", "exact", "ais"}, default="auto"
            How to find the partition function.
        temperatures, chains : int, default=20000 and 100
            Those of annealing, each way. The default steps grow while the two ways disagree.
        binarize : {"threshold", "sample", "none"}, optional
            How values between 0 and 1 become binary, if not as in training.

        Returns
        -------
        figures : dict
            What the program prints with ``--json``.
        """
        table = self._table(X)
        settings = {
            "likelihood": likelihood,
            "method": method,
            "temperatures": temperatures,
            "chains": chains,
            "binarize": binarize,
        }
        figures = self._model.evaluate(
            self._runner(_MEASURE_KEYWORDS),
            as_json(self._reading()),
            (table.data(), weights(sample_weight, table.rows)),
            None if samples is None else self._table(samples).data(),
            as_json(settings),
        )
        return dict(json.loads(figures))

    def _cited(self, column: str | int) -> str:
        """Name a column as the program does."""
        if isinstance(column, str):
            return column
        position = whole_number("a position in fixed", column, 0, self.n_features_in_ - 1)
        names = getattr(self, "feature_names_in_", None)
        return str(position + 1 if names is None else names[position])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


@dataclass(repr=False, eq=False)
class RBM(Transformer, OneLayer):
    """A restricted Boltzmann machine for any table, with the defaults of the program ``rbm``.

    Each column gets a type of unit that suits its values, and is scaled inside the model. Gaps need
    no filling. A parameter that is None comes from the preset or from the data, and `config_` says
    what it was.

    Parameters
    ----------
    n_components : int, optional
        The number of hidden units.
    preset : str, optional
        The settings to start from. The default gives good features, and ``"generative"`` good
        samples and likelihoods. ``rbm presets`` lists the others.
    hidden_units : {"bernoulli", "gaussian", "relu", "drelu"}, optional
        The type of the hidden units.
    visible : {"auto", "bernoulli", "gaussian", "categorical", "ordinal", "count"}, optional
        The type of the columns that `column_types` does not name.
    column_types : dict, optional
        One of those types for each of some columns, by their names or their positions from 0.
    regularizers : dict, optional
        The strength of each of some penalties, such as ``{"entropy": 1e-4}``. 0 removes a preset's.
    dropout : float, optional
        The share of the hidden units to drop for each row.
    sampler : {"cd", "pcd", "renewed", "tempering", "trajectory"}, optional
        Where the chains of training start.
    gibbs_steps : int, optional
        Their steps for each gradient.
    n_iter : int, optional
        The passes over the data.
    batch_size : int, optional
        The rows of a step.
    learning_rate : float, optional
        The rate at the first step. One that is left open is lowered if training diverges.
    momentum : float, optional
        That of SGD, from 0 to below 1.
    settings : dict, optional
        Any other flags of ``rbm train``, such as ``{"centered": True, "patience": 5}``.
    device : {"cpu", "gpu", "flex", "ndarray", "wgpu", "cuda"}, default="cpu"
        Where it computes. The package must have been built with that backend.
    n_jobs : int, optional
        The threads, on which no result depends. None takes every core, up to ``OMP_NUM_THREADS``.
    verbose : int, default=0
        Whether to print the progress, and the decisions that follow from the data.
    random_state : int or RandomState, optional
        An integer is the program's ``--seed``.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_visible)
        The weights. They take scaled values, and a categorical column has a unit for each level.
        `export` gives weights for raw values.
    intercept_visible_ : ndarray of shape (n_visible,)
        The visible biases.
    intercept_hidden_ : ndarray of shape (n_components,)
        The hidden biases.
    config_ : str
        Every setting of the run, as the text of the program's config file.
    history_ : list of dict
        The figures of each epoch.
    report_ : dict
        The figures at the end of the run.
    n_iter_ : int
        The epochs that were run.
    n_features_in_ : int
        The number of columns in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if they had any.

    Examples
    --------
    >>> from burn_rbm import RBM
    >>> pets = [["cat", 4.1], ["dog", 21.5], ["cat", 3.6], ["dog", None], ["cat", 5.0], ["dog", 30.2]]
    >>> RBM(4, random_state=0).fit(pets).transform([["dog", 25.0]]).shape
    (1, 4)
    """

    _KINDS: ClassVar[tuple[str, ...]] = ("rbm",)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train a new model.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Numbers, words or categories, with NaN or None for a gap.
        y : ignored
            It is there for pipelines.
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts. A weight of 2 is the row twice.

        Returns
        -------
        self
            The fitted estimator.
        """
        table = self._training_table(X)
        return self._keep_for(table, *self._train(table, None, weights(sample_weight, table.rows)))

    def free_energy(self, X: Any) -> NDArray[np.float32]:
        """Compute each row's free energy. The highest mark the most unusual rows.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            The rows. Any gaps are summed out.

        Returns
        -------
        free_energy : ndarray of shape (n_samples,)
            The negative log-likelihood, but for a constant of the model.
        """
        return self._fitted().free_energies(*self._new_rows(X)).ravel()

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Compute the mean log-likelihood of some rows, in nats.

        It is exact for up to about 25 units in the smaller layer. Otherwise it is found by annealing,
        which takes from seconds to minutes and warns if it cannot be trusted. `evaluate` gives its errors.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            The rows. Values between 0 and 1 in a binary column are made binary by one seeded draw.
        y : ignored
            It is there for pipelines.
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts.

        Returns
        -------
        log_likelihood : float
            Higher is better.
        """
        table = self._table(X)
        own = weights(sample_weight, table.rows)
        return self._model.log_likelihood(
            self._runner(_SCORE_HINTS), as_json(self._reading()), table.data(), own
        )


@dataclass(repr=False, eq=False)
class DBN(Transformer, Layers):
    """A stack of RBMs, each trained on the features of those below, as by ``rbm pretrain``.

    `load` gives a fine-tuned autoencoder or encoder as this class too.

    Parameters
    ----------
    hidden_layer_sizes : tuple of int, default=(100, 100)
        The hidden units of each dense layer, from the lowest up. With `conv` there may be none.
    conv : str, optional
        Convolutional layers below those: ``"32x5,64x5"`` is 32 and then 64 filters of 5 by 5, each pooled
        2 by 2. Each row of `X` is then a picture.
    image_shape : tuple of int, optional
        The axes of that picture, such as ``(32, 32, 3)``. Without it, the picture is a grey square.
    settings : dict, optional
        Any other flags of ``rbm pretrain``. ``{"layer": {2: {"sampler": "pcd"}}}`` sets one for the
        second layer alone.
    **others
        The other parameters are those of `RBM`, and apply to every layer.

    Attributes
    ----------
    config_, history_, report_, n_iter_, n_features_in_, feature_names_in_
        As in `RBM`.
    """

    _KINDS: ClassVar[tuple[str, ...]] = ("dbn", "conv-stack", "autoencoder", "encoder")

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train a new stack.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Numbers, words or categories, with NaN or None for a gap.
        y : ignored
            It is there for pipelines.
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts.

        Returns
        -------
        self
            The fitted estimator.
        """
        table = self._training_table(X)
        own = weights(sample_weight, table.rows)
        return self._keep_for(table, *self._pretrain(table, self._settings_for(table), own))
