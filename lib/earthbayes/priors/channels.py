"""An object-based generator of river channels, which draws our training images.

Trunk channels wander from left to right. Side branches leave one trunk and join the next,
so the sand forms a connected network with islands of clay in it.
"""

from itertools import pairwise

import numpy as np

from earthbayes import checks

_POINTS_PER_CELL = 4  # along a centre line, enough to leave no gap on a steep reach


def channel_image(
    shape: tuple[int, int],
    *,
    seed: int,
    width: float = 7.5,
    spacing: float = 36.0,
    wavelength: float = 95.0,
    amplitude: float = 6.5,
    branch_every: float = 150.0,
    levee: float = 0.0,
) -> np.ndarray:
    """Draw a map of channels: 0 is clay, 1 is channel sand and 2 is levee.

    Parameters
    ----------
    shape
        Rows and columns. Every length below is in cells.
    seed
        Fixes the picture.
    width
        Width of a channel.
    spacing
        Mean distance between neighbouring trunks.
    wavelength, amplitude
        Typical length of a meander, and the standard deviation of its sideways swing.
    branch_every
        Mean distance between the branches that link two neighbouring trunks.
    levee
        Width of the bank on each side of a channel; 0 gives an image of two facies.
    """
    from scipy import ndimage  # slow to import

    rows, columns = checks.grid_shape(shape)
    checks.positive("width, spacing and wavelength", [width, spacing, wavelength])
    checks.positive("branch_every", branch_every)
    rng = np.random.default_rng(checks.seed(seed))

    # Channels are drawn beyond the frame, so that its edges look like its middle.
    border = int(2 * spacing + wavelength)
    height, length = rows + 2 * border, columns + 2 * border
    x = np.arange(0, length, 1 / _POINTS_PER_CELL)
    trunks = [
        level + amplitude * _meander(x, wavelength, rng) + spacing / 6 * _meander(x, 400, rng)
        for level in np.arange(rng.uniform(0, spacing), height, spacing)
    ]
    lines = [(x, trunk) for trunk in trunks]
    for pair in pairwise(trunks):
        start = rng.uniform(-branch_every, 0)
        while start < length:
            reach = rng.uniform(1.5, 2.4) * spacing
            inside = (x >= start) & (x <= start + reach)
            blend = (1 - np.cos(np.pi * (x[inside] - start) / reach)) / 2
            source, target = (pair[side][inside] for side in rng.permutation(2))
            lines.append((x[inside], source + blend * (target - source)))
            start += rng.uniform(0.6, 1.4) * branch_every

    # Distances are measured on a finer grid, which keeps the banks smooth.
    fine = _POINTS_PER_CELL // 2
    clear = np.ones((height * fine, length * fine), bool)
    for along, across in lines:
        inside = (across >= 0) & (across < height)
        clear[(across[inside] * fine).astype(int), (along[inside] * fine).astype(int)] = False
    distance = ndimage.distance_transform_edt(clear) / fine
    # A river would wash away a thin wall of clay between two channels.
    disc = np.hypot(*np.ogrid[-3:4, -3:4]) < 3.5
    distance = ndimage.grey_opening(distance, footprint=disc)[::fine, ::fine]
    distance = distance[border:-border, border:-border]
    facies = np.select([distance <= width / 2, distance <= width / 2 + levee], [1, 2], 0)
    return facies.astype(np.uint8)


def _meander(x: np.ndarray, wavelength: float, rng: np.random.Generator) -> np.ndarray:
    """Return a smooth random curve of unit variance: waves of about the given length."""
    waves = 8
    lengths = wavelength * np.exp(rng.normal(0, 0.25, waves))
    phases = rng.uniform(0, 2 * np.pi, waves)
    return np.sqrt(2 / waves) * np.sin(2 * np.pi * x[:, None] / lengths + phases).sum(axis=1)
