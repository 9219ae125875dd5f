"""Arrays, sparse matrices and frames, as data for the core."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _frames, _native


class CellError(ValueError, TypeError):
    """A cell that is neither a number nor a word. scikit-learn expects a TypeError for it."""


def buffer(array: NDArray[Any]) -> _native.Buffer:
    """Share the values in C order. Only an array in another order, or of long doubles, is copied."""
    array = np.ascontiguousarray(array, dtype=np.float64 if array.itemsize > 8 else None)
    return _native.Buffer(array.reshape(-1).view(np.uint8).data, array.dtype.str)


def numbers(name: str, X: Any) -> _native.Data:
    """Take an array of numbers or a CSR matrix. Messages call it `name`."""
    if scipy.sparse.issparse(X):
        return _native.Data.sparse(name, X.shape, buffer(X.indptr), buffer(X.indices), buffer(X.data))
    if X.flags.f_contiguous and not X.flags.c_contiguous:
        return _native.Data.by_columns(name, buffer(X.T), X.shape)
    return _native.Data.by_rows(name, buffer(X), X.shape)


def weights(sample_weight: Any, rows: int) -> _native.Data | None:
    """Take a weight for each of so many rows, or one for all."""
    if sample_weight is None:
        return None
    values = np.asarray(sample_weight, dtype=np.float64)
    if values.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {values.shape}, but X has {rows} rows")
    if not values.any():
        raise ValueError("every sample_weight is zero, so no row counts")
    return numbers("sample_weight", np.broadcast_to(values, rows))


@dataclass(frozen=True)
class Column:
    """One column of a frame: numbers with NaN for a gap, or objects of which some are words."""

    values: NDArray[Any]
    is_categorical: bool = False

    @classmethod
    def of(cls, label: object, values: NDArray[Any], is_categorical: bool = False) -> "Column":
        """Take the `values` of the column that messages call `label`."""
        if values.dtype.kind in "SUT":
            values = (values.astype(str) if values.dtype.kind == "S" else values).astype(object)
        if values.dtype.kind not in "biufO":
            raise CellError(f"X: column {label!r} holds {values.dtype}; make it numbers or words")
        if values.dtype == bool:
            values = values.view(np.uint8)
        if values.dtype == object and not any(isinstance(cell, str) for cell in values):
            try:
                values = np.array([np.nan if _frames.is_missing(cell) else float(cell) for cell in values])
            except (TypeError, ValueError, OverflowError) as error:
                raise CellError(f"X: column {label!r}: {error}") from None
        return cls(values, is_categorical)

    @cached_property
    def words(self) -> list[str]:
        """Each of its words once."""
        if self.values.dtype != object:
            return []
        return list(dict.fromkeys(str(cell) for cell in self.values if not _frames.is_missing(cell)))

    def native(self) -> _native.Column:
        """Hand it to the core."""
        if self.values.dtype == object:
            places = {word: place for place, word in enumerate(self.words)}
            codes = [-1 if _frames.is_missing(cell) else places[str(cell)] for cell in self.values]
            column = _native.Column.words(self.words, buffer(np.array(codes, dtype=np.int32)))
        else:
            column = _native.Column.numbers(buffer(self.values))
        return column.categorical() if self.is_categorical else column


@dataclass(frozen=True)
class Table:
    """What an estimator was given as `X`.

    Attributes
    ----------
    X
        The frame itself, or else a 2-D array or a CSR matrix.
    columns
        Those of a frame, or of an array with words. Plain numbers have none.
    """

    X: Any
    columns: list[Column] | None

    @classmethod
    def of(cls, X: Any, estimator: object = None) -> "Table":
        """Check the shape of `X`. The core checks its values."""
        if _frames.library_of(X):
            pairs = zip(X.columns, _frames.series_of(X), strict=True)
            return cls(
                X, [Column.of(name, own.to_numpy(), _frames.is_categorical(own)) for name, own in pairs]
            )
        if isinstance(X, np.ma.MaskedArray):
            X = np.ma.filled(X.astype(np.float64 if X.dtype.kind in "biuf" else object), np.nan)
        elif isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
            # NumPy would turn the numbers among the words into words too.
            X = np.array(X, dtype=object)
        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False, estimator=estimator)
        if X.dtype.kind in "biuf":
            return cls(X, None)
        return cls(X, [Column.of(position, values) for position, values in enumerate(X.T)])

    @property
    def names(self) -> list[str] | None:
        """The names of its columns, if it has any."""
        return _frames.names_of(self.X)

    @property
    def rows(self) -> int:
        """The number of its rows."""
        return int(self.X.shape[0])

    def data(self, name: str = "X") -> _native.Data:
        """Hand it to the core."""
        if self.columns is None:
            return numbers(name, self.X)
        return _native.Data.frame(name, self.names, [column.native() for column in self.columns])
