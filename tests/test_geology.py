import numpy as np
import pytest

from earthbayes import geology


def test_only_bodies_that_join_both_edges_by_shared_sides_count():
    field = [[1, 1, 1, 1], [0, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]]
    assert geology.spanning_share([field, np.zeros((4, 4))]).tolist() == [0.5, 0]


def test_pattern_distance_has_its_closed_form():
    clay, sand = np.zeros((20, 20), int), np.ones((20, 20), int)
    assert geology.pattern_distance(clay, clay) == 0
    assert geology.pattern_distance(clay, sand) == pytest.approx(1)
    assert geology.pattern_distance([clay, sand], sand) == pytest.approx(1.5 - 0.75 * np.log2(3))
