"""Solve steady flow for eight models at once, one in each SIMD lane.

The grid is a network of conductances. Removing cell k links each pair of its neighbours
directly, with conductance c_ik c_jk / d_k, where d_k is the sum of k's conductances. This is
Cholesky elimination in a form that never subtracts one conductance from another, so it keeps
full precision at any contrast. Heads then follow in reverse order, each a weighted mean of
its neighbours'. `kernels.dissection` gives the order and the storage scheme.
"""

from typing import Any

import numba
import numpy as np

from earthbayes.kernels.dissection import Plan
from earthbayes.kernels.lanes import LANES, load, root, splat, store

# The helpers allocate nothing, so they can do without reference counting.
_INLINED: dict[str, Any] = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
_helper = numba.njit(**_INLINED)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def solve(
    plan: Plan,
    factor_start: np.ndarray,
    conductivity: np.ndarray,
    face: np.ndarray,
    fixed_head: np.ndarray,
    inflow: np.ndarray,
    wanted: np.ndarray,
    work: np.ndarray,
    factor: np.ndarray,
    state: np.ndarray,
    heads: np.ndarray,
) -> None:
    """Fill `heads[model, k]` with the head in cell `wanted[k]`, for up to eight models.

    `face[axis]` turns a mean conductivity into a conductance. `work` must be zero, and is left
    so. `state` holds each cell's resistivity on the way up and its head on the way down.
    """
    last = len(conductivity) - 1
    for cell in range(len(state)):
        for lane in range(LANES):
            state[cell, lane] = conductivity[min(lane, last), cell]
    for cell in range(len(state)):
        store(state, cell, splat(1.0) / load(state, cell))

    for front in range(len(plan.own)):
        start, first = plan.work_start[front], plan.row_start[front]
        own, size = plan.own[front], plan.row_start[front + 1] - first
        leak_row, inflow_row = start + _triangle(size - 2), start + _triangle(size - 1)
        for row in range(own):
            _add(work, inflow_row + row, splat(inflow[plan.row_cell[first + row]]))
        for link in range(plan.link_start[front], plan.link_start[front + 1]):
            cell, neighbour, axis = plan.links[link, 0], plan.links[link, 1], plan.links[link, 2]
            row, far_row = plan.links[link, 3], plan.links[link, 4]
            conductance = splat(2 * face[axis]) / (load(state, cell) + load(state, neighbour))
            if far_row >= 0:
                _add(work, start + _triangle(far_row) + row, conductance)
            else:
                _add(work, leak_row + row, conductance)
                _add(work, inflow_row + row, conductance * splat(fixed_head[neighbour]))

        kept = factor_start[front] if factor_start[front + 1] > factor_start[front] else -1
        _remove_own_cells(work, start, own, size, factor, kept)
        if plan.parent[front] >= 0:
            target = plan.work_start[plan.parent[front]]
            _pass_to_parent(work, start, own, size, target, plan.row_in_parent[first:])
        for entry in range(start, start + _triangle(size)):
            store(work, entry, splat(0.0))

    for cell in range(len(state)):
        store(state, cell, splat(fixed_head[cell]))
    for front in range(len(plan.own) - 1, -1, -1):
        end, first = factor_start[front + 1], plan.row_start[front]
        if end == factor_start[front]:
            continue
        size = plan.row_start[front + 1] - first
        for row in range(plan.own[front] - 1, -1, -1):
            column = end - size
            head = load(factor, end - 1)
            for other in range(size - 3, row, -1):
                head += load(factor, column + other) * load(state, plan.row_cell[first + other])
            store(state, plan.row_cell[first + row], head * load(factor, column + row))
            end -= size - row
    for k in range(len(wanted)):
        for lane in range(last + 1):
            heads[lane, k] = state[wanted[k], lane]


@_helper
def _triangle(row: int) -> Any:
    return (np.int64(row) * (row - 1)) >> 1


@_helper
def _add(work: np.ndarray, entry: int, vector: Any) -> None:
    store(work, entry, load(work, entry) + vector)


@_helper
def _four_rows(start: int, row: int, size: int) -> tuple[int, int, int, int]:
    """Return where four rows begin; past the end of the front, the last row is repeated."""
    return (
        start + _triangle(row),
        start + _triangle(min(row + 1, size - 1)),
        start + _triangle(min(row + 2, size - 1)),
        start + _triangle(min(row + 3, size - 1)),
    )


@_helper
def _remove_own_cells(
    work: np.ndarray, start: int, own: int, size: int, factor: np.ndarray, kept: int
) -> None:
    """Turn each own column k into c_ik / sqrt(d_k), and copy it to `factor` if it is kept."""
    for column in range(own):
        pivot = start + _triangle(column)
        for row in range(column + 1, size, 4):
            r0, r1, r2, r3 = _four_rows(start, row, size)
            s0, s1 = load(work, r0 + column), load(work, r1 + column)
            s2, s3 = load(work, r2 + column), load(work, r3 + column)
            for k in range(column):
                shared = load(work, pivot + k)
                s0 += load(work, r0 + k) * shared
                s1 += load(work, r1 + k) * shared
                s2 += load(work, r2 + k) * shared
                s3 += load(work, r3 + k) * shared
            store(work, r0 + column, s0)
            store(work, r1 + column, s1)
            store(work, r2 + column, s2)
            store(work, r3 + column, s3)
        total = splat(0.0)
        for row in range(column + 1, size - 1):
            total += load(work, start + _triangle(row) + column)
        scale = splat(1.0) / root(total)
        for row in range(column + 1, size):
            entry = start + _triangle(row) + column
            store(work, entry, load(work, entry) * scale)
        if kept >= 0:
            store(factor, kept, scale)
            for row in range(column + 1, size):
                store(factor, kept + row - column, load(work, start + _triangle(row) + column))
            kept += size - column


@_helper
def _pass_to_parent(
    work: np.ndarray, start: int, own: int, size: int, target: int, place: np.ndarray
) -> None:
    """Add the links among the remaining rows to the parent, in blocks of four rows by two."""
    for row in range(own + 1, size, 4):
        rows = _four_rows(start, row, size)
        count = min(4, size - row)
        for column in range(own, row + count - 1, 2):
            left, right = start + _triangle(column), start + _triangle(column + 1)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = splat(0.0)
            for k in range(own):
                a, b = load(work, left + k), load(work, right + k)
                c0, c1 = load(work, rows[0] + k), load(work, rows[1] + k)
                c2, c3 = load(work, rows[2] + k), load(work, rows[3] + k)
                a0, a1, a2, a3 = a0 + c0 * a, a1 + c1 * a, a2 + c2 * a, a3 + c3 * a
                b0, b1, b2, b3 = b0 + c0 * b, b1 + c1 * b, b2 + c2 * b, b3 + c3 * b
            _pass_pair(work, rows[0], row, column, size, target, place, a0, b0)
            _pass_pair(work, rows[1], row + 1, column, size, target, place, a1, b1)
            _pass_pair(work, rows[2], row + 2, column, size, target, place, a2, b2)
            _pass_pair(work, rows[3], row + 3, column, size, target, place, a3, b3)


@_helper
def _pass_pair(
    work: np.ndarray,
    source: int,
    row: int,
    column: int,
    size: int,
    target: int,
    place: np.ndarray,
    left: Any,
    right: Any,
) -> None:
    if column < row < size:
        target += _triangle(place[np.uint64(row)])
        _add(work, target + place[np.uint64(column)], load(work, source + column) + left)
        if column + 1 < row:
            column += 1
            _add(work, target + place[np.uint64(column)], load(work, source + column) + right)
