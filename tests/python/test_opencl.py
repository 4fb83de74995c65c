import numpy as np
import pyopencl
import pyopencl.array
import pyopencl.tools
import pytest

import sortcl
import sortcl.opencl

KEYS = np.random.default_rng(1).integers(0, 2**32, (3, 900), np.uint32)


@pytest.fixture(params=["", "kernels"])
def queue(request, monkeypatch):
    monkeypatch.setenv("SORTCL_ENGINE", request.param)
    unordered = pyopencl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    return pyopencl.CommandQueue(pyopencl.create_some_context(False), properties=unordered)


def test_a_slice_is_sorted_where_it_lies(queue):
    context = sortcl.opencl.from_queue(queue)
    assert sortcl.opencl.to_queue(context) == queue
    theirs = pyopencl.array.to_device(queue, KEYS, async_=True)
    ours = sortcl.opencl.from_array(theirs[1:], context)
    sortcl.sort(ours, out=ours)
    np.testing.assert_array_equal(theirs.get(), [KEYS[0], *np.sort(KEYS[1:])])


def test_a_result_outlives_its_array_and_serves_another_queue(queue):
    with sortcl.opencl.from_queue(queue):
        theirs = sortcl.opencl.to_array(sortcl.sort(sortcl.Array(KEYS))[2])
        sortcl.sort(sortcl.Array(KEYS * 0))
        assert sortcl.opencl.to_array(sortcl.Array([])).shape == (0,)
    other = pyopencl.CommandQueue(queue.context)
    np.testing.assert_array_equal(theirs.get(other), np.sort(KEYS[2]))


def test_an_array_keeps_its_block_of_a_pyopencl_pool(queue):
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    theirs = pyopencl.array.to_device(queue, KEYS, allocator=pool)
    ours = sortcl.opencl.from_array(theirs, sortcl.opencl.from_queue(queue))
    del theirs
    pyopencl.array.to_device(queue, KEYS * 0, allocator=pool)
    np.testing.assert_array_equal(ours, KEYS)


def test_the_host_has_no_queue(host):
    with pytest.raises(NotImplementedError, match="host device"):
        sortcl.opencl.to_queue(host)
