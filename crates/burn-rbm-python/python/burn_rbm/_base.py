"""What the estimators that hold a model of the core have in common."""

import json
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._running import RandomState, Settings, merged, runner, seed


@dataclass(repr=False, eq=False)
class ModelEstimator(BaseEstimator):
    """An estimator whose state is one model of the core. `RBM` documents the parameters."""

    _: KW_ONLY
    preset: str | None = None
    hidden_units: str | None = None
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

    # For each of the program's settings, the parameter that gives it as it is. A subclass lists only its own.
    _PARAMETERS: ClassVar[dict[str, str]] = {
        "preset": "preset",
        "hidden_units": "hidden_units",
        "regularizer": "regularizers",
        "dropout": "dropout",
        "sampler": "sampler",
        "gibbs_steps": "gibbs_steps",
        "epochs": "n_iter",
        "batch_size": "batch_size",
        "learning_rate": "learning_rate",
        "momentum": "momentum",
    }
    # What messages say for some other settings.
    _HINTS: ClassVar[dict[str, str]] = {}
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
        estimator._hold(model)
        estimator._take_from_file()
        return estimator

    @classmethod
    def _parameters(cls) -> dict[str, str]:
        return {key: name for own in cls.__mro__ for key, name in vars(own).get("_PARAMETERS", {}).items()}

    def _take_from_file(self) -> None:
        """Set what the model says of its training. Each subclass adds its own part."""

    def _hold(self, model: _native.Model) -> None:
        self._model = model
        self._description: dict[str, Any] = json.loads(model.describe())
        self._n_features_out: int = self._description["widths"][-1]

    def _keep(self, model: _native.Model, *summaries: str) -> Self:
        """Become fitted. Until this, a failed fit leaves the estimator as it was."""
        self._hold(model)
        runs = [json.loads(summary) for summary in summaries]
        self.history_: list[dict[str, Any]] = [epoch for run in runs for epoch in run["history"]]
        self.config_: str = runs[-1]["config"]
        self.report_: dict[str, Any] = runs[-1]["report"]
        self.n_iter_ = len(runs[-1]["history"])
        return self

    def _fitted(self) -> _native.Model:
        check_is_fitted(self)
        return self._model

    def _runner(
        self, parameters: Mapping[str, str] | None = None, others: str = "settings"
    ) -> _native.Runner:
        own = self._parameters() | self._HINTS | {"seed": "random_state"}
        return runner(self.n_jobs, self.verbose, own if parameters is None else parameters, others)

    def _settings(self) -> dict[str, Any]:
        """Those of training."""
        own = {setting: getattr(self, parameter) for setting, parameter in self._parameters().items()}
        return merged(own | {"seed": seed(self.random_state)}, self.settings)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")


@dataclass(repr=False, eq=False)
class OneLayer(ModelEstimator):
    """The size and the parameters of a single RBM."""

    n_components: int | None = None

    _PARAMETERS: ClassVar[dict[str, str]] = {"hidden": "n_components"}

    def _take_from_file(self) -> None:
        super()._take_from_file()
        [self.n_components] = self._description["widths"]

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

    hidden_layer_sizes: tuple[int, ...] = (100, 100)
    _: KW_ONLY
    conv: str | None = None
    image_shape: tuple[int, ...] | None = None

    _PARAMETERS: ClassVar[dict[str, str]] = {
        "hidden": "hidden_layer_sizes",
        "conv": "conv",
        "image_shape": "image_shape",
    }

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings()
        if isinstance(self.image_shape, tuple | list):
            settings["image_shape"] = "x".join(map(str, self.image_shape))
        if self.conv and np.size(self.hidden_layer_sizes) == 0:
            del settings["hidden"]
        return settings

    def _take_from_file(self) -> None:
        super()._take_from_file()
        self.conv = self._description["conv"]
        convolutions = len(self.conv.split(",")) if self.conv else 0
        self.hidden_layer_sizes = tuple(self._description["widths"][convolutions:])
