"""Networks that are pretrained as a stack of RBMs, and then fine-tuned."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from . import _frames, _native
from ._base import Layers
from ._classifiers import Classifier
from ._input import Table, numbers, weights
from ._labels import Labels
from ._running import Settings, as_json, merged
from ._tables import TableEstimator


@dataclass(repr=False, eq=False)
class Network(TableEstimator, Layers):
    """The two stages of a network's training. `DBNClassifier` documents the parameters."""

    _: KW_ONLY
    activation: str | None = None
    finetune_iter: int | None = None
    finetune_learning_rate: float | None = None
    finetune_settings: Settings | None = None

    _TUNING: ClassVar[dict[str, str]] = {
        "activation": "activation",
        "epochs": "finetune_iter",
        "learning_rate": "finetune_learning_rate",
    }

    def _network(
        self, table: Table, labels: _native.Data, task: Settings, row_weights: list[_native.Data | None]
    ) -> tuple[_native.Model, str, str]:
        """Train for this `task`, with the weights of pretraining and those of fine-tuning."""
        settings = self._settings_for(table)
        own = {setting: getattr(self, parameter) for setting, parameter in self._TUNING.items()}
        own |= self._reading() | {"seed": settings["seed"], **task}
        tuning = as_json(merged(own, self.finetune_settings, "finetune_settings"))
        runner = self._runner(self._TUNING | {"class_weight": "class_weight"}, "finetune_settings")
        _native.check_tuning(runner, tuning)
        stack, pretraining = self._pretrain(table, settings, row_weights[0])
        network, summary = _native.finetune(runner, stack, tuning, table.data(), labels, row_weights[1])
        return network, pretraining, summary


@dataclass(repr=False, eq=False)
class DBNClassifier(Classifier, Network):
    """A network that is pretrained as a stack of RBMs, and then fine-tuned by backpropagation.

    It is what ``rbm pretrain`` and ``rbm finetune`` give. Pretraining helps most when few rows have a label.

    Parameters
    ----------
    hidden_layer_sizes : tuple of int, default=(100, 100)
        The hidden units of each dense layer, from the lowest up.
    conv : str, optional
        Convolutional layers below those, as in `DBN`.
    image_shape : tuple of int, optional
        The picture that a row is, as in `DBN`.
    activation : {"sigmoid", "relu"}, optional
        What to convert the layers to for fine-tuning.
    class_weight : "balanced" or dict, optional
        Whether every class counts equally in fine-tuning, or else a weight for the rows of some labels.
    finetune_iter : int, optional
        The passes of fine-tuning. Without it, they go on until the network has converged.
    finetune_learning_rate : float, optional
        The rate at its first step.
    finetune_settings : dict, optional
        Any other flags of ``rbm finetune``, such as ``{"dropout": 0.1, "freeze": 1}``.
    unlabelled : label, optional
        The value in `y` that stands for no label, such as -1. Those rows serve pretraining alone.
    **others
        The other parameters are those of `RBM`, and apply to the pretraining of every layer.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    history_ : list of dict
        The figures of each epoch. Those of pretraining have a ``"layer"``.
    config_, report_, n_iter_
        As in `RBM`, for the fine-tuning. The report has a linear model's figures too.
    n_features_in_, feature_names_in_
        As in `RBM`.
    """

    _: KW_ONLY
    class_weight: str | Mapping[Any, float] | None = None

    _KINDS: ClassVar[tuple[str, ...]] = ("deep-classifier",)

    def _classifier(self, table: Table, labels: Labels, sample_weight: Any) -> tuple[_native.Model, str, str]:
        own = weights(sample_weight, table.rows)
        if not isinstance(self.class_weight, Mapping):
            task = {"task": "classify", "class_weight": self.class_weight}
            return self._network(table, labels.data(), task, [own, own])
        scaled = labels.weights(self.class_weight) * (
            1.0 if sample_weight is None else np.asarray(sample_weight)
        )
        return self._network(table, labels.data(), {"task": "classify"}, [own, weights(scaled, table.rows)])


@dataclass(repr=False, eq=False)
class DBNRegressor(RegressorMixin, Network):
    """A ridge regression, and a pretrained network for what that leaves unexplained.

    It is what ``rbm pretrain`` and ``rbm finetune`` give for a quantity. The targets need no scaling.

    Parameters
    ----------
    unlabelled : float, optional
        The value in `y` that stands for no target, such as NaN. Those rows serve pretraining alone.
    **others
        The other parameters are those of `DBNClassifier`.

    Attributes
    ----------
    config_, history_, report_, n_iter_, n_features_in_, feature_names_in_
        As in `DBNClassifier`.

    Examples
    --------
    >>> from burn_rbm import DBNRegressor
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]] * 25
    >>> model = DBNRegressor((8,), random_state=0).fit(X, [100, 120, 150, 170] * 25)
    >>> model.predict([[1, 0]]).round().tolist()
    [150.0]
    """

    _: KW_ONLY
    unlabelled: float | None = None

    _KINDS: ClassVar[tuple[str, ...]] = ("deep-regressor",)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train a new regressor.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Numbers, words or categories, with NaN or None for a gap.
        y : array-like of shape (n_samples,) or (n_samples, n_targets)
            The quantities.
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts.

        Returns
        -------
        self
            The fitted estimator.
        """
        table = self._training_table(X)
        values = self._targets(y, table.rows)
        columns = values.reshape(table.rows, -1)
        positions = [str(position + 1) for position in range(columns.shape[1])]
        own = weights(sample_weight, table.rows)
        task = {"task": "regress", "targets": positions}
        model, *summaries = self._network(table, numbers("y", columns), task, [own, own])
        # With their names, the program finds the targets in a table that has them beside the inputs.
        names = _frames.names_of(y) if values.ndim == 2 else [getattr(y, "name", None)]
        if names and all(
            isinstance(name, str) and name and name not in (table.names or []) for name in names
        ):
            model = model.with_labels([str(name) for name in names], names[0] if table.names else None)
        self._is_flat = values.ndim == 1
        return self._keep_for(table, model, *summaries)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Give each row its quantities.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Rows with the columns of the training data.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_targets)
            In the targets' own units.
        """
        predictions = self._fitted().quantities(*self._new_rows(X)).astype(np.float64)
        return predictions[:, 0] if self._is_flat else predictions

    def _targets(self, y: Any, rows: int) -> NDArray[np.float64]:
        if y is None:
            raise ValueError("a regressor requires y to be passed, but the target y is None")
        takes_nan = self.unlabelled is not None and np.isnan(self.unlabelled)
        values: NDArray[np.float64] = check_array(
            y,
            dtype=np.float64,
            ensure_2d=False,
            ensure_all_finite="allow-nan" if takes_nan else True,
            input_name="y",
        )
        if len(values) != rows:
            raise ValueError(f"X and y have inconsistent numbers of samples: {rows} and {len(values)}")
        return values if self.unlabelled is None else np.where(values == self.unlabelled, np.nan, values)

    def _take_from_file(self) -> None:
        super()._take_from_file()
        self._is_flat = len(self._description["targets"]) == 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
