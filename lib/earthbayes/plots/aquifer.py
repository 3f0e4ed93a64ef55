"""Figures of the pumping test."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from earthbayes.ensemble import Ensemble
from earthbayes.models.aquifer import Aquifer
from earthbayes.plots.grids import draw_map, extent_of, mark_wells, outline_sand
from earthbayes.plots.scales import FACIES, HEAD, HEAD_SPREAD, PROBABILITY
from earthbayes.plots.style import LIKELIHOOD, POSTERIOR, PRIOR, TRUTH, Figure
from earthbayes.problem import Problem


def flow(aquifer: Aquifer, model: np.ndarray) -> Figure:
    """Draw a model beside its head map, with the observation wells named."""
    figure = Figure(4.0)
    left, right = figure.panels(1, 2)
    draw_flow(left, right, aquifer, model)
    for axes in left, right:
        mark_wells(axes, aquifer, size=6)
    for number, (y, x) in enumerate((aquifer.observations + 0.5) * aquifer.cell_size, start=1):
        box = {"boxstyle": "round,pad=0.12", "facecolor": "w", "linewidth": 0, "alpha": 0.85}
        left.annotate(f"W{number}", (x, y), (7, 7), textcoords="offset points", size=10, bbox=box)
    return figure


def draw_flow(left: Any, right: Any, aquifer: Aquifer, model: np.ndarray) -> Any:
    """Draw the geology and the heads with their colour bars, and return the image of the heads."""
    size, heads = extent_of(aquifer), aquifer.heads(model)
    geology = draw_map(left, model, FACIES.colouring([model]), "Geology", size)
    FACIES.add_bar(geology, [left], shrink=0.3, aspect=5)
    image = draw_map(right, heads, HEAD.colouring([heads]), "Head", size)
    outline_sand(right, model, "white", size)
    HEAD.add_bar(image, [right], shrink=0.85)
    return image


def readings(predictions: ArrayLike, observed: ArrayLike) -> Figure:
    """Draw the range of the prior's predictions at each well, beside the reading."""
    figure = Figure(3.8, 8.5)
    (axes,) = figure.panels()
    wells = [f"W{number + 1}" for number in range(np.size(observed))]
    for ends, width, label in ((5, 95), 2, "90% of prior models"), ((25, 75), 10, "middle 50%"):
        low, high = np.percentile(np.asarray(predictions, float), ends, axis=0)
        axes.vlines(wells, low, high, PRIOR, linewidth=width, label=label)
    axes.plot(wells, observed, "D", color=LIKELIHOOD, mec="black", label="reading")
    axes.set_yscale("symlog", linthresh=1)
    axes.set_yticks([-20, -10, -5, -2, -1, -0.5, 0, 0.5, 1])
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="observation well", ylabel="head (m); compressed below −1")
    axes.legend(loc="lower left")
    return figure


def fits(problem: Problem, models: np.ndarray, colour: str = POSTERIOR) -> Figure:
    """Draw up to nine models, each with its RMSE and a cross-plot of its heads: figure 7.9."""
    aquifer, models = problem.forward, models[:9]
    if not isinstance(aquifer, Aquifer) or not len(models):
        raise ValueError("This figure needs at least one model, and an Aquifer as forward model.")
    predictions = aquifer(models)
    misfits = problem.likelihood.rmse(predictions)
    rows = -(-len(models) // 3)
    figure = Figure(1.8 * rows + 0.5, 11)
    figure.set_layout_engine("none")
    pairs = figure.add_gridspec(rows, 3, left=0.06, right=0.94, top=0.95, wspace=0.12, hspace=0.22)
    for number, (model, predicted) in enumerate(zip(models, predictions, strict=True)):
        pair = pairs[number].subgridspec(1, 2, wspace=0.04)
        picture, cross = figure.add_subplot(pair[0]), figure.add_subplot(pair[1])
        draw_map(picture, model, FACIES.colouring([model]), size=extent_of(aquifer))
        mark_wells(picture, aquifer, size=3.5)
        _cross_plot(cross, np.asarray(problem.likelihood.observed), predicted, colour)
        picture.set_title(f"RMSE {misfits[number]:.3f} m", loc="left")
        for axes, outermost in (picture, 0), (cross, 2):
            if number % 3 != outermost:
                axes.set(ylabel="", yticklabels=[])
            if number < len(models) - 3:
                axes.set(xlabel="", xticklabels=[])
    return figure


def _cross_plot(axes: Any, observed: np.ndarray, predicted: np.ndarray, colour: str) -> None:
    """Plot predictions against readings; one beyond the frame becomes a triangle on it."""
    limits = (observed.min() - 0.3, observed.max() + 0.4)
    shown = np.clip(predicted, *limits)
    axes.plot(limits, limits, color=TRUTH, linewidth=1)
    for marker, side in ("o", 0), ("v", 1), ("^", -1):
        chosen = np.sign(shown - predicted) == side
        axes.plot(observed[chosen], shown[chosen], marker, color=colour, ms=5, clip_on=False)
    axes.set(xlim=limits, ylim=limits, aspect=1, xlabel="reading (m)", ylabel="prediction (m)")
    axes.locator_params(nbins=2, steps=[1, 5, 10])
    axes.spines[:].set_visible(True)
    axes.yaxis.tick_right()
    axes.yaxis.set_label_position("right")


def summary_maps(ensembles: Mapping[str, Ensemble], aquifer: Aquifer) -> Figure:
    """Draw the EA and ESD of head and the channel probability of each ensemble: figure 7.11."""
    count = len(ensembles)
    figure = Figure(8.6, 2.6 * count + 2.4)
    grid = np.reshape(figure.panels(3, count), (3, count))
    rows = [
        ("EA", HEAD, [each.mean(aquifer.heads) for each in ensembles.values()]),
        ("ESD", HEAD_SPREAD, [each.std(aquifer.heads) for each in ensembles.values()]),
        ("Channel probability", PROBABILITY, [each.probability(1) for each in ensembles.values()]),
    ]
    for axes, (name, scale, fields) in zip(grid, rows, strict=True):
        for panel, field in zip(axes, fields, strict=True):
            image = draw_map(panel, field, scale.colouring(fields), size=extent_of(aquifer))
            mark_wells(panel, aquifer, size=4)
            panel.label_outer()
        axes[0].set_ylabel(f"{name}\n\ny (m)")
        scale.add_bar(image, axes, shrink=0.92, aspect=14)
    for panel, title in zip(grid[0], ensembles, strict=True):
        panel.set_title(title)
    return figure
