"""Lorenz's model: its paths, its forward maps, and posteriors of three unknowns."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from earthbayes.exact.density import GridDensity
from earthbayes.experiments.nonlinear import Experiment
from earthbayes.plots.posteriors import draw_density, draw_regions, mark_truth, symbol
from earthbayes.plots.style import LIKELIHOOD, OTHER, POSTERIOR, TRUTH, Figure

PAIRS = tuple(combinations(range(3), 2))


def butterfly(times: np.ndarray, paths: Mapping[str, np.ndarray]) -> Figure:
    """Draw the first of two paths in the x-z plane, and x against time for both."""
    figure = Figure(3.5)
    plane, history = figure.panels(1, 2, width_ratios=[1, 2.2])
    first = next(iter(paths.values()))
    plane.plot(first[:, 0], first[:, 2], color=TRUTH, linewidth=0.6)
    plane.set(xlabel="$x$", ylabel="$z$")
    for (label, path), colour in zip(paths.items(), (TRUTH, OTHER), strict=True):
        history.plot(times, path[:, 0], color=colour, linewidth=1.3, label=label)
    history.set(xlabel="time $t$", ylabel="$x$", xlim=times[[0, -1]])
    history.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return figure


def forward_maps(experiment: Experiment, rows: Mapping[str, Sequence[GridDensity]]) -> Figure:
    """Draw the forward map of one unknown at each time, above rows of one density per time."""
    times, name = experiment.forward.times, symbol(experiment.forward.unknown[0])
    figure = Figure(2.9 + 1.7 * len(rows))
    shape = 1 + len(rows), len(times)
    grid = np.reshape(figure.panels(*shape, sharex=True, sharey="row"), shape)
    low, high = experiment.prior.bounds[0]
    values = np.linspace(low, high, 2_000)
    maps, reach = experiment.forward(values).T, 2 * experiment.observation_sd
    for axes, time, curve, reading in zip(grid[0], times, maps, experiment.readings(), strict=True):
        band = reading - reach, reading + reach
        axes.axhspan(*band, facecolor=(LIKELIHOOD, 0.45), label="reading ± 2σ")
        axes.plot(values, curve, color="0.3", linewidth=1.3, label="forward map")
        axes.set(title=f"$t$ = {time:g}", ylabel="predicted $x$", xlim=(low, high))
    for row, (label, densities) in zip(grid[1:], rows.items(), strict=True):
        for axes, density in zip(row, densities, strict=True):
            draw_density(axes, density, POSTERIOR, linewidth=1.3)
        row[0].set(ylabel=f"density,\n{label}", ylim=(0, None))
    for axes in grid.flat:
        mark_truth(axes, experiment.truth[0])
        axes.set_xlabel(name)
        axes.label_outer()
    figure.legend_above(*grid[0, 0].get_legend_handles_labels())
    return figure


def pair_regions(experiment: Experiment, columns: Mapping[str, GridDensity]) -> Figure:
    """Draw densities of three unknowns side by side, with a row for each pair of unknowns."""
    figure = Figure(7.0)
    grid = np.reshape(figure.panels(3, len(columns), sharey="row"), (3, len(columns)))
    for column, (title, density) in zip(grid.T, columns.items(), strict=True):
        column[0].set_title(title)
        for axes, pair in zip(column, PAIRS, strict=True):
            draw_regions(axes, density.marginal(*pair), POSTERIOR)
            frame_pair(axes, experiment, pair)
    for axes in grid[:, 1:].flat:
        axes.set_ylabel("")
    return figure


def frame_pair(axes: Any, experiment: Experiment, pair: Sequence[int]) -> None:
    """Fit the axes to the prior's limits for two unknowns, and point to their true values."""
    across, up = (symbol(experiment.forward.unknown[k]) for k in pair)
    (xlim, ylim), (x, y) = experiment.prior.bounds[list(pair)], experiment.truth[list(pair)]
    axes.set(xlabel=across, ylabel=up, xlim=xlim, ylim=ylim)
    axes.spines[:].set_visible(True)
    # A marker would hide the smallest regions.
    for draw, value in (axes.axvline, x), (axes.axhline, y):
        draw(value, color=TRUTH, linestyle=":", linewidth=0.8, zorder=0.5)
