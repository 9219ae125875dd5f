"""What classifiers have in common, and the classifying RBM."""

import json
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from . import _native
from ._base import OneLayer
from ._input import Table, weights
from ._labels import Labels, parsed
from ._tables import TableEstimator


@dataclass(repr=False, eq=False)
class Classifier(ClassifierMixin, TableEstimator):
    """The way from labels to a model, and back."""

    _: KW_ONLY
    unlabelled: object = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train a new classifier.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Numbers, words or categories, with NaN or None for a gap.
        y : array-like of shape (n_samples,)
            The classes.
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts. A class whose rows all weigh 0 is left out.

        Returns
        -------
        self
            The fitted estimator.
        """
        table = self._training_table(X)
        labels = Labels.of(y, table.rows, self.unlabelled)
        model, *summaries = self._classifier(table, labels, sample_weight)
        classes = labels.classes[[int(code) for code in json.loads(model.describe())["classes"]]]
        # With it, the program finds the labels in a table that has them beside the inputs.
        column = labels.column if table.names and labels.column not in table.names else None
        self._keep_for(table, model.with_labels([str(label) for label in classes], column), *summaries)
        self.classes_: NDArray[Any] = classes
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Compute the probability of each class.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Rows with the columns of the training data.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        probabilities = self._fitted().class_probs(*self._new_rows(X)).astype(np.float64)
        # scikit-learn's metrics want sums that are nearer to 1 than float32 gets.
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """Give each row its likeliest class.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Rows with the columns of the training data.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The labels.
        """
        likeliest: NDArray[np.intp] = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _classifier(
        self, table: Table, labels: Labels, sample_weight: Any
    ) -> tuple[_native.Model, *tuple[str, ...]]:
        """Train the model, and give it with the summary of each run."""
        raise NotImplementedError

    def _take_from_file(self) -> None:
        super()._take_from_file()
        self.classes_ = parsed(self._description["classes"])


@dataclass(repr=False, eq=False)
class RBMClassifier(Classifier, OneLayer):
    """An RBM with the label as one more group of units, as by ``rbm train --classifier``.

    Parameters
    ----------
    n_components : int, optional
        The number of hidden units.
    objective : {"hybrid", "discriminative", "generative"}, default="hybrid"
        Whether it learns p(y | x), p(x, y), or the first with a little of the second.
    unlabelled : label, optional
        The value in `y` that stands for no label, such as -1. Those rows are left out.
    **others
        The other parameters are those of `RBM`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    components_, intercept_visible_, intercept_hidden_
        As in `RBM`. The last visible units are the classes.
    config_, history_, report_, n_iter_, n_features_in_, feature_names_in_
        As in `RBM`.

    Examples
    --------
    >>> from burn_rbm import RBMClassifier
    >>> X = [[1, 1, 0, 0], [0, 0, 1, 1]] * 20
    >>> RBMClassifier(8, random_state=0).fit(X, ["left", "right"] * 20).predict([[0, 0, 1, 1]]).tolist()
    ['right']
    """

    _: KW_ONLY
    objective: str = "hybrid"

    _PARAMETERS: ClassVar[dict[str, str]] = {"classifier": "objective"}
    _KINDS: ClassVar[tuple[str, ...]] = ("class-rbm",)

    def _settings(self) -> dict[str, Any]:
        if self.objective in (None, False, "none"):
            raise ValueError('objective must be "hybrid", "discriminative" or "generative"')
        return super()._settings() | {"task": "classify"}

    def _classifier(self, table: Table, labels: Labels, sample_weight: Any) -> tuple[_native.Model, str]:
        return self._train(table, labels.data(), weights(sample_weight, table.rows))
