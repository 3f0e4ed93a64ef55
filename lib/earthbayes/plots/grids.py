"""Maps of any quantity on a grid, with row 0 at the bottom."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from earthbayes.models.aquifer import Aquifer
from earthbayes.plots.scales import FACIES, Scale
from earthbayes.plots.style import PAGE_WIDTH, WELL, Figure

_MOST_MAPS = 60
_MARKER: dict[str, Any] = {"linestyle": "", "markeredgecolor": "black", "markeredgewidth": 1}


def maps(
    pictures: Mapping[str, ArrayLike] | ArrayLike,
    scale: Scale = FACIES,
    *,
    columns: int = 4,
    aquifer: Aquifer | None = None,
    boreholes: ArrayLike = (),
    size: tuple[float, float] | None = None,
) -> Figure:
    """Draw maps side by side on one colour scale.

    Parameters
    ----------
    pictures
        One map, a stack of them, or a dictionary from titles to maps.
    scale
        `FACIES`, `PROBABILITY`, `HEAD`, or a `Scale` of your own.
    columns
        The most maps in a row.
    aquifer
        Its wells are marked, and its cell size is used.
    boreholes
        Hard data to mark, as (row, column, facies).
    size
        The (height, width) in m that each map covers. By default a cell is 1 m square.
    """
    if isinstance(pictures, Mapping):
        titles, fields = list(pictures), [np.asarray(field) for field in pictures.values()]
    else:
        stack = np.asarray(pictures)
        fields = [stack] if stack.ndim == 2 else list(stack)
        titles = [""] * len(fields)
    if not 0 < len(fields) <= _MOST_MAPS or any(field.ndim != 2 for field in fields):
        raise ValueError(f"Give 1 to {_MOST_MAPS} maps, each a 2-D array, such as models[:8].")
    columns = min(columns, len(fields))
    rows = -(-len(fields) // columns)
    size = size or (extent_of(aquifer) if aquifer else None)
    height, width = size or fields[0].shape
    side = min((PAGE_WIDTH - 1.9) / columns, 4.4 if len(fields) == 1 else 3.2)
    tall = min(side * height / width, 6.0) * 0.95 + 0.3 * any(titles)
    figure = Figure(rows * tall + 0.7, columns * side + 1.9)
    axes = figure.panels(rows, columns)
    colouring = scale.colouring(fields)
    for panel, field, title in zip(axes, fields, titles, strict=False):
        image = draw_map(panel, field, colouring, title, size)
        if aquifer:
            mark_wells(panel, aquifer)
        mark_boreholes(panel, boreholes)
        if all(other.shape == field.shape for other in fields) or size:
            panel.label_outer()
    for spare in axes[len(fields) :]:
        spare.set_axis_off()
    scale.add_bar(image, axes, shrink=0.4 if scale.names else 0.85, aspect=6 if scale.names else 18)
    return figure


def extent_of(aquifer: Aquifer) -> tuple[float, float]:
    """Return the height and width of an aquifer, in m."""
    return aquifer.shape[0] * aquifer.cell_size[0], aquifer.shape[1] * aquifer.cell_size[1]


def draw_map(
    axes: Any,
    field: np.ndarray,
    colouring: dict[str, Any],
    title: str = "",
    size: Sequence[float] | None = None,
) -> Any:
    """Draw one map on labelled axes, and return its image."""
    height, width = size or field.shape
    extent = (0, width, 0, height)
    image = axes.imshow(field, origin="lower", extent=extent, interpolation="nearest", **colouring)
    axes.set(title=title, xlabel="x (m)", ylabel="y (m)", xlim=extent[:2], ylim=extent[2:])
    axes.locator_params(nbins=3, steps=[1, 2, 5, 10])
    axes.spines[:].set_visible(True)
    return image


def mark_wells(axes: Any, aquifer: Aquifer, size: float = 5) -> None:
    """Mark pumped wells with red triangles and observation wells with white dots."""
    for cells, marker, colour, scale in [
        (aquifer.observations, "o", "w", 1),
        (np.reshape(list(aquifer.wells), (-1, 2)), "v", WELL, 1.9),
    ]:
        y, x = ((cells + 0.5) * aquifer.cell_size).T
        axes.plot(x, y, marker=marker, color=colour, markersize=size * scale, **_MARKER)


def outline_sand(axes: Any, model: np.ndarray, colour: str, size: Sequence[float]) -> None:
    """Draw the banks of a model's channels over another map of this height and width."""
    extent = (0, size[1], 0, size[0])
    axes.contour(model == 1, [0.5], colors=colour, linewidths=0.8, origin="lower", extent=extent)


def mark_boreholes(axes: Any, boreholes: ArrayLike) -> None:
    """Mark hard data: a white square where there is no sand, and a red one where there is."""
    data = np.reshape(boreholes, (-1, 3))
    for chosen, colour in (data[:, 2] != 1, "w"), (data[:, 2] == 1, WELL):
        y, x = data[chosen, :2].T + 0.5
        axes.plot(x, y, marker="s", color=colour, markersize=6, **_MARKER)
