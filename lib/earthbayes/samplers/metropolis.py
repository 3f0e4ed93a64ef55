"""Metropolis sampling on the prior's noise.

A chain changes some of the uniform numbers behind its model, and accepts the new model with
probability min(1, L_new / L_old). Since the noise stays uniform, the prior needs no density.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from earthbayes import checks, noise, parallel
from earthbayes.ensemble import Ensemble
from earthbayes.kernels.lanes import LANES
from earthbayes.priors.moves import Move
from earthbayes.problem import Problem, Trials
from earthbayes.samplers import diagnostics, reporting
from earthbayes.samplers.chains import MoveTuner, advance, start

_STORED_BYTES = 64_000_000


def metropolis(
    problem: Problem,
    evaluations: int,
    *,
    chains: int = 16,
    burn_in: float = 0.2,
    thin: int | None = None,
    moves: Sequence[Move] | None = None,
    seed: int | None = None,
    progress: bool = True,
) -> Ensemble:
    """Sample the posterior with several Metropolis chains, each started from a prior draw.

    Parameters
    ----------
    problem
        Its likelihood needs no `log_max`.
    evaluations
        The budget of forward runs for all chains together, burn-in included.
    chains
        How many chains. They run in groups of eight, one group to a core.
    burn_in
        The share of each chain that is spent on tuning the moves and then discarded.
    thin
        Keep every `thin`-th state. By default, as many as fit in 64 MB.
    moves
        The proposals to choose among, by default `problem.prior.moves()`.
    seed
        Fixes the result, on any number of threads.
    progress
        Whether to show a progress bar.

    Returns
    -------
    Ensemble
        The kept states; after an interrupt, those kept so far. A `SamplingWarning` is issued
        if R-hat is above 1.1 or the effective sample size is below 100.
    """
    chains, seed = checks.count("chains", chains, least=2), checks.seed(seed)
    moves = problem.prior.moves() if moves is None else moves
    if not isinstance(moves, Sequence) or not moves or not all(map(callable, moves)):
        raise ValueError("moves must list at least one move, such as [Redraw(0.1)].")
    thin = None if thin is None else checks.count("thin", thin)
    steps, burn_steps = _lengths(checks.count("evaluations", evaluations), chains, burn_in, thin)

    starts = (
        noise.uniform(seed, noise.Stream.TRIAL, rows, problem.prior.noise_size)
        for rows in parallel.batches(chains, LANES)
    )
    groups = list(parallel.results(partial(start, problem), starts))
    if thin is None:
        room = _STORED_BYTES // sum(values.nbytes for group in groups for values in group.trials)
        thin = -(-(steps - burn_steps) // max(room, 8 * diagnostics.LEAST_DRAWS))

    tuner = MoveTuner(moves)
    kept: list[Trials] = []
    acceptances: list[np.ndarray] = []
    done, misfit, interrupted = 0, np.inf, False
    try:
        with reporting.progress_bar("Metropolis", chains * (steps + 1), progress) as bar:
            bar.update(chains)
            for stop in _leg_ends(steps, burn_steps, problem.prior.batch_size):
                age = np.arange(done, stop) + 1 - burn_steps
                keep = (age > 0) & (age % thin == 0)
                task = partial(advance, problem, moves, tuner.weights, keep, seed, done)
                legs = list(parallel.results(task, enumerate(groups)))
                if stop <= burn_steps:
                    tuner.learn(legs)
                else:
                    kept += list(map(Trials.join, zip(*(leg.kept for leg in legs), strict=True)))
                    acceptances.append(np.hstack([leg.accepted for leg in legs]).mean(axis=1))
                groups, done = [leg.group for leg in legs], stop
                misfit = min(misfit, *(leg.best_misfit for leg in legs))
                bar.update(chains * len(age))
    except KeyboardInterrupt:
        interrupted = True

    # A run stopped in burn-in has only its latest states to hand back.
    draws = Trials.join(kept or [group.trials for group in groups])
    # A chain that has not reached a possible model by the end of burn-in holds no posterior draws.
    alive = np.isfinite(draws.log_likelihoods[:chains])
    if not alive.all():
        draws = draws.select(np.resize(alive, len(draws.models)))
    spent, living = chains * (done + 1), int(alive.sum())
    diagnosis = diagnostics.diagnose(draws, living)

    if not living:
        reporting.warn(reporting.nothing_accepted(spent, misfit, -np.inf))
    elif complaints := _complaints(diagnosis, interrupted, bool(kept), chains - living):
        reporting.warn(f"After {spent:,} evaluations: {complaints}")
    return Ensemble(
        *draws,
        method="Metropolis",
        seed=seed,
        evaluations=spent,
        acceptance=float(np.concatenate(acceptances).mean()) if acceptances and living else None,
        ess=diagnosis.ess,
        chains=living,
        r_hat=diagnosis.r_hat,
        converged=diagnosis.converged,
        interrupted=interrupted,
    )


def _lengths(evaluations: int, chains: int, burn_in: float, thin: int | None) -> tuple[int, int]:
    """Return the steps of each chain, and how many of them are burn-in."""
    if not 0 <= checks.number("burn_in", burn_in) < 1:
        raise ValueError(f"burn_in is a share of the run, from 0 to below 1, not {burn_in}.")
    steps = evaluations // chains - 1
    burn_steps = int(burn_in * steps)
    if steps - burn_steps < diagnostics.LEAST_DRAWS * (thin or 1):
        raise ValueError(
            f"{evaluations:,} evaluations leave each of {chains} chains fewer than "
            f"{diagnostics.LEAST_DRAWS} draws to keep. Allow more evaluations."
        )
    return steps, burn_steps


def _leg_ends(steps: int, burn_steps: int, batch_size: int) -> list[int]:
    """Return the steps at which the groups meet, to tune the moves and to show progress."""
    longest = min(max(batch_size, 16), 2_000)
    tuning, sampling = (min(max(part // 20, 1), longest) for part in (burn_steps, steps))
    return [*range(burn_steps, 0, -tuning)][::-1] + [*range(steps, burn_steps, -sampling)][::-1]


def _complaints(diagnosis: diagnostics.Diagnosis, interrupted: bool, kept: bool, lost: int) -> str:
    """Return what the user should know about the run; empty if all is well."""
    if not kept:
        return "interrupted in burn-in. The models are the chains' last states, not a posterior."
    complaints = ["the run was interrupted"] if interrupted else []
    if lost:
        complaints.append(f"{lost} chains found no possible model in burn-in and were left out")
    if not diagnosis.converged:
        complaints.append(
            f"the chains have not converged (R-hat is {diagnosis.r_hat:.2f} and should be at most "
            f"{diagnostics.R_HAT_LIMIT}; the effective sample size is {diagnosis.ess:.0f} and "
            f"should be at least {diagnostics.LEAST_ESS}). Allow more evaluations before you "
            "rely on these models"
        )
    return "; ".join(complaints) + "." if complaints else ""
