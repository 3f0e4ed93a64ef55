"""The standard pumping test by SciPy's banded Cholesky, the fastest off-the-shelf way we know."""

import os
import subprocess
import sys
import timeit

import numpy as np
from scipy import linalg


def heads(model):
    """Solve for the inner columns, numbered up each column in turn."""
    resistivity = np.where(model.T == 1, 1e2, 1e4)
    along_x = 2 / (resistivity[1:] + resistivity[:-1])
    along_y = 2 / (resistivity[1:-1, 1:] + resistivity[1:-1, :-1])
    diagonals = np.zeros((98, 100, 101))  # each cell's column of the lower band
    diagonals[:, :-1, 1] = -along_y
    diagonals[:-1, :, 100] = -along_x[1:-1]
    diagonals[..., 0] = along_x[1:] + along_x[:-1]
    diagonals[:, 1:, 0] += along_y
    diagonals[:, :-1, 0] += along_y
    supply = np.zeros((98, 100))
    supply[0], supply[49, 50] = along_x[0], -0.003
    band = diagonals.reshape(-1, 101).T
    inner = linalg.solveh_banded(band, supply.ravel(), True, lower=True, check_finite=False)
    return np.pad(inner.reshape(98, 100).T, ((0, 0), (1, 1)), constant_values=(1, 0))


def milliseconds():
    """Time one solve in a new process, where BLAS has one thread and picks its own kernel."""
    unforced = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}
    one_thread = {"OMP_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
    result = subprocess.run(
        [sys.executable, __file__], env=unforced | one_thread, capture_output=True, check=True
    )
    return float(result.stdout)


if __name__ == "__main__":
    field = np.random.default_rng(1).random((100, 100)) < 0.3
    print(min(timeit.repeat(lambda: heads(field), number=40, repeat=5)) / 40 * 1e3)
