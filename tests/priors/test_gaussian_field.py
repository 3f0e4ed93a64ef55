import numpy as np
import pytest
from scipy import special, stats

import earthbayes as eb


@pytest.mark.parametrize(
    ("variogram", "correlation"),
    [
        (eb.ExponentialVariogram((3, 9), sill=2), lambda y, x: np.exp(-np.hypot(y, x / 3))),
        (eb.GaussianVariogram(20, sill=2), lambda y, x: np.exp(-3 * (y**2 + x**2) / 400)),
        (
            eb.SphericalVariogram(5, sill=2),
            lambda y, x: np.polyval([0.5, 0, -1.5, 1], np.minimum(np.hypot(y, x) / 5, 1)),
        ),
        (
            eb.GaussianVariogram((2, 8), sill=2, angle=45),
            lambda y, x: np.exp(-3 * ((x + y) ** 2 / 128 + (y - x) ** 2 / 8)),
        ),
    ],
)
def test_every_pair_of_cells_has_the_variograms_covariance(variogram, correlation):
    prior = eb.GaussianFieldPrior(variogram, (7, 10))
    # The field is linear in normal scores, so unit scores give its covariance without sampling.
    responses = prior.from_noise(special.ndtr(np.eye(prior.noise_size))).reshape(-1, 70)
    y, x = np.indices((7, 10)).reshape(2, -1)
    expected = 2 * correlation(y[:, None] - y, x[:, None] - x)
    np.testing.assert_allclose(responses.T @ responses, expected, atol=0.005)


def test_a_cell_is_normal_about_its_mean():
    mean = np.arange(12.0).reshape(3, 4)
    values = eb.GaussianFieldPrior(eb.SphericalVariogram(3, 4), (3, 4), mean).sample(4000, seed=1)
    assert stats.kstest(values[:, 1, 2], stats.norm(6, 2).cdf).pvalue > 0.001
    assert stats.kstest(values[:, 1, 2], stats.norm(6, 2.5).cdf).pvalue < 0.001


def test_extreme_noise_gives_finite_fields():
    prior = eb.GaussianFieldPrior(eb.ExponentialVariogram(3), (4, 4))
    assert np.isfinite(prior.from_noise(np.ones((2, prior.noise_size)) * [[0], [1]])).all()


def test_bad_input_is_explained():
    with pytest.raises(ValueError, match="ranges must be greater than zero"):
        eb.SphericalVariogram((3, 0))
    with pytest.raises(ValueError, match="too long"):
        eb.GaussianFieldPrior(eb.ExponentialVariogram(1e6), (10, 10))
    with pytest.raises(ValueError, match="mean must be"):
        eb.GaussianFieldPrior(eb.ExponentialVariogram(3), (10, 10), mean=np.zeros(10))
