import numpy as np
import pytest
from scipy import stats

import earthbayes as eb


def stays_uniform(move, size, steps):
    rng = np.random.default_rng(1)
    noise = rng.random(size)
    start = noise.copy()
    for _ in range(steps):
        move(noise, rng)
    assert np.mean(noise != start) > 0.5
    return noise.min() >= 0 and noise.max() < 1 and stats.kstest(noise, "uniform").pvalue > 0.001


@pytest.mark.parametrize("move", [eb.Redraw(1), eb.Redraw(0.1), eb.Walk(1), eb.Walk(0.2)])
def test_moves_leave_noise_uniform(move):
    assert stays_uniform(move, 20_000, 30)


def test_a_walk_that_stops_at_the_ends_fails_that_test():
    def clipped(noise, rng):
        noise[:] = np.clip(noise + rng.uniform(-0.2, 0.2, len(noise)), 0, 0.999999)

    assert not stays_uniform(clipped, 20_000, 30)


def test_a_window_changes_one_rectangle_and_reaches_every_cell(prior):
    move, rng = prior.window(20, 40), np.random.default_rng(2)
    assert stays_uniform(move, prior.noise_size, 50)
    reached = np.zeros(prior.noise_size, bool)
    for _ in range(1000):
        noise = np.zeros(prior.noise_size)
        move(noise, rng)
        assert (np.ptp(prior.noise_cells[noise > 0], axis=0) < (20, 40)).all()
        reached |= noise > 0
    assert reached.all()


@pytest.mark.parametrize("kind", [eb.Redraw, eb.Walk])
@pytest.mark.parametrize("size", [0, 10, np.nan])
def test_sizes_are_checked(kind, size):
    with pytest.raises(ValueError, match="at most 1"):
        kind(size)
