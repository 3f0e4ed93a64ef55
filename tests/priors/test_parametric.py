import numpy as np
import pytest
from scipy import stats

import earthbayes as eb

COVARIANCE = [[1.0, 0.8], [0.8, 4.0]]
MIXED = eb.SciPyPrior(stats.lognorm(0.5), stats.poisson(3), stats.dirichlet([1, 2]))
MOMENTS = [
    (eb.Discrete([0, 1, 5, 9], [0, 75, 25, 0]), [2], [3**0.5]),
    (eb.Uniform([0, -3], [1, 3]), [0.5, 0], [12**-0.5, 3**0.5]),
    (eb.Gaussian([1, -2], covariance=COVARIANCE), [1, -2], [1, 2]),
    (MIXED, [1.133, 3, 1 / 3, 2 / 3], [0.604, 3**0.5, 18**-0.5, 18**-0.5]),
]


@pytest.mark.parametrize(("prior", "mean", "sd"), MOMENTS)
@pytest.mark.parametrize("sampler", [eb.rejection, eb.metropolis])
def test_without_data_a_sampler_gives_back_the_prior(prior, mean, sd, sampler):
    problem = eb.Problem(prior, np.copy, eb.ExactMatch(mean)).without_data()
    draws = sampler(problem, 6000, seed=1)
    assert (abs(draws.mean() - mean) < 4 * np.divide(sd, np.sqrt(draws.ess))).all()
    np.testing.assert_allclose(draws.std(), sd, rtol=0.08)


@pytest.mark.parametrize("prior", [prior for prior, *_ in MOMENTS])
def test_extreme_noise_gives_possible_models(prior):
    models = prior.from_noise(np.ones((2, prior.noise_size)) * [[0], [1]])
    assert np.isfinite(models).all()
    if isinstance(prior, eb.Discrete):
        assert models.ravel().tolist() == [1, 5]


def test_densities_are_scipys():
    points = np.array([[0.5, 1.0], [2.0, 0.1]])
    gaussian = eb.Gaussian([1, -2], covariance=COVARIANCE)
    expected = stats.multivariate_normal([1, -2], COVARIANCE).logpdf(points)
    np.testing.assert_allclose(gaussian.log_density(points), expected)
    np.testing.assert_allclose(np.cov(gaussian.sample(50_000, seed=1).T), COVARIANCE, atol=0.06)
    for box in eb.Uniform([0, -3], [1, 3]), eb.SciPyPrior(stats.uniform(), stats.uniform(-3, 6)):
        np.testing.assert_allclose(box.log_density(points), [-np.log(6), -np.inf])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: eb.Uniform([0, 1], [1, 1]), "each above"),
        (lambda: eb.Uniform(0, np.inf), "finite"),
        (lambda: eb.Gaussian([0, 0], sd=[1, 2, 3]), "each of the 2 unknowns"),
        (lambda: eb.Discrete([1, 2, 3], [0.5, 0.5]), "as many"),
        (lambda: eb.SciPyPrior(stats.norm), "frozen"),
        (lambda: eb.SciPyPrior(stats.norm(0, -1)), "Check its parameters"),
        (lambda: eb.Problem(stats.norm(), np.copy, eb.ExactMatch([0])), "SciPyPrior"),
    ],
)
def test_bad_input_is_explained(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
