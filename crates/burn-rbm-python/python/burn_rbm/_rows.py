"""Estimators that give rows in the columns of their training data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config

from . import _frames
from ._output import Vocabulary
from ._tables import TableEstimator


class RowMaker(TableEstimator):
    """It knows where the model's columns are in `X`, and what their numbers stand for."""

    def _frame_library(self) -> _frames.Library | None:
        """Say whose frames `set_output` has asked for."""
        chosen = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        return None if chosen == "default" else chosen

    def _positions(self) -> Sequence[int]:
        """Give the position in `X` of each of the model's columns."""
        names = self._description["names"]
        if len(self._description["levels"]) == self.n_features_in_:
            return range(self.n_features_in_)
        if names is None:
            raise ValueError("the model leaves out some columns of X, so they need names; fit it on a frame")
        places = {name: place for place, name in enumerate(self.feature_names_in_)}
        return [places[name] for name in names]

    def _vocabularies(self) -> list[Vocabulary]:
        pairs = zip(self._description["levels"], self._positions(), strict=True)
        return [Vocabulary(levels, self._words[place] if self._words else ()) for levels, place in pairs]

    def _rows(self, values: NDArray[np.float32]) -> Any:
        vocabularies = self._vocabularies()
        library = self._frame_library()
        if library is None and not any(own.levels or own.words for own in vocabularies):
            return values
        columns = [own.decode(column) for own, column in zip(vocabularies, values.T, strict=True)]
        if library is None:
            return np.stack(columns, axis=1)
        names = self._description["names"] or [f"x{position}" for position in range(len(columns))]
        return _frames.new_frame(library, names, columns)
