"""Sorting, selection, search and reduction on any OpenCL device, with NumPy's names.

A result is of the first operand's kind: NumPy data gives NumPy arrays, and an Array, which stays on
the device, gives Arrays. A CUDA tensor of PyTorch or CuPy is worked on where it lies, on that
library's current stream, and gives that library's type.
"""

import importlib
from typing import TYPE_CHECKING

from . import _abi, large
from ._array import Array
from ._bitmaps import Bitmap
from ._compact import compress, compress_into, flatnonzero
from ._context import (
    Context,
    Device,
    Memory,
    cuda_device_count,
    current_context,
    device_problems,
    devices,
    find_device,
    get_num_threads,
    set_num_threads,
)
from ._dlpack import from_dlpack
from ._groups import Runs, bincount, reduce_by_key, reduce_segments, run_length_encode, unique
from ._nans import (
    nanargmax,
    nanargmin,
    nancumsum,
    nanmax,
    nanmean,
    nanmedian,
    nanmin,
    nanpercentile,
    nanprod,
    nanquantile,
    nanstd,
    nansum,
    nanvar,
)
from ._neighbours import Neighbours, knn
from ._ranks import rank
from ._reductions import (
    all,
    any,
    argmax,
    argmin,
    average,
    count,
    count_nonzero,
    cumsum,
    max,
    mean,
    min,
    prod,
    std,
    sum,
    var,
)
from ._sampling import Sampled, filter_logits, sample
from ._segment_selection import quantile_segments, topk_segments
from ._selection import argpartition, kth, median, partition, percentile, quantile, topk
from ._sets import intersect1d, isin, setdiff1d, union1d
from ._sorted import (
    Bounds,
    is_sorted,
    key_bounds,
    merge,
    searchsorted,
    set_intersection,
    set_union,
)
from ._sorting import (
    Column,
    Pairs,
    Selected,
    argsort,
    lexsort,
    sort,
    sort_by_key,
    sort_index,
    sort_segments,
    take,
    take_along_axis,
)
from ._sparse import Compressed, Coo, coo_coalesce, coo_sort, coo_to_csc, coo_to_csr

__version__ = _abi.version()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """These modules are imported when they are first named, as they need other packages."""
        if name in ("arrow", "torch"):
            return importlib.import_module(f"sortcl.{name}")
        raise AttributeError(f"module 'sortcl' has no attribute {name!r}")


__all__ = [
    "Array",
    "Bitmap",
    "Bounds",
    "Column",
    "Compressed",
    "Context",
    "Coo",
    "Device",
    "Memory",
    "Neighbours",
    "Pairs",
    "Runs",
    "Sampled",
    "Selected",
    "all",
    "any",
    "argmax",
    "argmin",
    "argpartition",
    "argsort",
    "average",
    "bincount",
    "compress",
    "compress_into",
    "coo_coalesce",
    "coo_sort",
    "coo_to_csc",
    "coo_to_csr",
    "count",
    "count_nonzero",
    "cuda_device_count",
    "cumsum",
    "current_context",
    "device_problems",
    "devices",
    "filter_logits",
    "find_device",
    "flatnonzero",
    "from_dlpack",
    "get_num_threads",
    "intersect1d",
    "is_sorted",
    "isin",
    "key_bounds",
    "knn",
    "kth",
    "large",
    "lexsort",
    "max",
    "mean",
    "median",
    "merge",
    "min",
    "nanargmax",
    "nanargmin",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmedian",
    "nanmin",
    "nanpercentile",
    "nanprod",
    "nanquantile",
    "nanstd",
    "nansum",
    "nanvar",
    "partition",
    "percentile",
    "prod",
    "quantile",
    "quantile_segments",
    "rank",
    "reduce_by_key",
    "reduce_segments",
    "run_length_encode",
    "sample",
    "searchsorted",
    "set_intersection",
    "set_num_threads",
    "set_union",
    "setdiff1d",
    "sort",
    "sort_by_key",
    "sort_index",
    "sort_segments",
    "std",
    "sum",
    "take",
    "take_along_axis",
    "topk",
    "topk_segments",
    "union1d",
    "unique",
    "var",
]
