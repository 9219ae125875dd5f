"""A model of ratings."""

import json
import os
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from . import _native
from ._input import Table
from ._running import RandomState, Settings, as_json, merged, runner, seed, whole_number

_PARAMETERS = {"hidden": "n_components", "epochs": "n_iter", "seed": "random_state"}


@dataclass(eq=False)
class Recommender:
    """Predict ratings and recommend items, as ``rbm train --ratings`` does.

    Its data is a list with a user, an item and a rating in each row: a frame, an array or the path of
    a file. IDs are compared, and given back, as text. It is no scikit-learn estimator, since the rows
    of such a list are not independent examples.

    Parameters
    ----------
    n_components : int, default=16
        The number of hidden units.
    n_iter : int, default=50
        The passes over the ratings.
    settings : dict, optional
        Any other flags of ``rbm train --ratings``, such as ``{"patience": 5}``.
    verbose : int, default=0
        Whether to print the progress.
    random_state : int or RandomState, optional
        An integer is the program's ``--seed``.

    Attributes
    ----------
    config_, history_, report_
        As in `RBM`.
    """

    n_components: int | None = None
    _: KW_ONLY
    n_iter: int | None = None
    settings: Settings | None = None
    verbose: int = 0
    random_state: RandomState = None

    def fit(self, ratings: Any) -> Self:
        """Train a new model.

        Parameters
        ----------
        ratings : {DataFrame, array-like, path-like}
            The list.

        Returns
        -------
        self
            The fitted model.
        """
        own = {"hidden": self.n_components, "epochs": self.n_iter, "seed": seed(self.random_state)}
        settings = as_json(merged(own, self.settings))
        self._model, summary = _native.Ratings.train(self._runner(), settings, _data("ratings", ratings))
        run = json.loads(summary)
        self.config_: str = run["config"]
        self.history_: list[dict[str, Any]] = run["history"]
        self.report_: dict[str, Any] = run["report"]
        return self

    def predict(self, pairs: Any, given: Any = None) -> NDArray[np.float32]:
        """Predict a rating for each user and item.

        Parameters
        ----------
        pairs : {DataFrame, array-like, path-like}
            A user and an item in each row.
        given : {DataFrame, array-like, path-like}, optional
            Ratings to judge their users by, in place of those in training. These users may be new.

        Returns
        -------
        ratings : ndarray of shape (n_pairs,)
            In the order of the rows.
        """
        return self._fitted().predict(self._runner(), _data("pairs", pairs), _given(given))

    def recommend(self, ratings: Any, top: int = 10) -> dict[str, list[tuple[str, float]]]:
        """Find each user's best items among those that they have not rated.

        Parameters
        ----------
        ratings : {DataFrame, array-like, path-like}
            All the ratings of these users, who may be new.
        top : int, default=10
            The most items for each.

        Returns
        -------
        best : dict
            For each user, the items with their predicted ratings, best first.
        """
        rows = self._fitted().recommend(
            self._runner(), _data("ratings", ratings), whole_number("top", top, 1)
        )
        best: dict[str, list[tuple[str, float]]] = {}
        for user, item, rating in rows:
            best.setdefault(user, []).append((item, rating))
        return best

    def transform(self, ratings: Any) -> dict[str, NDArray[np.float32]]:
        """Compute each user's features.

        Parameters
        ----------
        ratings : {DataFrame, array-like, path-like}
            All the ratings of these users.

        Returns
        -------
        features : dict
            For each user, the means of the hidden units.
        """
        users, features = self._fitted().features(self._runner(), _data("ratings", ratings))
        return dict(zip(users, features, strict=True))

    def evaluate(self, ratings: Any, given: Any = None) -> dict[str, Any]:
        """Measure the error of predicting some ratings.

        Parameters
        ----------
        ratings : {DataFrame, array-like, path-like}
            The true ratings.
        given : {DataFrame, array-like, path-like}, optional
            As in `predict`.

        Returns
        -------
        figures : dict
            ``"rmse"``, beside the ``"baseline_rmse"`` of user and item biases.
        """
        figures = self._fitted().evaluate(self._runner(), _data("ratings", ratings), _given(given))
        return dict(json.loads(figures))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, which `load` and the program ``rbm`` read.

        Parameters
        ----------
        path : path-like
            The file. It holds the IDs and the features of the training users.
        """
        self._fitted().save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model of ratings.

        Parameters
        ----------
        path : path-like
            The file, or the folder of a run of the program.

        Returns
        -------
        recommender
            It is fitted.
        """
        recommender = cls()
        recommender._model = _native.Ratings.load(runner(), path)
        return recommender

    def _fitted(self) -> _native.Ratings:
        if not hasattr(self, "_model"):
            raise NotFittedError("this Recommender is not fitted yet; call fit first")
        return self._model

    def _runner(self) -> _native.Runner:
        return runner(None, self.verbose, _PARAMETERS)


def _data(name: str, rows: Any) -> _native.Data:
    if isinstance(rows, str | os.PathLike):
        return _native.Data.file(rows)
    return Table.of(rows).data(name)


def _given(rows: Any) -> _native.Data | None:
    return None if rows is None else _data("given", rows)
