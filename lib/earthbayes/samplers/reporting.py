"""How samplers show progress and say what went wrong."""

import warnings
from typing import Any

import numpy as np

from earthbayes.likelihoods import Likelihood


class SamplingWarning(UserWarning):
    """A run ended with a result that needs a second look."""


def warn(message: str) -> None:
    """Warn at the line that called the sampler. Call this from the sampler itself."""
    warnings.warn(message, SamplingWarning, stacklevel=3)


def progress_bar(name: str, total: int | None, shown: bool) -> Any:
    """Return a bar that counts evaluations, and appears only if the run is not instant."""
    from tqdm import tqdm

    return tqdm(
        desc=name,
        total=total,
        unit=" runs",
        unit_scale=True,
        delay=1.0,
        mininterval=0.5,
        ncols=100,
        disable=not shown,
    )


def best_misfit(likelihood: Likelihood, predictions: np.ndarray) -> float:
    """Return the least RMSE, or infinity if the likelihood does not tell its readings."""
    if likelihood.observed is None:
        return np.inf
    return float(likelihood.rmse(predictions).min())


def nothing_accepted(evaluations: int, misfit: float, log_ratio: float) -> str:
    """Explain an empty result, given the best RMSE and the best log(likelihood / P_max)."""
    closest = [f"an RMSE of {misfit:.3g}"] if np.isfinite(misfit) else []
    if np.isfinite(log_ratio):
        closest.append(f"a chance of acceptance of 10^{log_ratio / np.log(10):.1f}")
        first_cause = "the errors are too small for this few evaluations (try more, or metropolis)"
    else:
        closest.append("a likelihood of zero")
        first_cause = "an exact match is asked of continuous readings (allow for error)"
    return (
        f"No model was accepted in {evaluations:,} evaluations. The best had "
        f"{' and '.join(closest)}. Likely causes: {first_cause}; the readings are in other units "
        "or another order than the predictions; or the prior cannot produce these readings."
    )
