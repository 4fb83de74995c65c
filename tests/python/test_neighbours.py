import ml_dtypes
import numpy as np
import pytest
import scipy.spatial.distance
from cases import assert_same

import sortcl

POINTS = np.random.default_rng(1).standard_normal((200, 5))
QUERIES = np.random.default_rng(2).standard_normal((7, 5))


@pytest.mark.parametrize(
    ("metric", "scores", "sign"),
    [
        ("squared_l2", scipy.spatial.distance.cdist(QUERIES, POINTS, "sqeuclidean"), 1),
        ("inner_product", QUERIES @ POINTS.T, -1),
        ("cosine", 1 - scipy.spatial.distance.cdist(QUERIES, POINTS, "cosine"), -1),
    ],
)
def test_knn(metric, scores, sign):
    indices = np.argsort(sign * scores)[:, :4]
    expected = np.take_along_axis(scores, indices, 1), indices
    assert_same(sortcl.knn(POINTS, QUERIES, 4, metric), expected, close=True)
    points = sortcl.Array(POINTS)
    assert_same(sortcl.knn(points, QUERIES[0], 4, metric).indices, indices[0], points)


def test_knn_converts_clamps_and_refuses():
    assert sortcl.knn([[0], [5]], [[4]], 9).scores.tolist() == [[1, 16]]
    with pytest.raises(ValueError, match="features"):
        sortcl.knn(POINTS, QUERIES.T, 1)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_points_of_16_bits_are_not_converted(host, dtype):
    points = np.random.default_rng(1).integers(-9, 9, (4000, 256)).astype(dtype)
    exact = points.astype(np.float32)
    on_device = sortcl.Array(points)
    for queries in (points[:2], exact[:2]):
        host.trim()
        scores, indices = map(np.asarray, sortcl.knn(on_device, queries, 3))
        assert host.memory().peak < 2 * points.nbytes
        distances = ((exact[:2, None] - exact) ** 2).sum(-1)
        assert scores.dtype == np.float32
        np.testing.assert_array_equal(scores, np.sort(distances)[:, :3])
        np.testing.assert_array_equal(indices, np.argsort(distances, kind="stable")[:, :3])
