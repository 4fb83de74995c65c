"""The C library: finding it, its functions, and the constants of sortcl.h."""

import os
import sys
import warnings
from pathlib import Path

# In a checkout, the extension is where the build put it, beside the library.
if _chosen := os.environ.get("SORTCL_LIBRARY"):
    sys.modules["sortcl"].__path__.append(str(Path(_chosen).with_name("sortcl")))

from . import _native
from ._native import Function

INDEX_64 = 0x01
INTO = 0x02
UNSTABLE = 0x04
UNSORTED = 0x08
NAN_LAST = 0x10
SKIP_NAN = 0x20
TRUSTED = 0x40
COALESCE = 0x80
NAN_FIRST = 0x100
NULLS_FIRST = 0x200
SLICES = 0x400
PER_LINE = 0x800
WRAP = 0x1000
CLIP = 0x2000

ASCENDING = 1
DESCENDING = 2
ALL_DIMS = -1
MAX_DIMS = 8

# In the order of scl_reduction.
REDUCTIONS = (
    *("sum", "prod", "min", "max", "argmin", "argmax"),
    *("count_nonzero", "any", "all", "count", "mean"),
)
SUM, PRODUCT, MIN, MAX, ARGMIN, ARGMAX, COUNT_NONZERO, ANY, ALL, COUNT, MEAN = range(
    len(REDUCTIONS)
)


def _load() -> dict[str, Function]:
    folder = Path(__file__).parent
    carried = folder / "libsort-cl.so.0"
    path = _chosen or (str(carried) if carried.exists() else carried.name)
    lacking = folder / "lacking.txt"
    if path == str(carried) and lacking.exists():
        warnings.warn(lacking.read_text().strip(), RuntimeWarning, stacklevel=2)
    try:
        return _native.load(path)
    except ImportError as error:
        raise ImportError(f"sortcl cannot load its library: {error}") from None


functions = _load()


def version() -> str:
    number = _native.version()
    return f"{number // 10000}.{number // 100 % 100}.{number % 100}"
