"""The shape of a posterior of one unknown: what it resembles, and where it comes from."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from earthbayes.exact.density import GridDensity
from earthbayes.exact.grid import GridPosterior
from earthbayes.likelihoods import GaussianLikelihood
from earthbayes.plots.posteriors import draw_density, mark_truth, symbol
from earthbayes.plots.style import LIKELIHOOD, OTHER, POSTERIOR, TRUTH, Figure
from earthbayes.priors.parametric import ContinuousPrior

_LOOKS: tuple[dict[str, Any], ...] = (
    {"color": OTHER, "linestyle": "--"},
    {"color": "0.2", "linestyle": "-.", "linewidth": 1.2},
)


def stand_ins(
    panels: Mapping[str, tuple[GridDensity, Mapping[str, ContinuousPrior]]],
    limits: tuple[float, float] | None = None,
) -> Figure:
    """Draw posteriors with up to two fitted pdfs, given as {title: (posterior, {label: pdf})}."""
    figure = Figure(3.4)
    all_axes = figure.panels(1, len(panels), sharex=True, sharey=True)
    for axes, (title, (posterior, fits)) in zip(all_axes, panels.items(), strict=True):
        draw_density(axes, posterior, POSTERIOR, label="posterior", linewidth=3)
        (nodes,) = posterior.axes
        for (label, fit), look in zip(fits.items(), _LOOKS, strict=False):
            axes.plot(nodes, np.exp(fit.log_density(nodes[:, None])), label=label, **look)
        axes.set(title=title, xlabel=symbol(posterior.names[0]))
    all_axes[0].set(xlim=limits, ylim=(0, None), ylabel="density")
    figure.legend_above(*all_axes[0].get_legend_handles_labels())
    return figure


def coarse_grids(
    posterior: GridDensity,
    grids: Sequence[tuple[np.ndarray, np.ndarray]],
    truth: float | None = None,
) -> Figure:
    """Draw the cells of coarse grids, each given as (nodes, density), over a resolved posterior."""
    figure = Figure(3.6)
    all_axes = figure.panels(1, len(grids), sharex=True, sharey=True)
    for axes, (nodes, density) in zip(all_axes, grids, strict=True):
        draw_density(axes, posterior, POSTERIOR, label="fine grid", linewidth=1.5)
        axes.bar(nodes, density, nodes[1] - nodes[0], fc=(OTHER, 0.3), ec=OTHER)
        axes.plot(nodes, density, "o", color=OTHER, ms=5, clip_on=False, label="coarse grid")
        mark_truth(axes, truth)
        axes.set(title=f"{len(nodes)} nodes", xlabel=symbol(posterior.names[0]))
    all_axes[0].set(ylim=(0, None), ylabel="density")
    figure.legend_above(*all_axes[0].get_legend_handles_labels())
    return figure


def crossings(posteriors: Mapping[str, GridPosterior], truth: float | None = None) -> Figure:
    """Draw each forward model against its one reading, above the posterior that results."""
    figure, count = Figure(4.8), len(posteriors)
    all_axes = figure.panels(2, count, sharex=True, sharey="row")
    for k, (title, posterior) in enumerate(posteriors.items()):
        above, below, likelihood = all_axes[k], all_axes[count + k], posterior.problem.likelihood
        if not isinstance(likelihood, GaussianLikelihood) or posterior.predictions.shape[1] > 1:
            raise ValueError("This figure needs one reading, with a GaussianLikelihood.")
        draw_crossings(above, below, posterior, posterior.predictions, likelihood, truth)
        above.set(title=title, ylabel="predicted $x$")
        below.set(xlabel=symbol(posterior.names[0]), ylabel="density / its peak", ylim=(0, 1.1))
    for axes in all_axes:
        axes.label_outer()
    add_crossings_legend(figure)
    return figure


def draw_crossings(
    above: Any,
    below: Any,
    posterior: GridDensity,
    predictions: np.ndarray,
    likelihood: GaussianLikelihood,
    truth: float | None,
) -> None:
    """Draw the predictions and the reading in one panel, and the posterior in the other."""
    (nodes,), reading = posterior.axes, likelihood.observed[0]
    reach, height = 2 * np.sqrt(likelihood.covariance[0, 0]), posterior.mass / posterior.mass.max()
    above.fill_between(nodes[[0, -1]], reading - reach, reading + reach, fc=(LIKELIHOOD, 0.5))
    above.plot(nodes, predictions, color=TRUTH)
    below.fill_between(nodes, height, fc=(POSTERIOR, 0.18))
    below.plot(nodes, height, color=POSTERIOR)
    for axes in above, below:
        mark_truth(axes, truth)


def add_crossings_legend(figure: Figure, *more: Line2D) -> None:
    """Name what `draw_crossings` draws, and any more lines."""
    handles = [
        Line2D([], [], color=TRUTH, label="forward model"),
        Line2D([], [], color=LIKELIHOOD, alpha=0.5, linewidth=7, label="reading ± 2σ"),
        *more,
        Line2D([], [], color=POSTERIOR, label="posterior"),
        Line2D([], [], color=TRUTH, linestyle=":", linewidth=1.5, label="truth"),
    ]
    figure.legend_above(handles=handles)
