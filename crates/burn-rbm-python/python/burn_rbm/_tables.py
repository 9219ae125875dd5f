"""What the estimators that take raw tables have in common."""

import atexit
import copy
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._base import ModelEstimator
from ._input import Table
from ._running import Settings, as_json, mapping, merged

COLUMN_TYPES = ("bernoulli", "categorical", "count", "gaussian", "ordinal")

# The settings that say how to read new data too.
_READING = ("gap_value", "id_column", "ignore_columns", "pixels")

atexit.register(_native.finalize_mpi)


@dataclass(repr=False, eq=False)
class TableEstimator(ModelEstimator):
    """It remembers the columns of its training data, and holds new data to them."""

    _: KW_ONLY
    visible: str | None = None
    column_types: Mapping[str | int, str] | None = None

    _PARAMETERS: ClassVar[dict[str, str]] = {"visible": "visible"}
    _HINTS: ClassVar[dict[str, str]] = {
        **dict.fromkeys(COLUMN_TYPES, "column_types"),
        "ratings": "it to Recommender",
    }

    def _take_from_file(self) -> None:
        super()._take_from_file()
        self._words: list[list[str]] = []
        self.n_features_in_ = len(self._description["levels"])
        if self._description["names"] is not None:
            self.feature_names_in_ = np.array(self._description["names"], dtype=object)

    def _keep_for(self, table: Table, model: _native.Model, *summaries: str) -> Self:
        validate_data(self, table.X, "no_validation", skip_check_array=True)
        self._words = [column.words for column in table.columns or []]
        return self._keep(model, *summaries)

    def _training_table(self, X: Any) -> Table:
        table = Table.of(X, self)
        validate_data(copy.copy(self), table.X, "no_validation", skip_check_array=True)
        return table

    def _table(self, X: Any) -> Table:
        check_is_fitted(self)
        table = Table.of(X, self)
        validate_data(self, table.X, "no_validation", reset=False, skip_check_array=True)
        return table

    def _settings_for(self, table: Table) -> dict[str, Any]:
        return merged(self._typed_columns(table), self._settings())

    def _reading(self) -> dict[str, Any]:
        given = merged({}, self.settings)
        return {setting: given[setting] for setting in _READING if setting in given}

    def _new_rows(self, X: Any) -> tuple[_native.Runner, str, _native.Data]:
        """Give the arguments with which the model takes `X`."""
        return self._runner(), as_json(self._reading()), self._table(X).data()

    def _typed_columns(self, table: Table) -> dict[str, list[str]]:
        names = table.names
        width = table.X.shape[1]
        typed: dict[str, list[str]] = {}
        for column, kind in mapping("column_types", self.column_types).items():
            if kind not in COLUMN_TYPES:
                raise ValueError(f"column_types has {kind!r}, which is none of {', '.join(COLUMN_TYPES)}")
            if isinstance(column, int | np.integer) and -width <= column < width:
                # The program counts from 1.
                column = names[column] if names else str(column % width + 1)
            elif column not in (names or []):
                raise ValueError(f"column_types has {column!r}, which is no column of X")
            typed.setdefault(kind, []).append(column)
        return typed

    def _train(
        self, table: Table, labels: _native.Data | None, weights: _native.Data | None
    ) -> tuple[_native.Model, str]:
        settings = self._settings_for(table)
        train = _native.train_distributed if settings.pop("distributed", False) else _native.train
        return train(self._runner(), str(self.device), as_json(settings), table.data(), labels, weights)

    def _pretrain(
        self, table: Table, settings: Settings, weights: _native.Data | None
    ) -> tuple[_native.Model, str]:
        return _native.pretrain(self._runner(), str(self.device), as_json(settings), table.data(), weights)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags
