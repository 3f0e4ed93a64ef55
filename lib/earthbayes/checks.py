"""Input checks shared by the library. Each returns its value in the form the caller needs."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

MAX_CELLS = 4_000_000


def count(name: str, value: Any, least: int = 1) -> int:
    """Return a whole number no smaller than `least`; 1e5 counts as whole."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}.") from None
    if whole < least:
        raise ValueError(f"{name} must be at least {least}, not {whole}.")
    return whole


def seed(value: Any) -> int:
    """Return the seed, or a fresh one from the operating system if it is None."""
    if value is None:
        return int(np.random.default_rng().integers(2**63))
    return count("seed", value, least=0)


def finite(name: str, values: ArrayLike) -> np.ndarray:
    """Return a float array of its own that holds no NaN and no infinity."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a number or an array of numbers: {error}") from None
    _require(name, array, np.isfinite(array), "finite")
    return array


def positive(name: str, values: ArrayLike) -> np.ndarray:
    """Return a float array of finite numbers above zero."""
    array = finite(name, values)
    _require(name, array, array > 0, "greater than zero")
    return array


def number(name: str, value: Any, *, above_zero: bool = False) -> float:
    """Return one finite number."""
    array = positive(name, value) if above_zero else finite(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be a single number, not an array of shape {array.shape}.")
    return float(array)


def lengths(name: str, value: ArrayLike) -> tuple[float, float]:
    """Return positive lengths along y and x, given one for both or one for each."""
    array = positive(name, value)
    if array.shape not in ((), (2,)):
        raise ValueError(f"{name} must be one number or a pair (along y, along x), not {value!r}.")
    along_y, along_x = np.broadcast_to(array, 2).tolist()
    return along_y, along_x


def whole_numbers(name: str, values: ArrayLike) -> np.ndarray:
    """Return an integer array; floats pass only if none has a fraction."""
    array = finite(name, values)
    _require(name, array, (array == np.rint(array)) & (abs(array) < 2**31), "whole numbers")
    return array.astype(np.int64)


def grid_shape(shape: Any, most_cells: int = MAX_CELLS) -> tuple[int, int]:
    """Return (rows, columns) of a grid that is within the size limit."""
    if np.shape(shape) != (2,):
        raise ValueError(f"shape must be a pair (rows, columns), not {shape!r}.")
    rows, columns = (count("Each side of shape", side) for side in shape)
    if rows * columns > most_cells:
        raise ValueError(
            f"A grid of {rows:,} by {columns:,} is over the limit of {most_cells:,} cells. "
            "Use fewer, larger cells."
        )
    return rows, columns


def cells(name: str, values: Any, shape: tuple[int, int]) -> np.ndarray:
    """Return an (n, 2) array of (row, column) pairs that all lie on the grid."""
    array = whole_numbers(f"The rows and columns of {name}", values)
    if array.size == 0:
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"Give the cells of {name} as (row, column) pairs, such as [(3, 5)].")
    outside = ((array < 0) | (array >= shape)).any(axis=1)
    if outside.any():
        raise ValueError(
            f"Cell {tuple(array[outside][0].tolist())} in {name} is off the grid: rows run from "
            f"0 to {shape[0] - 1} and columns from 0 to {shape[1] - 1}."
        )
    return array


def _require(name: str, array: np.ndarray, good: np.ndarray, quality: str) -> None:
    if not good.all():
        index = np.argwhere(~good)[0].tolist()
        place = f" at index {index}" if index else ""
        raise ValueError(f"{name} must be {quality}; found {array[tuple(index)]:g}{place}.")
