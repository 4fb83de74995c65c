"""The package against the C headers, and against the documentation."""

import ctypes
import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import sortcl
from sortcl import _abi

ROOT = Path(__file__).parents[2]
HEADERS = "".join((ROOT / "include/sortcl" / name).read_text() for name in ("sortcl.h", "opencl.h"))
DECLARATIONS = dict(re.findall(r"SCL_API scl_status (scl_\w+)\((.*?)\);", HEADERS, re.DOTALL))
del DECLARATIONS["scl_set_error"]  # for libraries written in C
MODULES = [
    importlib.import_module(f"sortcl.{module.name}")
    for module in pkgutil.iter_modules(sortcl.__path__)
    if module.name != "mpi"
]


def kind_in_c(parameter):
    if re.search(r"\*|^(scl_array|scl_context|scl_\w+_function|cl_\w+) ", parameter):
        return "pointer"
    return {
        "int64_t": ctypes.c_int64,
        "uint64_t": ctypes.c_uint64,
        "size_t": ctypes.c_size_t,
        "double": ctypes.c_double,
        "scl_flags": ctypes.c_uint32,
    }.get(parameter.split()[0], ctypes.c_int)


def kind_in_python(parameter):
    is_pointer = parameter in (ctypes.c_void_p, ctypes.c_char_p) or hasattr(parameter, "_argtypes_")
    return "pointer" if is_pointer else parameter


@pytest.mark.parametrize("name", DECLARATIONS)
def test_each_c_function_is_declared_rightly_and_used(name):
    function = _abi.Function.declared[name]
    parameters = [parameter.strip() for parameter in DECLARATIONS[name].split(",")]
    assert list(map(kind_in_python, function.parameters)) == list(map(kind_in_c, parameters))
    assert any(
        len(re.findall(rf"(?<![\w.]){alias}\b", Path(module.__file__).read_text())) > 1
        for module in MODULES
        for alias, value in vars(module).items()
        if value is function
    )


def test_the_constants_are_the_headers():
    values = dict(re.findall(r"SCL_(\w+) (?:= )?\(?(-?\d\w*?)u?\b", HEADERS))
    ours = {name: value for name, value in vars(_abi).items() if type(value) is int}
    assert ours == {name: int(values[name], 0) for name in ours}


@pytest.mark.parametrize("page", ["README.md", *sorted(p.name for p in ROOT.glob("docs/*.md"))])
def test_the_documentations_examples(page):
    path = ROOT / page if page == "README.md" else ROOT / "docs" / page
    assert doctest.testfile(str(path), module_relative=False).failed == 0
