"""What every sampler promises."""

import _thread
import itertools
import threading
import time
from dataclasses import replace

import joblib
import numpy as np
import pytest
from scipy import stats

import earthbayes as eb
from earthbayes.experiments import nonlinear
from known_answers import LinearGaussian, share_agrees

pytestmark = pytest.mark.parametrize("sampler", [eb.rejection, eb.metropolis])


def watched(problem, on_call):
    """Return the problem, with `on_call(evaluations so far)` run before each batch."""
    counter = itertools.count()

    def forward(models):
        on_call([next(counter) for _ in models])
        return problem.forward(models)

    return replace(problem, forward=forward)


@pytest.mark.filterwarnings("ignore::earthbayes.SamplingWarning")
def test_a_seed_fixes_the_result_on_any_workers(sampler, problem):
    loose = replace(problem, likelihood=eb.GaussianLikelihood(problem.likelihood.observed, sd=0.5))
    runs = []
    for config in {"n_jobs": 1}, {"n_jobs": 3}, {"backend": "loky", "n_jobs": 2}:
        with joblib.parallel_config(**config):
            runs.append(sampler(loose, 400, seed=5))
    assert len(runs[0]) > 20
    for run in runs[1:]:
        assert np.array_equal(run.models, runs[0].models)
        assert np.array_equal(run.predictions, runs[0].predictions)
        assert (run.ess, run.log_evidence) == (runs[0].ess, runs[0].log_evidence)
    assert not np.array_equal(sampler(loose, 400, seed=6).models, runs[0].models)


@pytest.mark.filterwarnings("ignore::earthbayes.SamplingWarning")
def test_an_unseeded_run_records_the_seed_that_repeats_it(sampler):
    first = sampler(LinearGaussian().problem, 1000)
    again = sampler(LinearGaussian().problem, 1000, seed=first.seed)
    assert np.array_equal(first.models, again.models)


@pytest.mark.filterwarnings("ignore::earthbayes.SamplingWarning")
@pytest.mark.parametrize(("config", "threads"), [({"n_jobs": 1}, 1), ({"n_jobs": 2}, 2)])
def test_the_users_number_of_threads_is_respected(sampler, config, threads):
    seen = []

    def note(_):
        seen.append(threading.current_thread() is threading.main_thread())

    with joblib.parallel_config(**config):
        sampler(watched(LinearGaussian().problem, note), 400, seed=1)
    assert all(seen) == (threads == 1)


@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupt_hands_back_the_start_of_the_unbroken_run(sampler, threads):
    problem = LinearGaussian().problem

    def interrupt(numbers):
        if 15_000 in numbers:
            _thread.interrupt_main()
            time.sleep(0.2)

    with joblib.parallel_config(n_jobs=threads), pytest.warns(eb.SamplingWarning, match="nterrupt"):
        part = sampler(watched(problem, interrupt), 30_000, seed=1)
    whole = sampler(problem, 30_000, seed=1)
    assert part.interrupted
    assert 0 < part.evaluations < 20_000
    assert 0 < len(part) < len(whole)
    assert np.array_equal(part.models, whole.models[: len(part)])


@pytest.mark.filterwarnings("ignore::earthbayes.SamplingWarning")
@pytest.mark.parametrize("shown", [True, False])
def test_a_slow_run_shows_progress_unless_told_not_to(sampler, shown, capsys):
    slow = watched(LinearGaussian().problem, lambda numbers: time.sleep(1.1 * (50 in numbers)))
    sampler(slow, 400, seed=1, progress=shown)
    assert ("400/400" in capsys.readouterr().err) == shown


def test_seven_modes_get_the_grids_masses(sampler):
    problem = nonlinear.SPRING_UNDERDAMPED.problem()
    locations, masses = np.transpose(eb.grid_posterior(problem).modes())
    assert len(masses) == 7

    def agrees(draws):
        nearest = abs(draws.models - locations).argmin(axis=1)
        return all(share_agrees(nearest == k, mass, draws.ess) for k, mass in enumerate(masses))

    assert agrees(sampler(problem, 40_000, seed=1))
    leaning = eb.SciPyPrior(stats.loguniform(0.25, 9))
    assert not agrees(sampler(replace(problem, prior=leaning), 40_000, seed=1))
