"""Columns of Arrow, pandas and Polars, whose nulls and categories numpy.asarray() would lose.

None of those libraries is imported here. One is used only once a caller has passed its data.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._dtypes import type_code
from ._exact import holds


class Series(NamedTuple):
    """A column that has nulls, or categories in an order that is not that of their values."""

    source: Any
    values: NDArray[Any]  # with anything in the place of a null
    valid: NDArray[np.bool_] | None = None
    ranks: NDArray[Any] | None = None

    @property
    def keys(self) -> NDArray[Any]:
        """What puts the valid elements in order."""
        return self.values if self.ranks is None else self.ranks

    def first(self, count: int, select: Callable[..., Any]) -> Any:
        """The first `count` positions: those that `select` picks of the keys, and then nulls."""
        if self.valid is None:
            return select(self.keys)[:count]
        present = np.flatnonzero(self.valid)
        chosen = present[select(self.keys[present])]
        return np.concatenate([chosen, np.flatnonzero(~self.valid)])[:count]

    def elements(self, at: Any = ..., may_round: bool = False) -> NDArray[Any]:
        """With NaN for each null. Integers that no float holds stay integers, if none is a null."""
        type_code(self.values.dtype)
        values = np.asarray(self.values[at])
        if self.valid is None:
            return values
        dtype = np.asarray(self.source).dtype
        dtype = dtype if dtype.kind == "f" else np.dtype(np.float64)
        if may_round or values.dtype.kind == "f" or holds(dtype, self.values[self.valid]):
            return np.where(self.valid[at], values.astype(dtype), dtype.type(np.nan))
        if not self.valid[at].all():
            raise self.refusal(
                f"nulls, which need NaN, among integers that {dtype} cannot hold",
                "drop or fill the nulls, or use argsort() or lexsort()",
            )
        return values

    @property
    def would_round(self) -> bool:
        """Whether it has nulls, and numbers in their own order that no float holds."""
        if self.valid is None or self.ranks is not None or self.values.dtype.kind not in "iu":
            return False
        return not holds(np.dtype(np.float64), self.values[self.valid])

    def refusal(self, what: str, advice: str) -> TypeError:
        return TypeError(f"a {type(self.source).__name__} has {what}; {advice}")


def _is_one_of(data: object, library: str, *names: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and any(isinstance(data, getattr(module, n, ())) for n in names)


def _categories(data: Any, labels: Any, codes: Any, valid: Any, is_ordered: bool) -> Series:
    labels, codes = np.asarray(labels), np.where(valid, codes, 0)
    is_own_order = labels.dtype.kind in "biuf" and bool((labels[1:] > labels[:-1]).all())
    values = labels[codes] if len(labels) else np.zeros(len(codes))
    return Series(data, values, valid, codes if is_ordered and not is_own_order else None)


def _from_arrow(data: Any, array: Any) -> Series | None:
    types = sys.modules["pyarrow"].types
    if types.is_dictionary(array.type):
        array = array.combine_chunks() if hasattr(array, "chunks") else array
        labels = _from_arrow(data, array.dictionary)
        codes = np.asarray(array.indices.fill_null(0))
        valid = np.asarray(array.dictionary_decode().is_valid())
        names = array.dictionary if labels is None else labels.values
        return _categories(data, names, codes, valid, array.type.ordered)
    is_number = any(is_(array.type) for is_ in (types.is_integer, types.is_floating))
    if array.null_count == 0 or not (is_number or types.is_boolean(array.type)):
        return None
    return _spread(data, np.asarray(array.drop_null()), np.asarray(array.is_valid()))


def _spread(data: Any, present: NDArray[Any], valid: NDArray[np.bool_]) -> Series:
    values = np.zeros(len(valid), present.dtype)
    values[valid] = present
    return Series(data, values, valid)


def _from_pandas(data: Any) -> Series | None:
    if isinstance(data.dtype, np.dtype):
        return None
    array = getattr(data, "array", data)
    if hasattr(array.dtype, "pyarrow_dtype"):
        return _from_arrow(data, array.__arrow_array__())
    if _is_one_of(array, "pandas", "Categorical"):
        return _categories(data, array.categories, array.codes, array.codes >= 0, array.ordered)
    if not hasattr(array.dtype, "numpy_dtype"):
        return None
    valid = ~np.asarray(array.isna())
    return _spread(data, array[valid].to_numpy(array.dtype.numpy_dtype), valid)


def _from_polars(data: Any) -> Series | None:
    polars = sys.modules["polars"]
    if str(data.dtype) in ("Int128", "UInt128"):
        raise TypeError(f"sortcl has no type {data.dtype}; cast the Series to one of 64 bits")
    if isinstance(data.dtype, polars.Enum):
        codes, valid = data.to_physical().fill_null(0).to_numpy(), data.is_not_null().to_numpy()
        return _categories(data, data.dtype.categories.to_numpy(), codes, valid, True)
    is_number = data.dtype.is_integer() or data.dtype.is_float() or data.dtype == polars.Boolean
    if data.null_count() == 0 or not is_number:
        return None
    return _spread(data, data.drop_nulls().to_numpy(), data.is_not_null().to_numpy())


def series_of(data: object) -> Series | None:
    """None for anything of which numpy.asarray() gives all that matters."""
    if isinstance(data, np.ndarray):
        return None
    found = None
    if _is_one_of(data, "pyarrow", "Array", "ChunkedArray"):
        found = _from_arrow(data, data)
    elif _is_one_of(data, "polars", "Series"):
        found = _from_polars(data)
    elif _is_one_of(data, "pandas", "Series", "Index") or _is_one_of(
        data, "pandas.api.extensions", "ExtensionArray"
    ):
        found = _from_pandas(data)
    if found is not None and found.valid is not None and found.valid.all():
        found = found._replace(valid=None)
    return None if found is None or (found.valid is None and found.ranks is None) else found


def columns_of(data: Any) -> list[Any]:
    """The columns of a table, or none."""
    if _is_one_of(data, "pyarrow", "Table", "RecordBatch"):
        return list(data.columns)
    if _is_one_of(data, "polars", "DataFrame"):
        return list(data.get_columns())
    if _is_one_of(data, "pandas", "DataFrame"):
        return [column for _, column in data.items()]
    return []


def with_zeros_for_nulls(data: Any) -> Any:
    """Of a column or a table. Anything else is returned as it is."""
    if (series := series_of(data)) is not None and series.valid is not None:
        return np.where(series.valid, series.elements(may_round=True), 0)
    columns = columns_of(data)
    if all(series_of(column) is None for column in columns):
        return data
    return np.stack([np.asarray(with_zeros_for_nulls(column)) for column in columns], -1)


def fit_for(op: str, data: Any, skip_nan: bool, is_whole: bool) -> Any:
    """What a reduction takes for a column whose integers would be rounded to stand beside NaNs.

    Anything else is returned as it is, and so is a column whose result would be a rounded element.
    """
    series = series_of(data)
    if series is None or series.valid is None or not series.would_round:
        return data
    if op in ("argmin", "argmax"):
        ranks = np.unique(series.values, return_inverse=True)[1]
        return np.where(series.valid, ranks, np.nan) if skip_nan else data
    if op in ("sum", "prod") or (is_whole and not skip_nan):
        return series.elements(may_round=True)
    return series.values[series.valid] if is_whole and op in ("min", "max", "quantile") else data
