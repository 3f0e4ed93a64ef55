"""Plain line charts and histograms."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from earthbayes.plots.style import OTHER, POSTERIOR, PRIOR, TRUTH, Figure


def curves(
    x: ArrayLike,
    panels: Mapping[str, Mapping[str, ArrayLike]],
    xlabel: str,
    ylabel: str,
    colours: Sequence[str] = (TRUTH, PRIOR, OTHER),
) -> Figure:
    """Draw labelled curves over x, given as {panel title: {label: y}}."""
    figure = Figure(3.4, min(10, 3.5 + 3.5 * len(panels)))
    all_axes = figure.panels(1, len(panels), sharey=True)
    for axes, (title, lines) in zip(all_axes, panels.items(), strict=True):
        looks = zip(cycle(colours), cycle(["-", "--", "-."]))
        for (label, y), (colour, dashes) in zip(lines.items(), looks, strict=False):
            axes.plot(x, y, dashes, label=label, color=colour)
        axes.set(title=title, xlabel=xlabel)
    all_axes[0].set_ylabel(ylabel)
    all_axes[0].legend()
    return figure


def histograms(
    samples: Mapping[str, ArrayLike],
    xlabel: str,
    colours: Sequence[str] = (PRIOR, POSTERIOR, OTHER),
    truth: float | None = None,
    bins: int | ArrayLike = 25,
) -> Figure:
    """Draw the share of each labelled sample that falls in the same bins."""
    figure = Figure(3.4, 7)
    (axes,) = figure.panels()
    values = {label: np.ravel(sample) for label, sample in samples.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(values.values())), bins)
    for (label, sample), colour in zip(values.items(), cycle(colours), strict=False):
        shares = np.histogram(sample, edges)[0] / len(sample)
        axes.stairs(shares, edges, fill=True, facecolor=(colour, 0.3))
        axes.stairs(shares, edges, color=colour, linewidth=2, label=label)
    if truth is not None:
        axes.axvline(truth, color=TRUTH, linestyle="--", label="true aquifer")
    axes.set(xlabel=xlabel, ylabel="share of models")
    axes.legend()
    return figure
