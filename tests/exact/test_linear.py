import numpy as np
import pytest
from scipy import optimize, stats

import earthbayes as eb
from known_answers import LinearGaussian

KNOWN = LinearGaussian()
CASE = eb.LinearGaussian(KNOWN.problem.prior, KNOWN.matrix, KNOWN.problem.likelihood)


@pytest.mark.parametrize("posterior", [CASE.posterior(), CASE.posterior_by_precision()])
def test_both_closed_forms(posterior):
    np.testing.assert_allclose(posterior.mean, KNOWN.mean)
    np.testing.assert_allclose(posterior.covariance, KNOWN.covariance)
    assert CASE.log_evidence == pytest.approx(KNOWN.log_evidence)


def test_the_cost_is_least_at_the_mean_and_is_minus_the_log_posterior():
    best = optimize.minimize(lambda m: CASE.cost(m)[0], [0, 0]).x
    np.testing.assert_allclose(best, KNOWN.mean, atol=1e-5)
    models = np.random.default_rng(1).normal(size=(5, 2))
    log_posterior = stats.multivariate_normal(KNOWN.mean, KNOWN.covariance).logpdf(models)
    assert np.ptp(CASE.cost(models) + log_posterior) < 1e-10
    one = eb.LinearGaussian(eb.Gaussian(1, sd=2), [[3]], eb.GaussianLikelihood([4], sd=0.5))
    assert one.cost([2]) == pytest.approx(0.5 * (4**2 + 0.5**2))


def test_a_matrix_of_the_wrong_shape_is_explained():
    with pytest.raises(ValueError, match=r"must have shape \(3, 2\)"):
        eb.LinearGaussian(CASE.prior, KNOWN.matrix.T, CASE.likelihood)


@pytest.mark.parametrize("observe", ["x", ("v", "x")])
def test_on_a_linear_system_both_filters_are_exact(observe):
    spring = eb.Oscillator(("x0", "v0"), [0.5, 1.3], observe=observe, alpha=0.3, omega_squared=2)
    prior = eb.Gaussian([1, 0], sd=[1, 2])
    likelihood = eb.GaussianLikelihood(spring([0.5, 1.0])[0] + 0.1, sd=0.3)
    start = eb.LinearGaussian(prior, spring(np.eye(2)).T, likelihood).posterior()
    flow = spring.states(np.eye(2), 1.3)[:, 0].T
    problem = eb.Problem(prior, spring, likelihood)
    for got in eb.full_filter(problem)[-1].gaussian(), eb.gaussian_filter(problem)[-1].analysis:
        np.testing.assert_allclose(got.mean, flow @ start.mean, atol=1e-4)
        np.testing.assert_allclose(got.covariance, flow @ start.covariance @ flow.T, atol=1e-4)


def test_a_filter_explains_what_it_needs():
    with pytest.raises(ValueError, match="whole initial state"):
        eb.full_filter(CASE.problem)
    backwards = eb.Oscillator(("x0", "v0"), [3, 2, 1], alpha=1, omega_squared=1)
    with pytest.raises(ValueError, match="must rise"):
        eb.gaussian_filter(eb.Problem(CASE.prior, backwards, CASE.likelihood))
