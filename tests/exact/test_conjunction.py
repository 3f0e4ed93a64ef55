import numpy as np
import pytest
from scipy import stats

import earthbayes as eb

M, Y = np.linspace(-3, 5, 401), np.linspace(-2, 6, 401)
LINEAR = {
    "theory": lambda m: stats.norm(2 * m, 0.3),
    "observation": stats.norm(2, 0.4),
    "prior": stats.norm(0, 1),
}


def test_gaussian_errors_add_their_variances():
    result = eb.conjunction(M, Y, **LINEAR)
    np.testing.assert_allclose(result.marginal, stats.norm(16 / 17, 17**-0.5).pdf(M), atol=1e-9)
    assert (result.mean(), result.std()) == pytest.approx((16 / 17, 17**-0.5))
    assert np.trapezoid(np.trapezoid(result.joint, Y), M) == pytest.approx(1)


def test_a_uniform_observation_gives_a_difference_of_error_functions():
    pdfs = LINEAR | {"observation": stats.uniform(1.01, 2), "prior": np.ones_like}
    expected = stats.norm.cdf(3.01, 2 * M, 0.3) - stats.norm.cdf(1.01, 2 * M, 0.3)
    np.testing.assert_allclose(eb.conjunction(M, Y, **pdfs).marginal, expected, atol=1e-3)
    sampled = eb.conjunction_by_sampling(M, **pdfs, samples=20_000, seed=1)
    np.testing.assert_allclose(sampled, expected, atol=0.03)


def test_a_change_of_variable_changes_nothing_if_the_homogeneous_pdf_goes_along():
    expected = eb.conjunction(M, Y, **LINEAR).marginal
    pdfs = LINEAR | {
        "theory": lambda m: stats.lognorm(0.3, scale=np.exp(2 * m)),
        "observation": stats.lognorm(0.4, scale=np.exp(2)),
    }
    carried = eb.conjunction(M, np.exp(Y), **pdfs, homogeneous_y=np.reciprocal)
    np.testing.assert_allclose(carried.marginal, expected, atol=1e-6)
    sampled = eb.conjunction_by_sampling(
        M, **pdfs, homogeneous_y=np.reciprocal, samples=20_000, seed=1
    )
    np.testing.assert_allclose(sampled, expected, atol=0.03)
    assert abs(eb.conjunction(M, np.exp(Y), **pdfs).marginal - expected).max() > 0.2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"theory": lambda m: stats.norm(2 * m, 0.003)}, "too fast for the nodes of y"),
        ({"m": np.linspace(-3, 5, 15)}, "too fast for the nodes of m"),
        ({"y": np.linspace(1, 2, 50)}, "past the ends of y"),
        ({"m": np.linspace(-3, 1, 201)}, "past the ends of m"),
        ({"y": Y[::-1]}, "rising"),
        ({"prior": stats.uniform(10, 1)}, "contradict"),
        ({"prior": np.sin}, "not negative"),
        ({"homogeneous_y": np.zeros_like}, "greater than zero"),
        ({"m": np.arange(10**5)}, "over the limit"),
    ],
)
def test_bad_input_is_explained(changes, message):
    with pytest.raises(ValueError, match=message):
        eb.conjunction(**({"m": M, "y": Y} | LINEAR | changes))
