"""What the contenders share: the parameters, their start, and the settings of a step."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

# These are the settings of `--preset plain`.
HIDDEN = 500
RATE = 0.1


@dataclass(frozen=True)
class Penalties:
    """The λ of each penalty."""

    entropy: float = 0.0
    reconstruction: float = 0.0
    orthonormal: float = 0.0

    def __bool__(self) -> bool:
        return any(vars(self).values())


def base_biases(data: np.ndarray) -> Array:
    """The visible biases that give each column its mean."""
    mean = (data.sum(0, dtype=np.float64) + 1) / (len(data) + 2)
    return np.log(mean / (1 - mean)).astype(np.float32)


def sigmoid(inputs: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(inputs / 2)


class Model(NamedTuple):
    weight: Array
    visible_bias: Array
    hidden_bias: Array

    @classmethod
    def fresh(cls, data: np.ndarray, hidden: int = HIDDEN) -> Self:
        """The kind of start that `rbm train` makes."""
        weight = np.random.default_rng(0).normal(0, 0.01, (data.shape[1], hidden))
        return cls(weight.astype(np.float32), base_biases(data), np.zeros(hidden, np.float32))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(*(np.ascontiguousarray(arrays.get(f"unit_{name}", arrays[name])) for name in cls._fields))

    def features(self, rows: np.ndarray) -> np.ndarray:
        return sigmoid(rows.astype(np.float64) @ self.weight + self.hidden_bias)

    def squared_error(self, data: np.ndarray) -> float:
        """Of a reconstructed row, on the last rows: the peers that stop early have not seen them."""
        rows = data[-500:]
        means = sigmoid(self.features(rows) @ self.weight.T + self.visible_bias)
        return float(((means - rows) ** 2).sum(1).mean())

    def feature_error(self, data: Path, features: Path) -> float:
        """The largest difference from float64, on rows spread over the two files."""
        rows, found = (np.load(path, mmap_mode="r") for path in (data, features))
        assert found.dtype == np.float32 and len(found) == len(rows)
        return float(np.abs(self.features(rows[::-97]) - found[::-97]).max())
