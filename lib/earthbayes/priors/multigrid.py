"""The multiple grids of a simulation: which cells are drawn in which order, seeing what.

The coarsest grid is swept column by column, outwards from its middle: first to the right, then
to the left. Each finer one adds the centres of the squares so far, then the midpoints of their
edges. Because the order is fixed, all cells of one sweep have the same neighbours to look at,
and one search tree serves them all.
"""

from dataclasses import dataclass

import numpy as np

MAX_LEVELS = 7

# Margins, in strides, in which the effects of an edge die out before they reach the map.
_COARSE_MARGIN, _FINE_MARGIN = 4, 2
_COARSE_NEIGHBOURS, _FINE_NEIGHBOURS = 20, 80
_DX, _DY = np.mgrid[-9:10, -9:10].reshape(2, -1)
_EARLIER = (_DX < 0) | ((_DX == 0) & (_DY < 0))


@dataclass(frozen=True)
class Sweep:
    """One pass over the grid. Both arrays hold (row, column) pairs, in cells."""

    stride: int
    cells: np.ndarray
    template: np.ndarray  # the nearest cells that are already drawn, as offsets


def sweeps(shape: tuple[int, int], levels: int) -> list[Sweep]:
    """Return the sweeps that fill a grid and its margin."""
    stride = 2 ** (levels - 1)
    y, x = _lattice(shape, stride, _COARSE_MARGIN)
    middle, bottom = (x.max() - _COARSE_MARGIN) // 2, y == y.min()
    # The rightward sweep has a run-up, which the leftward one draws over. Starting in the middle
    # halves the distance that a change of noise can spread, which helps Metropolis.
    start = middle - _COARSE_MARGIN
    right = (x > start) & (x <= x.max() - _COARSE_MARGIN + 1)
    left = (x < middle) & (x >= -1)

    def coarse(chosen: np.ndarray, seen: np.ndarray, direction: int = 1) -> Sweep:
        cells = np.column_stack([y[chosen], x[chosen]])
        cells = cells[np.argsort(direction * cells[:, 1], kind="stable")]
        template = _nearest(seen, _COARSE_NEIGHBOURS) * (1, direction)
        return Sweep(stride, stride * cells, stride * template)

    # The first column and the bottom row have neighbours on one side only, so they get trees of
    # their own. Without those, flat layers would start from white noise and stay so.
    in_column, in_row = _EARLIER & (_DX == 0), _EARLIER & (_DY == 0)
    planned = [coarse(x == start, in_column)]
    for side, direction in (right, 1), (left, -1):
        planned += [
            coarse(side & bottom, in_row, direction),
            coarse(side & ~bottom, _EARLIER, direction),
        ]

    for step in (stride >> level for level in range(1, levels)):
        cells = np.column_stack(_lattice(shape, step, _FINE_MARGIN))
        odd, odd_offsets = (cells % 2).sum(axis=1), _DY % 2 + _DX % 2
        for chosen, seen in [
            (odd == 2, (odd_offsets == 2) | ((odd_offsets == 0) & _EARLIER)),  # centres
            (odd == 1, (odd_offsets == 1) | _EARLIER),  # midpoints
        ]:
            planned.append(
                Sweep(step, step * cells[chosen], step * _nearest(seen, _FINE_NEIGHBOURS))
            )
    return planned


def deciding_cells(planned: list[Sweep]) -> np.ndarray:
    """Return where each step first shows in the map: for the run-up, in the middle column."""
    cells = [sweep.cells.copy() for sweep in planned]
    middle = planned[0].cells[0, 1] + _COARSE_MARGIN * planned[0].stride
    for rightward in cells[:3]:
        rightward[:, 1] = np.maximum(rightward[:, 1], middle)
    return np.concatenate(cells)


def suitable_levels(image: np.ndarray) -> int:
    """Return the levels at which the coarsest grid just resolves the image's thickest bodies.

    A coarser grid would step over channels and break them; a finer one would not see far enough.
    The commonest facies is taken to be the background.
    """
    shares = np.bincount(image.ravel())
    thickness = 1.0
    for facies in np.flatnonzero(shares):
        if facies != shares.argmax():
            banks = max(np.count_nonzero(np.diff(image == facies, axis=a)) for a in (0, 1))
            thickness = max(thickness, 2 * shares[facies] / banks)
    stride = min(thickness, min(image.shape) / 12)
    return int(np.clip(np.log2(stride) + 1, 1, MAX_LEVELS))


def _lattice(shape: tuple[int, int], stride: int, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns, in strides, that cover a grid, going up each column in turn."""
    rows, columns = (-(-(side - 1) // stride) + 1 for side in shape)
    x, y = np.mgrid[-margin : columns + margin, -margin : rows + margin].reshape(2, -1)
    return y, x


def _nearest(seen: np.ndarray, count: int) -> np.ndarray:
    offsets = np.column_stack([_DY, _DX])[seen]
    return offsets[np.argsort((offsets**2).sum(axis=1), kind="stable")[:count]]
