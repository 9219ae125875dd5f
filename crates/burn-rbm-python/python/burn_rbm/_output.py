"""The core's numbers, as values of the training data's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native


def _number(word: str) -> float | None:
    try:
        return float(word)
    except ValueError:
        return None


@dataclass(frozen=True)
class Vocabulary:
    """What the numbers that the core gives for one column stand for.

    Attributes
    ----------
    levels
        The model's, for a categorical column. Among them ``007`` is ``7``.
    words
        Those that the column is known to hold, as they are written there.
    """

    levels: Sequence[str] | None
    words: Sequence[str] = ()

    def decode(self, values: NDArray[np.float32]) -> NDArray[Any]:
        """Give words as objects, and numbers as they are."""
        if self.levels is not None:
            return self._levels(self.levels)[values.astype(np.intp)]
        answers = next(filter(None, map(_native.answers_like, self.words)), None)
        if answers is None:
            return values
        return np.array(answers, dtype=object)[(values > 0.5).astype(np.intp)]

    def _levels(self, levels: Sequence[str]) -> NDArray[Any]:
        numbers = [_number(level) for level in levels]
        if not self.words and None not in numbers:
            return np.array(numbers)
        exact = set(self.words)
        written = {_number(word): word for word in self.words if _number(word) is not None}
        pairs = zip(levels, numbers, strict=True)
        return np.array([own if own in exact else written.get(number, own) for own, number in pairs], object)
