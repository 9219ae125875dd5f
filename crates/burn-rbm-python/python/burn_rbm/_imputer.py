"""Filling gaps."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from . import _frames
from ._base import OneLayer
from ._input import Table, weights
from ._rows import RowMaker
from ._running import Settings, as_json, merged, seed

# For each column with gaps: their rows, and their new values.
Fills = dict[int, tuple[NDArray[np.int64], NDArray[Any]]]

_STRATEGIES: dict[str, dict[str, bool]] = {
    "likeliest": {},
    "mean": {"mean": True},
    "sample": {"sample": True},
}


@dataclass(repr=False, eq=False)
class RBMImputer(OneToOneFeatureMixin, TransformerMixin, RowMaker, OneLayer):
    """Fill each gap from the rest of its row, as ``rbm impute`` does.

    It trains on rows with gaps, and takes words and categories as well as numbers.

    Parameters
    ----------
    n_components : int, optional
        The number of hidden units.
    missing_values : number or str, optional
        One more value that stands for a gap, such as -999. NaN and None always do.
    strategy : {"likeliest", "mean", "sample"}, default="likeliest"
        A measurement gets its mean, and any other column its likeliest value. With ``"mean"`` every
        number gets its mean. ``"sample"`` draws the gaps of each row, for multiple imputation.
    impute_settings : dict, optional
        Any other flags of ``rbm impute``, such as ``{"gibbs_steps": 1000}``.
    preset : str, default="generative"
        The settings that training starts from.
    **others
        The other parameters are those of `RBM`.

    Attributes
    ----------
    components_, intercept_visible_, intercept_hidden_, config_, history_, report_, n_iter_
        As in `RBM`.
    n_features_in_, feature_names_in_
        As in `RBM`.

    Examples
    --------
    >>> from burn_rbm import RBMImputer
    >>> X = [["cat", 4.0], ["dog", 25.0], ["cat", 4.5], ["dog", 28.0]] * 10
    >>> RBMImputer(4, random_state=0).fit(X).transform([[None, 26.0]]).tolist()
    [['dog', 26.0]]
    """

    _: KW_ONLY
    missing_values: object = np.nan
    strategy: str = "likeliest"
    impute_settings: Settings | None = None
    preset: str | None = "generative"

    _KINDS: ClassVar[tuple[str, ...]] = ("rbm", "class-rbm")

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train a new model.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Numbers, words or categories, with gaps or without.
        y : ignored
            It is there for pipelines.
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts.

        Returns
        -------
        self
            The fitted estimator.
        """
        table = self._training_table(X)
        self._imputing(seed=0)
        return self._keep_for(table, *self._train(table, None, weights(sample_weight, table.rows)))

    def transform(self, X: Any) -> Any:
        """Fill the gaps. Every other value stays exactly as it is.

        Parameters
        ----------
        X : {array-like, sparse matrix, DataFrame} of shape (n_samples, n_features)
            Rows with the columns of the training data.

        Returns
        -------
        filled : {ndarray, sparse matrix} of shape (n_samples, n_features)
            A copy of `X`, which holds objects if there are words. After `set_output` it is a frame,
            whose columns keep their types where those hold the new values.
        """
        table = self._table(X)
        settings = as_json(self._imputing(seed(self.random_state)))
        runner = self._runner({"gap_value": "missing_values", "preset": "preset"}, "impute_settings")
        gaps = self._model.impute(runner, as_json(self._reading()), table.data(), settings)
        fills = self._decoded(table, *gaps)
        if table.columns is None:
            return _filled_numbers(table.X, fills)
        columns = [column.values for column in table.columns]
        changed = {place: _filled(columns[place], *own) for place, own in fills.items()}
        library = self._frame_library()
        if library is not None and library == _frames.library_of(table.X):
            return _frames.with_columns(table.X, changed)
        columns = [changed.get(place, column) for place, column in enumerate(columns)]
        if library is None:
            return np.stack(columns, axis=1)
        return _frames.new_frame(library, self.get_feature_names_out(), columns)

    def _decoded(
        self, table: Table, rows: NDArray[np.int64], columns: NDArray[np.int64], values: NDArray[np.float32]
    ) -> Fills:
        vocabularies = self._vocabularies()
        positions = self._positions()
        order = np.argsort(columns, kind="stable")
        present, starts = np.unique(columns[order], return_index=True)
        fills = {}
        for column, gaps in zip(present, np.split(order, starts)[1:], strict=True):
            vocabulary = vocabularies[column]
            if table.columns is not None:
                words = [*table.columns[positions[column]].words, *vocabulary.words]
                vocabulary = replace(vocabulary, words=words)
            decoded = vocabulary.decode(values[gaps])
            if decoded.dtype == np.float32:
                # By way of its digits, 0.1 stays 0.1 in double precision.
                decoded = decoded.astype(str).astype(np.float64)
            fills[positions[column]] = rows[gaps], decoded
        return fills

    def _imputing(self, seed: int) -> dict[str, Any]:
        if not isinstance(self.strategy, str) or self.strategy not in _STRATEGIES:
            raise ValueError(f"strategy must be one of {', '.join(_STRATEGIES)}, not {self.strategy!r}")
        settings = merged(
            {**_STRATEGIES[self.strategy], "seed": seed}, self.impute_settings, "impute_settings"
        )
        if unknown := settings.keys() - {"mean", "sample", "seed", "sampler", "temperatures", "gibbs_steps"}:
            raise ValueError(f"impute_settings has {unknown.pop()!r}, and there is no such setting")
        return settings

    def _gap_value(self) -> dict[str, Any]:
        return {} if _frames.is_missing(self.missing_values) else {"gap_value": str(self.missing_values)}

    def _settings(self) -> dict[str, Any]:
        return merged(self._gap_value(), super()._settings())

    def _reading(self) -> dict[str, Any]:
        return super()._reading() | self._gap_value()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _holding(dtype: np.dtype[Any], fills: list[NDArray[Any]]) -> np.dtype[Any]:
    """Give the type for values of this `dtype` together with some `fills`."""
    if dtype.kind == "O" or any(own.dtype == object for own in fills):
        return np.dtype(object)
    return dtype if dtype in (np.float32, np.float64) else np.dtype(np.float64)


def _filled(column: NDArray[Any], rows: NDArray[np.int64], values: NDArray[Any]) -> NDArray[Any]:
    filled = column.astype(_holding(column.dtype, [values]))
    filled[rows] = values
    return filled


def _filled_numbers(X: Any, fills: Fills) -> Any:
    dtype = _holding(X.dtype, [values for _, values in fills.values()])
    filled = X.astype(dtype, copy=True)
    is_sparse = scipy.sparse.issparse(X) and bool(fills)
    if is_sparse:
        # The other formats are slow to take values in new places.
        filled = filled.tolil()
    for place, (rows, values) in fills.items():
        filled[rows, place] = values
    return filled.tocsr() if is_sparse else filled
