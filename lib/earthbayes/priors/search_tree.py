"""What one sweep learns from a training image, and how hard data narrow it."""

import numpy as np

from earthbayes.kernels import patterns
from earthbayes.priors.multigrid import Sweep

# Far neighbours predict well by coincidence in a small image, so near ones get strong preference.
_DISTANCE_POWER = 24

# A hard datum within this many strides of a cell must be respected, if the image allows it...
_NEAR = 1.5
_FEWEST_PLACES = 10
# ...and one farther off is heeded while it leaves this share of the image to choose from.
_FAR_SHARE = 0.02

Event = tuple[tuple[int, int, int], ...]  # (row offset, column offset, facies), nearest first


class SearchTree:
    """The questions that predict a cell from a sweep's template, learned from an image.

    `image` holds facies 0, 1, ..., and `pitch` is the width of the canvas to be drawn on.
    """

    def __init__(self, image: np.ndarray, sweep: Sweep, pitch: int) -> None:
        self._image, self._stride = image, sweep.stride
        self._facies_count = int(image.max()) + 1
        self._offsets = sweep.template @ [pitch, 1]
        neighbours = np.stack([self._shifted(*offset).ravel() for offset in sweep.template], axis=1)
        preference = ((sweep.template / sweep.stride) ** 2).sum(axis=1) ** (-_DISTANCE_POWER / 2)
        questions = np.zeros((2 * image.size, 3), np.int32)
        last_node = np.empty(image.size, np.int32)
        used = patterns.grow(
            neighbours,
            image.ravel(),
            self._facies_count,
            preference,
            patterns.entropy_table(image.size),
            questions,
            last_node,
        )
        self._questions = questions[:used].copy()
        self._outcome = last_node * self._facies_count + image.ravel()

    def given(self, event: Event) -> np.ndarray:
        """Return the tree of those places in the image that agree with nearby hard data."""
        agreeing = np.ones(self._image.shape, bool)
        for row, column, facies in event:
            narrowed = agreeing & (self._shifted(row, column) == facies)
            distance = np.hypot(row, column) / self._stride
            needed = _FEWEST_PLACES if distance <= _NEAR else _FAR_SHARE * agreeing.size
            if distance == 0 or np.count_nonzero(narrowed) >= needed:
                agreeing = narrowed
        size = len(self._questions) * self._facies_count
        counts = np.bincount(self._outcome.compress(agreeing.ravel()), minlength=size)
        tree = np.zeros(2 * size, patterns.NODE)
        used = patterns.weigh(
            self._questions, self._offsets, counts.reshape(-1, self._facies_count), tree
        )
        return tree[:used].copy()

    def _shifted(self, row: int, column: int) -> np.ndarray:
        """Return what lies at this offset from each place of the image."""
        shifted = np.full_like(self._image, patterns.UNKNOWN)
        seen = self._image[max(row, 0) :, max(column, 0) :]
        target = shifted[max(-row, 0) :, max(-column, 0) :]
        rows, columns = np.minimum(seen.shape, target.shape)
        target[:rows, :columns] = seen[:rows, :columns]
        return shifted
