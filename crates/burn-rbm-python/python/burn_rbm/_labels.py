"""Class labels of any type, as the core's numbers and as the words in a model file."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _frames, _native
from ._input import numbers


@dataclass(frozen=True)
class Labels:
    """The `y` of a classifier's training.

    Attributes
    ----------
    classes
        Each label once, sorted.
    codes
        Each row's position among them, or NaN if it has no label.
    column
        The name that `y` had, if it was a series.
    """

    classes: NDArray[Any]
    codes: NDArray[np.float64]
    column: str | None

    @classmethod
    def of(cls, y: Any, rows: int, unlabelled: object) -> "Labels":
        """Check the labels of so many `rows`, among which `unlabelled` may stand for none."""
        if y is None:
            raise ValueError("a classifier requires y to be passed, but the target y is None")
        name = getattr(y, "name", None)
        values = column_or_1d(y, warn=True)
        if len(values) != rows:
            raise ValueError(f"X and y have inconsistent numbers of samples: {rows} and {len(values)}")
        if unlabelled is not None and _frames.is_missing(unlabelled):
            is_known = np.array([not _frames.is_missing(label) for label in values])
        elif values.dtype == object and any(map(_frames.is_missing, values)):
            raise ValueError("y has missing labels; unlabelled=np.nan trains on such rows without one")
        else:
            is_known = np.broadcast_to(values != unlabelled, rows)
        known = values[is_known]
        assert_all_finite(known, input_name="y")
        check_classification_targets(known)
        classes, positions = np.unique(known, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y has {len(classes)} class, and a classifier needs at least two")
        codes = np.full(rows, np.nan)
        codes[is_known] = positions
        return cls(classes, codes, name if isinstance(name, str) and name else None)

    def data(self) -> _native.Data:
        """Hand the codes to the core."""
        return numbers("y", self.codes)

    def weights(self, by_class: Mapping[Any, float]) -> NDArray[np.float64]:
        """Give each row the weight of its label, or 1."""
        known = self.classes.tolist()
        if unknown := [label for label in by_class if label not in known]:
            raise ValueError(f"class_weight has {unknown[0]!r}, which is no label of y")
        weights = np.array([*(by_class.get(label, 1.0) for label in known), 1.0], dtype=np.float64)
        return weights[np.nan_to_num(self.codes, nan=len(known)).astype(np.intp)]


def parsed(names: list[str]) -> NDArray[Any]:
    """Give a model file's labels as numbers or truth values, if all are written as such."""
    if set(names) == {"False", "True"}:
        return np.array([name == "True" for name in names])
    for kind in (int, float):
        with suppress(ValueError):
            values = [kind(name) for name in names]
            if [str(value) for value in values] == names:
                return np.array(values)
    return np.array(names, dtype=object)
