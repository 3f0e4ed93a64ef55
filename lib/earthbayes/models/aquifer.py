"""Steady groundwater flow in a confined aquifer.

Darcy's law gives the flow between two neighbouring cells as a conductance times their
difference in head, and in every cell the flows must balance what a well takes out. The
conductance uses the harmonic mean of the two conductivities, as MODFLOW does.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from earthbayes import checks, parallel
from earthbayes.kernels import dissection, flow
from earthbayes.kernels.lanes import LANES, lane_array

MAX_CELLS = 1_000_000
Conductivity = Mapping[int, float] | Callable[[np.ndarray], ArrayLike]

_SIDES: dict[str, Any] = {
    "left": np.s_[:, 0],
    "right": np.s_[:, -1],
    "bottom": np.s_[0],
    "top": np.s_[-1],
}
_CONDUCTIVITY_RANGE = (1e-100, 1e100)  # beyond it, products could overflow
_CELLS_PER_TASK = 1_280_000


class Aquifer:
    """A pumping test. Call it on a batch of models to get the heads in the observation cells.

    Parameters
    ----------
    shape
        Rows and columns. Row 0 is the bottom of the map and column 0 its left side.
    cell_size
        Side of a cell in m, or its sides (along y, along x).
    thickness
        Of the aquifer, in m.
    conductivity
        Hydraulic conductivity in m/s: a value for each facies code, or a function that turns
        a batch of models into an array of shape (n, rows, columns).
    fixed_heads
        Head in m, held in the outermost cells of any of the sides "left", "right", "bottom"
        and "top". The other sides are closed. Where two such sides meet, the corner takes
        their mean.
    wells
        Rate pumped out of each (row, column), in m³/s. A negative rate injects.
    observations
        The (row, column) of each reading.
    """

    def __init__(
        self,
        *,
        shape: tuple[int, int],
        cell_size: float | tuple[float, float],
        thickness: float,
        conductivity: Conductivity,
        fixed_heads: Mapping[str, float],
        wells: Mapping[tuple[int, int], float] | None = None,
        observations: Sequence[tuple[int, int]] | np.ndarray = (),
    ) -> None:
        shape = checks.grid_shape(shape, MAX_CELLS)
        dy, dx = checks.lengths("cell_size", cell_size)
        thickness = checks.number("thickness", thickness, above_zero=True)
        self._fixed_head, free = _boundary(fixed_heads, shape)
        wells = _checked_wells({} if wells is None else wells, free)
        observed = checks.cells("observations", observations, shape)
        self._settings: dict[str, Any] = {
            "shape": shape,
            "cell_size": (dy, dx),
            "thickness": thickness,
            "conductivity": _checked_conductivity(conductivity),
            "fixed_heads": dict(fixed_heads),
            "wells": wells,
            "observations": observed,
        }
        self._face = thickness * np.array([dx / dy, dy / dx])
        self._inflow = np.zeros(shape)
        for cell, rate in wells.items():
            self._inflow[cell] = -rate
        self._observed = observed @ [shape[1], 1]
        self._plan = _shared_plan(free.tobytes(), shape)
        self._reading_layout = dissection.factor_layout(self._plan, self._observed)

    @classmethod
    def standard(cls) -> "Aquifer":
        """Return the course's pumping test: 100 by 100 cells, a central well, nine readings."""
        return cls(
            shape=(100, 100),
            cell_size=1.0,
            thickness=1.0,
            conductivity={0: 1e-4, 1: 1e-2},
            fixed_heads={"left": 1.0, "right": 0.0},
            wells={(50, 50): 0.003},
            observations=[(row, column) for row in (25, 50, 75) for column in (25, 50, 75)],
        )

    def replace(self, **changes: Any) -> "Aquifer":
        """Return a new aquifer like this one, with the given arguments changed."""
        return type(self)(**(self._settings | changes))

    # Read-only, because the solver's arrays were derived from them.
    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self._settings["shape"]

    @property
    def cell_size(self) -> tuple[float, float]:
        """Sides of a cell along y and x, in m."""
        return self._settings["cell_size"]

    @property
    def wells(self) -> dict[tuple[int, int], float]:
        """A copy of the rate pumped from each cell, in m³/s."""
        return dict(self._settings["wells"])

    @property
    def observations(self) -> np.ndarray:
        """A copy of the (row, column) of each reading."""
        return self._settings["observations"].copy()

    @property
    def reading_count(self) -> int:
        """How many predictions each model gives."""
        return len(self._observed)

    def __call__(self, models: ArrayLike) -> np.ndarray:
        """Return the heads in the observation cells, in m: one row for each model."""
        if not self.reading_count:
            raise ValueError("This aquifer has no observations. Give it some, or call .heads().")
        return self._solve(models, self._observed, self._reading_layout)

    def heads(self, models: ArrayLike) -> np.ndarray:
        """Return the head in every cell, in m: one map for each model."""
        everywhere = np.arange(self._inflow.size)
        heads = self._solve(models, everywhere, dissection.factor_layout(self._plan, everywhere))
        return heads.reshape(heads.shape[:-1] + self.shape)

    def conductivity(self, models: np.ndarray) -> np.ndarray:
        """Return the checked conductivity maps of a batch of models, in m/s."""
        rule = self._settings["conductivity"]
        maps = np.asarray(rule(models), float) if callable(rule) else _look_up(rule, models)
        if maps.shape != (len(models), *self.shape):
            source = "The conductivity function gave" if callable(rule) else "The models have"
            raise ValueError(
                f"{source} maps of shape {maps.shape[1:]} (in an array of shape {maps.shape}), "
                f"but the aquifer's grid is {self.shape}."
            )
        if callable(rule):
            _check_conductivity(maps)
        return maps

    def __repr__(self) -> str:
        """Summarise the set-up."""
        (rows, columns), (dy, dx) = self.shape, self.cell_size
        sides = ", ".join(f"{side} {h:g} m" for side, h in self._settings["fixed_heads"].items())
        return (
            f"Aquifer: {rows} × {columns} cells of {dy:g} × {dx:g} m; fixed heads: {sides}; "
            f"wells: {len(self.wells)}; readings: {self.reading_count}"
        )

    def _solve(self, models: ArrayLike, wanted: np.ndarray, layout: np.ndarray) -> np.ndarray:
        batch = np.asarray(models)
        if batch.shape == self.shape:
            return self._solve(batch[None], wanted, layout)[0]
        if batch.ndim == 0 or (batch.ndim != 3 and not callable(self._settings["conductivity"])):
            raise ValueError(
                f"Expected one map of shape {self.shape} or a stack of them, not an array of "
                f"shape {batch.shape}."
            )
        size = LANES * max(1, _CELLS_PER_TASK // (LANES * self._inflow.size))
        parts = list(parallel.batches(len(batch), size))
        heads = np.empty((len(batch), len(wanted)))
        solved = parallel.results(
            lambda some: self._solve_serially(some, wanted, layout), (batch[p] for p in parts)
        )
        for part, values in zip(parts, solved, strict=True):
            heads[part] = values
        return heads

    def _solve_serially(
        self, models: np.ndarray, wanted: np.ndarray, layout: np.ndarray
    ) -> np.ndarray:
        cells = self._inflow.size
        sizes = [self._plan.work_size, layout[-1], cells]
        work, factor, state = np.split(lane_array(sum(sizes)), np.cumsum(sizes[:-1]))
        work[:] = 0
        heads = np.empty((len(models), len(wanted)))
        for part in parallel.batches(len(models), LANES):
            conductivity = np.require(self.conductivity(models[part]), requirements=["C", "W"])
            flow.solve(
                self._plan,
                layout,
                conductivity.reshape(-1, cells),
                self._face,
                self._fixed_head.ravel(),
                self._inflow.ravel(),
                wanted,
                work,
                factor,
                state,
                heads[part],
            )
        return heads


@lru_cache(maxsize=4)
def _shared_plan(free: bytes, shape: tuple[int, int]) -> dissection.Plan:
    """Plan each grid once, so that moving a well costs nothing."""
    return dissection.make_plan(np.frombuffer(free, bool).reshape(shape))


def _boundary(
    fixed_heads: Mapping[str, float], shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the map of fixed heads, and a mask of the cells whose head is free."""
    if not fixed_heads or not isinstance(fixed_heads, Mapping):
        raise ValueError(
            "At least one side needs a fixed head, or the heads have no level to settle at. "
            'Pass, for example, fixed_heads={"left": 0.0}.'
        )
    total, sides = np.zeros(shape), np.zeros(shape)
    for side, head in fixed_heads.items():
        if side not in _SIDES:
            raise ValueError(f"fixed_heads names {side!r}, but the sides are {list(_SIDES)}.")
        total[_SIDES[side]] += checks.number(f"The fixed head on the {side}", head)
        sides[_SIDES[side]] += 1
    if sides.all():
        raise ValueError(f"Every cell of this {shape} grid has a fixed head. Use a larger grid.")
    return total / np.maximum(sides, 1), sides == 0


def _checked_wells(
    wells: Mapping[tuple[int, int], float], free: np.ndarray
) -> dict[tuple[int, int], float]:
    if not isinstance(wells, Mapping):
        raise TypeError("wells must map each cell to its rate, such as {(50, 50): 0.003}.")
    checked = {}
    cells = checks.cells("wells", list(wells), (free.shape[0], free.shape[1]))
    for (row, column), rate in zip(cells.tolist(), wells.values(), strict=True):
        if not free[row, column]:
            raise ValueError(
                f"The well at {(row, column)} is in a fixed-head cell, where pumping would "
                "change nothing. Move it at least one cell inwards."
            )
        checked[row, column] = checks.number(f"The rate of the well at {(row, column)}", rate)
    return checked


def _checked_conductivity(conductivity: Conductivity) -> Conductivity:
    if callable(conductivity):
        return conductivity
    if not isinstance(conductivity, Mapping) or not conductivity:
        raise TypeError(
            "conductivity must give a value for each facies, such as {0: 1e-4, 1: 1e-2}, "
            "or be a function of the models."
        )
    codes = checks.whole_numbers("The facies codes of conductivity", list(conductivity)).tolist()
    values = [
        checks.number(f"The conductivity of facies {code}", value, above_zero=True)
        for code, value in conductivity.items()
    ]
    _check_conductivity(np.array(values))
    return dict(zip(codes, values, strict=True))


def _check_conductivity(values: np.ndarray) -> None:
    lowest, highest = _CONDUCTIVITY_RANGE
    if values.size and not (values.min() >= lowest and values.max() <= highest):
        bad = tuple(np.argwhere(~((values >= lowest) & (values <= highest)))[0].tolist())
        place = f" in cell {bad[1:]}" if values.ndim == 3 else ""
        raise ValueError(
            f"Conductivity must be greater than zero and finite ({lowest:g} to {highest:g} m/s); "
            f"found {values[bad]:g}{place}. If the models are logarithms, raise 10 to their power."
        )


def _look_up(table: Mapping[int, float], models: np.ndarray) -> np.ndarray:
    """Return the conductivity of each cell's facies."""
    position = np.zeros(models.shape, np.min_scalar_type(len(table)))
    for place, code in enumerate(table, start=1):
        position += (models == code) * position.dtype.type(place)
    if not position.all():
        raise ValueError(
            f"The models hold facies {models[position == 0][0].item()!r}, but conductivity is "
            f"given only for {list(table)}. Add it or, for a continuous field, pass conductivity "
            "as a function."
        )
    return np.array([np.nan, *table.values()]).take(position)
