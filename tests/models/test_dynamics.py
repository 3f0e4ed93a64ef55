import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, linalg

import earthbayes as eb
from earthbayes.experiments.nonlinear import LORENZ_TRUTH


@given(
    alpha=st.sampled_from([0, 0.2, 2, 2 + 1e-12, 2 - 1e-12, 4, 900, -0.5]),
    omega_squared=st.sampled_from([0, 1, 3, 50, -1]),
    time=st.floats(0, 9),
)
def test_the_oscillator_is_the_matrix_exponential_at_any_damping(alpha, omega_squared, time):
    spring = eb.Oscillator(("v0", "alpha", "omega_squared"), time, observe=("x", "v"), x0=1.5)
    expected = linalg.expm(time * np.array([[0, 1], [-omega_squared, -alpha]])) @ [1.5, -0.7]
    np.testing.assert_allclose(spring([-0.7, alpha, omega_squared])[0], expected, 1e-8, 1e-10)


def dop853(settings, times):
    a, r, b, *start = settings.values()

    def rates(_, state):
        x, y, z = state
        return a * (y - x), r * x - y - x * z, x * y - b * z

    solution = integrate.solve_ivp(
        rates, (0, 1), start, "DOP853", dense_output=True, rtol=1e-11, atol=1e-11
    )
    return solution.sol(times).T


@pytest.mark.parametrize(
    "changes",
    [{"a": 12.0}, {"z0": 20.0, "b": 2.0}, {"y0": 1.0, "x0": -3.0, "r": 25.0}, {"a": 900.0}],
)
def test_lorenz_is_dop853_for_any_unknowns_times_and_components(changes):
    times = [0.9, 0.0, 0.123456, 0.9, 0.4, 0.4001]
    lorenz = eb.Lorenz63(list(changes), times, observe=("z", "x"), **LORENZ_TRUTH)
    expected, model = dop853(LORENZ_TRUTH | changes, times), [list(changes.values())]
    np.testing.assert_allclose(lorenz.states(model)[0], expected, atol=2e-3)
    np.testing.assert_allclose(lorenz(model)[0], expected[:, [2, 0]].ravel(), atol=2e-3)


def test_halving_the_step_cuts_the_error_sixteenfold():
    exact = dop853(LORENZ_TRUTH, [1.0])[0]
    coarse, fine = (
        abs(eb.Lorenz63("a", 1.0, step=step, **LORENZ_TRUTH).states([10])[0, 0] - exact).max()
        for step in (0.002, 0.001)
    )
    assert 12 < coarse / fine < 22


def test_a_trajectory_does_not_depend_on_its_company():
    lorenz = eb.Lorenz63("a", [1.0], **LORENZ_TRUTH)
    models = np.r_[np.linspace(2, 20, 450_000), 300]
    assert np.array_equal(lorenz(models)[[7, -2, -1]], [lorenz(m)[0] for m in models[[7, -2, -1]]])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"unknown": "sigma"}, "unknown must list"),
        ({"unknown": ("a", "a")}, "once each"),
        ({"unknown": ("a", "r")}, "2 unknowns"),
        ({"observe": "X"}, "observe must list"),
        ({"times": [-1]}, "starts at 0"),
        ({"times": []}, "flat list"),
        ({"times": [1e9]}, "over the limit"),
        ({"x0": None}, "Give x0 a value"),
        ({"r": np.nan}, "finite"),
        ({"r": 1e9}, "over the limit"),
    ],
)
def test_bad_input_is_explained(changes, message):
    with pytest.raises(ValueError, match=message):
        eb.Lorenz63(**({"unknown": "a", "times": [1]} | LORENZ_TRUTH | changes))([[10.0]])
