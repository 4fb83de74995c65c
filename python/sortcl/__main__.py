"""`python -m sortcl` lists the devices, and logs a sort on the default one."""

import sys

import numpy as np

import sortcl


def main() -> int:
    print(f"sortcl {sortcl.__version__}")
    for device in sortcl.devices():
        print(f"{device.number}: {device.name} ({device.kind}, {device.platform} {device.driver})")
    sortcl.current_context().set_log(print)
    keys = np.random.default_rng(0).standard_normal(100_000, np.float32)
    passed = np.array_equal(sortcl.sort(keys), np.sort(keys))
    print("The sort is right." if passed else "The sort is WRONG.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
