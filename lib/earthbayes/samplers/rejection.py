"""Rejection sampling: draw from the prior, and keep a model with probability L / P_max.

The kept models are exact, independent draws from the posterior.
"""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from earthbayes import checks, noise, parallel
from earthbayes.ensemble import Ensemble
from earthbayes.problem import Problem, Trials
from earthbayes.samplers import reporting

_PATIENCE = 1_000_000  # a run with no budget gives up if this many trials yield nothing


class _Outcome(NamedTuple):
    """What is kept of a batch of trials."""

    accepted: Trials
    end: int  # the number of trials so far
    log_total: float  # of the batch's likelihoods
    best_log_likelihood: float
    best_misfit: float


def rejection(
    problem: Problem,
    evaluations: int | None = None,
    *,
    models: int | None = None,
    seed: int | None = None,
    progress: bool = True,
) -> Ensemble:
    """Sample the posterior by rejection.

    Parameters
    ----------
    problem
        Its likelihood needs a `log_max`. Use `ExactMatch` to keep only exact matches.
    evaluations, models
        Stop after this many trials, or on accepting this many models, whichever comes first.
        Give at least one. With `models` alone, a million trials without success end the run.
    seed
        Fixes the result, on any number of threads.
    progress
        Whether to show a progress bar.

    Returns
    -------
    Ensemble
        The accepted models; after an interrupt, those accepted so far.
    """
    if evaluations is None and models is None:
        raise ValueError("Say when to stop: pass evaluations=..., models=..., or both.")
    budget = None if evaluations is None else checks.count("evaluations", evaluations)
    wanted = None if models is None else checks.count("models", models)
    log_max = problem.likelihood.log_max
    if log_max is None:
        raise ValueError(
            "Rejection divides by the likelihood's greatest value, so it needs log_max. "
            "Pass it to Likelihood(...), or use metropolis, which needs none."
        )
    seed = checks.seed(seed)

    outcomes: list[_Outcome] = []
    found, interrupted = 0, False
    judged = parallel.results(
        partial(_judge, problem, log_max, seed), _batches(budget, problem.prior.batch_size)
    )
    try:
        with closing(judged), reporting.progress_bar("rejection", budget, progress) as bar:
            for rows, accepted, trials, misfit, log_likelihoods in judged:
                tried = len(log_likelihoods)
                if wanted is not None and found + len(accepted) >= wanted:
                    trials = trials.select(slice(wanted - found))
                    tried = int(accepted[wanted - found - 1]) + 1
                scores = log_likelihoods[:tried]
                outcomes.append(
                    _Outcome(
                        trials, rows.start + tried, _log_sum(scores), float(scores.max()), misfit
                    )
                )
                found += len(trials.models)
                bar.set_postfix_str(f"{found:,} accepted", refresh=False)
                bar.update(tried)
                if found == wanted or (budget is None and not found and rows.stop >= _PATIENCE):
                    break
    except KeyboardInterrupt:
        if not outcomes:
            raise
        interrupted = True

    kept, tried = Trials.join(outcome.accepted for outcome in outcomes), outcomes[-1].end
    found = len(kept.models)
    if not found:
        best = max(outcome.best_log_likelihood for outcome in outcomes)
        misfit = min(outcome.best_misfit for outcome in outcomes)
        reporting.warn(reporting.nothing_accepted(tried, misfit, best - log_max))
    elif interrupted:
        reporting.warn(f"Interrupted after {tried:,} evaluations, with {found:,} models accepted.")
    elif wanted is not None and found < wanted:
        reporting.warn(f"The evaluations ran out with {found:,} of {wanted:,} models accepted.")
    return Ensemble(
        *kept,
        method="rejection",
        seed=seed,
        evaluations=tried,
        acceptance=found / tried,
        log_evidence=_log_sum(np.array([each.log_total for each in outcomes])) - np.log(tried),
        interrupted=interrupted,
    )


def _batches(budget: int | None, largest: int) -> Iterator[slice]:
    """Yield batches that start small, so that even a slow simulator soon reports back."""
    start = 0
    while start != budget:
        stop = start + min(largest, 8 * (1 + start // 256))
        stop = stop if budget is None else min(stop, budget)
        yield slice(start, stop)
        start = stop


def try_batch(
    problem: Problem, log_max: float, seed: int, rows: slice
) -> tuple[Trials, np.ndarray]:
    """Return some of a seed's trials, and the places among them of those that are accepted."""
    trials = problem.evaluate(
        noise.uniform(seed, noise.Stream.TRIAL, rows, problem.prior.noise_size)
    )
    log_ratio = trials.log_likelihoods - log_max
    if log_ratio.max() > 1e-9 * max(1, abs(log_max)):
        raise ValueError(
            f"A model's log-likelihood, {trials.log_likelihoods.max():.6g}, exceeds log_max = "
            f"{log_max:.6g}, which would bias the posterior. log_max must be the greatest value."
        )
    chance = noise.uniform(seed, noise.Stream.ACCEPT, rows, 1)[:, 0]
    return trials, np.flatnonzero(chance < np.exp(log_ratio))


def _judge(
    problem: Problem, log_max: float, seed: int, rows: slice
) -> tuple[slice, np.ndarray, Trials, float, np.ndarray]:
    """Try a batch. Return it, which were accepted, those, the best misfit and all scores."""
    trials, accepted = try_batch(problem, log_max, seed, rows)
    misfit = reporting.best_misfit(problem.likelihood, trials.predictions)
    return rows, accepted, trials.select(accepted), misfit, trials.log_likelihoods


def _log_sum(logs: np.ndarray) -> float:
    return float(np.logaddexp.reduce(logs))
