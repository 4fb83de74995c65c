"""Sorts with the package that is installed in the given folder, and checks that it is that one."""

import sys
from pathlib import Path

import sortcl

print(sortcl.sort([3, 1, 2]))
loaded = [line for line in Path("/proc/self/maps").read_text().splitlines() if "libsort-cl" in line]
assert loaded and all(sys.argv[1] in line for line in loaded), loaded
assert next(Path(sys.argv[1]).glob("*.dist-info")).name == f"sortcl-{sortcl.__version__}.dist-info"
