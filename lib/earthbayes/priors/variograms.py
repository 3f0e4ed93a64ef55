"""Variograms: half the mean squared difference between two cells, as their distance grows."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from earthbayes import checks


class Variogram(ABC):
    """Base class of variogram models. A new one writes `correlation`.

    Parameters
    ----------
    ranges
        The distance, in cells, at which the correlation has died out (to 5% for the models that
        never reach zero): one number, or a pair (along y, along x).
    sill
        The variance of the field, at which the variogram levels off.
    angle
        Turns the x axis of the ranges anticlockwise, in degrees.
    """

    def __init__(self, ranges: ArrayLike, sill: float = 1.0, angle: float = 0.0) -> None:
        self.ranges = checks.lengths("ranges", ranges)
        self.sill = checks.number("sill", sill, above_zero=True)
        self.angle = checks.number("angle", angle)

    @abstractmethod
    def correlation(self, distance: np.ndarray) -> np.ndarray:
        """Return the correlation at a distance measured in ranges."""

    def __call__(self, dy: ArrayLike, dx: ArrayLike) -> np.ndarray:
        """Return the variogram for cells that are dy rows and dx columns apart."""
        lag = (np.asarray(dx) + 1j * np.asarray(dy)) * np.exp(-1j * np.radians(self.angle))
        distance = np.hypot(lag.imag / self.ranges[0], lag.real / self.ranges[1])
        return self.sill * (1 - self.correlation(distance))

    def __repr__(self) -> str:
        """Show the call that makes this variogram."""
        return f"{type(self).__name__}({self.ranges}, sill={self.sill:g}, angle={self.angle:g})"


class ExponentialVariogram(Variogram):
    """Gives rough fields with a long memory. See `Variogram` for the arguments."""

    def correlation(self, distance: np.ndarray) -> np.ndarray:
        """Return exp(-3 h)."""
        return np.exp(-3 * distance)


class GaussianVariogram(Variogram):
    """Gives very smooth fields. See `Variogram` for the arguments."""

    def correlation(self, distance: np.ndarray) -> np.ndarray:
        """Return exp(-3 h²)."""
        return np.exp(-3 * distance**2)


class SphericalVariogram(Variogram):
    """Gives rough fields with no correlation past the range. See `Variogram` for the arguments."""

    def correlation(self, distance: np.ndarray) -> np.ndarray:
        """Return 1 - 1.5 h + 0.5 h³ up to h = 1, and then 0."""
        h = np.minimum(distance, 1)
        return 1 - 1.5 * h + 0.5 * h**3
