"""Random numbers keyed by seed, purpose and index, so that no result depends on who drew them."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """Independent streams of one seed.

    Samplers do not share `SAMPLE`, so a synthetic truth never turns up among their own trials.
    """

    SAMPLE = 0
    TRIAL = 1
    ACCEPT = 2
    MOVE = 3


def generator(seed: int, stream: Stream, *key: int) -> np.random.Generator:
    """Return the generator that belongs to this seed, stream and key."""
    return np.random.Generator(_bits(seed, stream, *key))


def uniform(seed: int, stream: Stream, rows: slice, width: int) -> np.ndarray:
    """Return some rows of an endless table of uniform numbers on [0, 1)."""
    bits = _bits(seed, stream)
    bits.advance(int(rows.start) * int(width))
    return np.random.Generator(bits).random((rows.stop - rows.start, width))


def _bits(seed: int, *key: int) -> np.random.PCG64:
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=key))
