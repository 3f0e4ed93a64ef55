"""The multiple grids of a simulation: which cells are drawn in which order, seeing what.

The coarsest grid is swept column by column. Each finer one adds the centres of the squares
so far, then the midpoints of their edges. Because the order is fixed, all cells of one sweep
have the same neighbours to look at, and one search tree serves them all.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

MAX_LEVELS = 7
_Lattice = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Sweep:
    """One pass over the grid. Both arrays hold (row, column) pairs, in cells."""

    stride: int
    cells: np.ndarray
    template: np.ndarray  # the nearest cells that are already drawn, as offsets


def sweeps(shape: tuple[int, int], levels: int) -> list[Sweep]:
    """Return the sweeps that fill a grid, and a margin in which edge effects die out."""
    coarsest = 2 ** (levels - 1)
    planned = [_sweep(shape, coarsest, _everywhere, _everywhere, margin=4, neighbours=30)]
    for stride in (coarsest >> level for level in range(1, levels)):
        planned.append(_sweep(shape, stride, _centres, _diagonal, margin=2, neighbours=60))
        planned.append(_sweep(shape, stride, _midpoints, _everywhere, margin=2, neighbours=60))
    return planned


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


def _everywhere(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.ones(y.shape, bool)


def _centres(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (y % 2 == 1) & (x % 2 == 1)


def _diagonal(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (y + x) % 2 == 0


def _midpoints(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (y + x) % 2 == 1


def _sweep(
    shape: tuple[int, int],
    stride: int,
    drawn: _Lattice,
    complete: _Lattice,
    margin: int,
    neighbours: int,
) -> Sweep:
    """Plan a sweep over the `drawn` lattice, after which the `complete` lattice is known."""
    rows, columns = (-(-(side - 1) // stride) + 1 for side in shape)
    x, y = np.mgrid[-margin : columns + margin, -margin : rows + margin]
    cells = np.column_stack([y[drawn(y, x)], x[drawn(y, x)]])

    dx, dy = np.mgrid[-9:10, -9:10].reshape(2, -1)
    y, x = cells[0, 0] + dy, cells[0, 1] + dx
    earlier = (dx < 0) | ((dx == 0) & (dy < 0))
    offsets = np.column_stack([dy, dx])[complete(y, x) & (earlier | ~drawn(y, x))]
    nearest = np.argsort((offsets**2).sum(axis=1), kind="stable")[:neighbours]
    return Sweep(stride, stride * cells, stride * offsets[nearest])
