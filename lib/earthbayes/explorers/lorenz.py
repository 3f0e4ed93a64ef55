"""The explorers of Lorenz's model."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy import stats

import earthbayes as eb
from earthbayes.exact.density import GridDensity
from earthbayes.exact.lattice import Lattice
from earthbayes.experiments.nonlinear import LORENZ_A, LORENZ_X0, Experiment
from earthbayes.explorers.explorer import Explorer, choice, slider, wipe
from earthbayes.plots.lorenz import PAIRS, frame_pair
from earthbayes.plots.posteriors import draw_regions, mark_truth, symbol
from earthbayes.plots.style import LIKELIHOOD, POSTERIOR, PRIOR, TRUTH, Figure

_CLOCK = np.linspace(0, 2.05, 206)
_PATHS = 20
_GUESS_SD = 1.5
_NO_GUESS = np.inf  # not None, which would leave no button pressed


class _SwitchingExplorer(Explorer):
    """An explorer whose last panel may change its horizontal axis too."""

    def _changing(self) -> list[Any]:
        return [*super()._changing(), self._live[-1].xaxis]


def lorenz_readings() -> Explorer:
    """Choose the unknown, its prior, the readings and their errors, and see the posterior."""
    figure = Figure(3.9)
    left, right = figure.panels(1, 2)
    left.set(xlabel="time $t$", ylabel="$x$", xlim=_CLOCK[[0, -1]], ylim=(-28, 28))
    right.set(ylabel="density / its peak", ylim=(0, 1.05))

    def update(
        unknown: Experiment,
        guess: float,
        count: int,
        observation_sd: float,
        model_sd: float,
        noise: int,
        **times: float,
    ) -> None:
        experiment = replace(unknown, observation_sd=observation_sd, prior=_prior(unknown, guess))
        experiment = experiment.at(list(times.values())[:count])
        forward, name = experiment.forward, experiment.forward.unknown[0]
        problem = experiment.problem(model_sd, seed=noise or None)
        posterior = eb.grid_posterior(problem)

        wipe(left, right)
        values, mass = posterior.axes[0], posterior.mass
        # Evenly spaced quantiles stand for draws, and do not flicker as draws would.
        typical = values[np.searchsorted(mass.cumsum(), (np.arange(_PATHS) + 0.5) / _PATHS)]
        *paths, true_path = forward.at(_CLOCK)(np.append(typical, experiment.truth))
        left.plot(_CLOCK, np.transpose(paths), color=(POSTERIOR, 0.4), linewidth=1)
        left.plot(_CLOCK, true_path, ":", color=TRUTH, linewidth=1.5)
        readings, reach = experiment.readings(noise or None), 2 * np.hypot(observation_sd, model_sd)
        left.vlines(forward.times, readings - reach, readings + reach, LIKELIHOOD, zorder=3)
        left.plot(forward.times, readings, "o", color=LIKELIHOOD, label="readings ± 2σ")
        left.set_title(f"{_PATHS} paths from the posterior")

        low, high = experiment.prior.bounds[0]
        whole = np.linspace(low, high, 200)
        prior = np.exp(experiment.prior.log_density(whole))
        right.plot(whole, prior / prior.max(), "--", color=PRIOR, label="prior")
        right.fill_between(values, mass / mass.max(), facecolor=(POSTERIOR, 0.18))
        right.plot(values, mass / mass.max(), color=POSTERIOR, label="posterior")
        mark_truth(right, experiment.truth[0])
        modes = len(posterior.modes())
        estimate = _estimate(name, posterior.mean()[0], posterior.std()[0])
        title = f"{estimate}, with {modes} mode{'s' * (modes != 1)}"
        right.set(title=title, xlabel=symbol(name), xlim=(low, high))
        if not figure.legends:
            figure.legend_above()

    moments = np.arange(1, 21) / 10
    return _SwitchingExplorer(
        figure,
        [left, right],
        update,
        unknown=choice("unknown", {"coefficient a": LORENZ_A, "initial x": LORENZ_X0}),
        guess=choice("prior", {"flat": _NO_GUESS, "a good guess": 1.0, "a poor guess": 6.0}),
        count=slider("readings", range(1, 5), 4),
        observation_sd=slider("observation error", [0.25, 0.5, 1, 2, 4], 1),
        model_sd=slider("model error", [0, 0.1, 0.5, 1, 2, 3, 4, 6, 8], 0.1),
        noise=slider("noise seed (0: none)", range(21), 0),
        **{
            f"time_{k}": slider(f"time {k}", moments, time)
            for k, time in enumerate(LORENZ_A.forward.times, 1)
        },
    )


def lorenz_updates(experiment: Experiment, nodes: int = 101) -> Explorer:
    """Add readings and model error to three unknowns, with the full or the Gaussian update.

    The prior must be uniform. The grid is never refined, so that the forward model runs once.
    """
    figure = Figure(3.6)
    panels = figure.panels(1, 3)
    grid = Lattice(experiment.problem(), experiment.prior.bounds, (nodes,) * 3)
    squares = ((grid.predictions - experiment.readings()) ** 2).T.reshape(-1, *grid.shape).copy()
    axes, names = grid.axes, experiment.forward.unknown

    @cache  # only summaries are kept: a whole density would take 16 MB
    def solve(count: int, model_sd: float, gaussian: bool) -> tuple[eb.Gaussian, list[GridDensity]]:
        scale = -0.5 / (experiment.observation_sd**2 + model_sd**2)
        if gaussian and count > 1:
            before = solve(count - 1, model_sd, gaussian)[0]
            log_density = _log_bell(axes, before) + scale * squares[count - 1]
        else:
            log_density = scale * squares[:count].sum(axis=0)
        density = GridDensity(axes, log_density, names)
        return density.gaussian(), [density.marginal(*pair) for pair in PAIRS]

    def update(count: int, model_sd: float, gaussian: bool) -> None:
        moments, marginals = solve(count, model_sd, gaussian)
        wipe(*panels)
        for panel, pair, marginal in zip(panels, PAIRS, marginals, strict=True):
            draw_regions(panel, marginal, POSTERIOR)
            frame_pair(panel, experiment, pair)
        panels[1].set_title(",     ".join(map(_estimate, names, moments.mean, moments.sd)), pad=14)

    return Explorer(
        figure,
        panels,
        update,
        count=slider("readings", range(1, len(squares) + 1), len(squares)),
        model_sd=slider("model error", [0.1, 0.25, 0.5, 0.75, 1, 2, 3], 0.1),
        gaussian=choice("update", {"full": False, "Gaussian": True}),
    )


def _prior(experiment: Experiment, guess: float) -> eb.ContinuousPrior:
    """Return the flat prior, or a bell within its limits that misses the truth by `guess`."""
    if guess == _NO_GUESS:
        return experiment.prior
    centre = experiment.truth[0] + guess
    limits = (experiment.prior.bounds[0] - centre) / _GUESS_SD
    return eb.SciPyPrior(stats.truncnorm(*limits, centre, _GUESS_SD))


def _log_bell(axes: tuple[np.ndarray, ...], gaussian: eb.Gaussian) -> np.ndarray:
    """Return a Gaussian's log density, less a constant, faster than from a list of the nodes."""
    u, v, w = np.ix_(*(axis - mean for axis, mean in zip(axes, gaussian.mean, strict=True)))
    p = -0.5 * np.linalg.inv(gaussian.covariance)
    plane = p[0, 0] * u**2 + 2 * p[0, 1] * u * v + p[1, 1] * v**2
    return plane + w * (2 * p[0, 2] * u + 2 * p[1, 2] * v + p[2, 2] * w)


def _estimate(name: str, mean: float, sd: float) -> str:
    return f"{symbol(name)} = {mean:z.2f} ± {sd:.2f}".replace("-", "−")
