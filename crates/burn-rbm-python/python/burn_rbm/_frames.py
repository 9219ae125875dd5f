"""The frames of pandas and Polars, neither of which need be installed."""

import importlib
import sys
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Library: TypeAlias = Literal["pandas", "polars"]

_LIBRARIES: tuple[Library, ...] = ("pandas", "polars")


def library_of(X: object) -> Library | None:
    """Say whose frame `X` is, if it is one."""
    loaded = (name for name in _LIBRARIES if sys.modules.get(name))
    return next((name for name in loaded if isinstance(X, sys.modules[name].DataFrame)), None)


def series_of(frame: Any) -> list[Any]:
    """List the columns."""
    if library_of(frame) == "polars":
        return list(frame.get_columns())
    return [series for _, series in frame.items()]


def names_of(X: Any) -> list[str] | None:
    """Give the columns' names. As in scikit-learn, they count only if all are strings."""
    if library_of(X) and all(isinstance(name, str) for name in X.columns):
        return list(X.columns)
    return None


def is_categorical(series: Any) -> bool:
    """Say whether its type makes its values categories."""
    return str(series.dtype).startswith(("category", "Categorical", "Enum"))


def is_missing(cell: object) -> bool:
    """Say whether a cell of an array of objects is None, NaN or pandas' NA."""
    if isinstance(cell, float | np.floating):
        return bool(np.isnan(cell))
    return cell is None or cell is getattr(sys.modules.get("pandas"), "NA", None)


def new_frame(library: Library, names: Sequence[str], columns: Sequence[NDArray[Any]]) -> Any:
    """Put arrays side by side."""
    module = importlib.import_module(library)
    values = (column.tolist() if column.dtype == object else column for column in columns)
    return module.DataFrame(dict(zip(names, values, strict=True)))


def with_columns(frame: Any, columns: dict[int, NDArray[Any]]) -> Any:
    """Copy a frame, with new values at some positions. Each keeps its type if that holds them."""
    old = series_of(frame)
    if library_of(frame) == "polars":
        polars = sys.modules["polars"]
        frame = frame.clone()
        for position, values in columns.items():
            series = polars.Series(old[position].name, values.tolist(), strict=False)
            frame = frame.with_columns(_exact(series.cast(old[position].dtype, strict=False), series))
        return frame
    frame = frame.copy()
    for position, values in columns.items():
        series = sys.modules["pandas"].Series(values, index=frame.index)
        frame.isetitem(position, _exact(_cast(series, old[position]), series))
    return frame


def _cast(series: Any, like: Any) -> Any:
    if is_categorical(like):
        fits = series.isin(like.dtype.categories).all()
        return series.astype(like.dtype if fits else "category")
    try:
        return series.astype(like.dtype)
    except (TypeError, ValueError):
        return series


def _exact(cast: Any, series: Any) -> Any:
    return cast if np.array_equal(cast.to_numpy(), series.to_numpy()) else series
