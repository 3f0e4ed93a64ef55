"""The oscillator and Lorenz posteriors against DOP853 and dense quadrature.

The reference file records how far a second implementation was from each of its values, and asks
for tolerances a few times that. Here they are four times, with a floor where it agreed to rounding.
"""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import earthbayes as eb
from earthbayes.experiments import nonlinear
from known_answers import ROOT

REFERENCE = json.loads((ROOT / "tests" / "conjunction_reference.json").read_text())
CASES = {case["id"]: case for case in REFERENCE["cases"]}
EXPERIMENTS = {
    "oscillator_initial": nonlinear.SPRING_START,
    "oscillator_omega_overdamped": nonlinear.SPRING_OVERDAMPED,
    "oscillator_omega_underdamped": nonlinear.SPRING_UNDERDAMPED,
    "lorenz_a": nonlinear.LORENZ_A,
    "lorenz_X0": nonlinear.LORENZ_X0,
    "lorenz_coefficients": nonlinear.LORENZ_COEFFICIENTS,
    "lorenz_initial_conditions": nonlinear.LORENZ_START,
    "lorenz_state": nonlinear.LORENZ_STATE,
}
pytestmark = pytest.mark.parametrize("dataset", ["noise_free", "noisy"])


def setting(name, dataset, model_sd=None):
    experiment, expected = EXPERIMENTS[name], CASES[name]["datasets"][dataset]
    sd = np.sqrt(np.diag(experiment.likelihood(model_sd).covariance))
    likelihood = eb.GaussianLikelihood(expected["observed"], sd=sd)
    return (
        replace(experiment.problem(), likelihood=likelihood),
        expected,
        CASES[name]["cross_check"],
    )


def compare(got, expected, spread):
    def allowed(measure):
        return max(4 * (spread[measure] or 0), 1e-10)

    mean, sd = (got.mean, got.sd) if isinstance(got, eb.Gaussian) else (got.mean(), got.std())
    assert abs((mean - expected["mean"]) / expected["sd"]).max() <= allowed("mean_over_sd")
    assert abs(sd / expected["sd"] - 1).max() <= allowed("sd_relative")
    if "log_evidence" in expected:
        assert abs(got.log_evidence - expected["log_evidence"]) <= allowed("log_evidence")
    if "covariance" in expected:
        matrix = got.covariance if isinstance(got, eb.Gaussian) else got.covariance()
        error = abs(matrix - expected["covariance"]) / np.outer(sd, sd)
        assert error.max() <= 2 * allowed("sd_relative")
    if spread["skewness"] is not None:
        assert abs(got.skewness() - expected["skewness"]).max() <= allowed("skewness")
    if "marginal_n_modes" in expected:
        assert [len(modes) for modes in got.modes().values()] == expected["marginal_n_modes"]
    if "modes" in expected and not expected["mode_count_borderline"]:
        wanted = [(mode["location"], mode["mass"]) for mode in expected["modes"]]
        np.testing.assert_allclose(got.modes(), wanted, atol=0.011)


@pytest.mark.parametrize("name", list(EXPERIMENTS)[:3])
def test_oscillator(name, dataset):
    problem, expected, spread = setting(name, dataset)
    posterior, wanted = eb.grid_posterior(problem), expected["posterior"]
    compare(posterior, wanted, spread["posterior"])
    x, mass = posterior.axes[0], posterior.mass
    fits = {"kl_to_gaussian": stats.norm(posterior.mean()[0], posterior.std()[0])}
    if "kl_to_lognormal" in wanted:
        centre = mass @ np.log(x)
        width = np.sqrt(mass @ (np.log(x) - centre) ** 2)
        fits["kl_to_lognormal"] = stats.lognorm(width, scale=np.exp(centre))
    for key, fit in fits.items():
        # The reference normalises each fit on the prior's range.
        inside = np.diff(fit.cdf(problem.prior.bounds[0]))[0]
        divergence = posterior.kl_divergence(eb.SciPyPrior(fit)) + np.log(inside)
        assert divergence == pytest.approx(wanted[key], abs=1e-4)


@pytest.mark.parametrize("name", list(EXPERIMENTS)[3:7])
def test_lorenz(name, dataset):
    problem, expected, spread = setting(name, dataset)
    small = eb.grid_posterior(problem)
    loose = setting(name, dataset, EXPERIMENTS[name].large_model_sd)[0].likelihood
    updated = small.accumulate(gaussian_update=True)[-1]
    for key, got in (
        ("small", small),
        ("large", small.with_likelihood(loose)),
        ("gaussian_update", updated),
    ):
        compare(got, expected[key], spread[key])
    wanted = expected["gaussian_update"]["kl_full_to_this"]
    assert small.kl_divergence(updated) == pytest.approx(wanted, rel=0.01, abs=1e-4)
    for key, steps in ("single_time", small.each_alone), ("cumulative", small.accumulate):
        for got, each in zip(steps(), expected[key], strict=True) if key in expected else ():
            compare(got, each, spread[key])


def test_state(dataset):
    problem, expected, spread = setting("lorenz_state", dataset)
    for got, each in zip(eb.full_filter(problem), expected["full"], strict=True):
        compare(got, each, spread["full"])
    for got, each in zip(eb.gaussian_filter(problem), expected["gaussian_filter"], strict=True):
        compare(got.analysis, each, spread["gaussian_filter"])


def test_no_case_is_left_out(dataset):
    assert {name for name, case in CASES.items() if dataset in case["datasets"]} == set(EXPERIMENTS)
