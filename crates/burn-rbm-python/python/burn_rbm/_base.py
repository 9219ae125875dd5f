"""What the estimators that take raw tables have in common."""

import copy
import json
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._input import Table
from ._running import RandomState, Settings, as_json, mapping, merged, runner, seed

COLUMN_TYPES = ("bernoulli", "categorical", "count", "gaussian", "ordinal")

# The settings that say how to read new data too.
_READING = ("gap_value", "id_column", "ignore_columns", "pixels")


@dataclass(repr=False, eq=False)
class ModelEstimator(BaseEstimator):
    """An estimator whose state is one model of the core. `RBM` documents the parameters."""

    _: KW_ONLY
    preset: str | None = None
    hidden_units: str | None = None
    visible: str | None = None
    column_types: Mapping[str | int, str] | None = None
    regularizers: Mapping[str, float] | None = None
    dropout: float | None = None
    sampler: str | None = None
    gibbs_steps: int | None = None
    n_iter: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    momentum: float | None = None
    settings: Settings | None = None
    device: str = "cpu"
    n_jobs: int | None = None
    verbose: int = 0
    random_state: RandomState = None

    # For each of the program's settings, the parameter that gives it as it is.
    _PARAMETERS: ClassVar[dict[str, str]] = {
        "preset": "preset",
        "hidden_units": "hidden_units",
        "visible": "visible",
        "regularizer": "regularizers",
        "dropout": "dropout",
        "sampler": "sampler",
        "gibbs_steps": "gibbs_steps",
        "epochs": "n_iter",
        "batch_size": "batch_size",
        "learning_rate": "learning_rate",
        "momentum": "momentum",
    }
    # The kinds of model file that it can hold.
    _KINDS: ClassVar[tuple[str, ...]] = ()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, which `load` and the program ``rbm`` read.

        Parameters
        ----------
        path : path-like
            The file, such as ``model.safetensors``. A failure leaves an earlier one as it was.
        """
        self._fitted().save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, device: str = "cpu") -> Self:
        """Read a model file as an estimator of this class.

        Parameters
        ----------
        path : path-like
            The file, or the folder of a run of the program.
        device : str, default="cpu"
            Where it is to compute.

        Returns
        -------
        estimator
            It is fitted. Of its parameters, only the sizes come from the file.
        """
        return cls._of(_native.Model.load(runner(), path, device), device)

    def export(self) -> dict[str, NDArray[np.float32]]:
        """Give the parameters for NumPy or PyTorch, as ``rbm export`` does.

        Returns
        -------
        arrays : dict
            The first layer takes raw values where it can, with categorical columns one-hot.
        """
        return dict(self._fitted().export(self._runner()))

    @classmethod
    def _of(cls, model: _native.Model, device: str) -> Self:
        description = json.loads(model.describe())
        if description["kind"] not in cls._KINDS:
            raise ValueError(
                f"the file holds a model of the kind {description['kind']!r}, which is no {cls.__name__};"
                " burn_rbm.load chooses the class"
            )
        estimator = cls(device=device)
        widths = description["widths"]
        sizes = cls._PARAMETERS["hidden"]
        setattr(estimator, sizes, widths[0] if sizes == "n_components" else tuple(widths))
        estimator.n_features_in_ = len(description["levels"])
        if description["names"] is not None:
            estimator.feature_names_in_ = np.array(description["names"], dtype=object)
        estimator._hold(model)
        return estimator

    def _hold(self, model: _native.Model) -> None:
        self._model = model
        self._description: dict[str, Any] = json.loads(model.describe())
        self._words: list[list[str]] = []
        self._n_features_out: int = self._description["widths"][-1]

    def _keep(self, table: Table, model: _native.Model, *summaries: str) -> Self:
        """Become fitted. Until this, a failed fit leaves the estimator as it was."""
        validate_data(self, table.X, "no_validation", skip_check_array=True)
        self._hold(model)
        self._words = [column.words for column in table.columns or []]
        runs = [json.loads(summary) for summary in summaries]
        self.history_: list[dict[str, Any]] = [epoch for run in runs for epoch in run["history"]]
        self.config_: str = runs[-1]["config"]
        self.report_: dict[str, Any] = runs[-1]["report"]
        self.n_iter_ = len(runs[-1]["history"])
        return self

    def _fitted(self) -> _native.Model:
        check_is_fitted(self)
        return self._model

    def _training_table(self, X: Any) -> Table:
        table = Table.of(X, self)
        validate_data(copy.copy(self), table.X, "no_validation", skip_check_array=True)
        return table

    def _table(self, X: Any) -> Table:
        check_is_fitted(self)
        table = Table.of(X, self)
        validate_data(self, table.X, "no_validation", reset=False, skip_check_array=True)
        return table

    def _runner(
        self, parameters: Mapping[str, str] | None = None, others: str = "settings"
    ) -> _native.Runner:
        types = dict.fromkeys(COLUMN_TYPES, "column_types")
        own = types | self._PARAMETERS | {"seed": "random_state", "ratings": "it to Recommender"}
        return runner(self.n_jobs, self.verbose, own if parameters is None else parameters, others)

    def _settings(self, table: Table) -> dict[str, Any]:
        """Those of training."""
        own = {setting: getattr(self, parameter) for setting, parameter in self._PARAMETERS.items()}
        own |= self._typed_columns(table) | {"seed": seed(self.random_state)}
        return merged(own, self.settings)

    def _reading(self) -> dict[str, Any]:
        given = merged({}, self.settings)
        return {setting: given[setting] for setting in _READING if setting in given}

    def _new_rows(self, X: Any) -> tuple[_native.Runner, str, _native.Data]:
        """Give the arguments with which the model takes `X`."""
        return self._runner(), as_json(self._reading()), self._table(X).data()

    def _typed_columns(self, table: Table) -> dict[str, list[str]]:
        names = table.names
        width = table.X.shape[1]
        typed: dict[str, list[str]] = {}
        for column, kind in mapping("column_types", self.column_types).items():
            if kind not in COLUMN_TYPES:
                raise ValueError(f"column_types has {kind!r}, which is none of {', '.join(COLUMN_TYPES)}")
            if isinstance(column, int | np.integer) and -width <= column < width:
                # The program counts from 1.
                column = names[column] if names else str(column % width + 1)
            elif column not in (names or []):
                raise ValueError(f"column_types has {column!r}, which is no column of X")
            typed.setdefault(kind, []).append(column)
        return typed

    def _train(
        self, table: Table, labels: _native.Data | None, weights: _native.Data | None
    ) -> tuple[_native.Model, str]:
        settings = as_json(self._settings(table))
        return _native.train(self._runner(), str(self.device), settings, table.data(), labels, weights)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


@dataclass(repr=False, eq=False)
class OneLayer(ModelEstimator):
    """The size and the parameters of a single RBM."""

    n_components: int | None = None

    _PARAMETERS: ClassVar[dict[str, str]] = ModelEstimator._PARAMETERS | {"hidden": "n_components"}

    @property
    def components_(self) -> NDArray[np.float32]:
        """The weights, with a row for each hidden unit and a column for each visible one."""
        return self._fitted().parameters()[0].T

    @property
    def intercept_visible_(self) -> NDArray[np.float32]:
        """The visible biases."""
        return self._fitted().parameters()[1]

    @property
    def intercept_hidden_(self) -> NDArray[np.float32]:
        """The hidden biases."""
        return self._fitted().parameters()[2]


@dataclass(repr=False, eq=False)
class Layers(ModelEstimator):
    """The sizes of a stack."""

    hidden_layer_sizes: tuple[int, ...] = (256, 256)

    _PARAMETERS: ClassVar[dict[str, str]] = ModelEstimator._PARAMETERS | {"hidden": "hidden_layer_sizes"}

    def _pretrain(
        self, table: Table, settings: Settings, weights: _native.Data | None
    ) -> tuple[_native.Model, str]:
        return _native.pretrain(self._runner(), str(self.device), as_json(settings), table.data(), weights)
