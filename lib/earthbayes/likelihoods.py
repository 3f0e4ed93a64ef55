"""Likelihoods: how probable the readings are, given a model's predictions.

A likelihood is a normalised log density. Its greatest possible value, `log_max`, is the
book's P_max, by which rejection sampling divides.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from earthbayes import checks


class Likelihood:
    """A likelihood of your own.

    Parameters
    ----------
    log_density
        Takes predictions of shape (n, readings) and returns the n normalised log densities of
        the readings. Minus infinity rules a model out.
    log_max
        The greatest value that `log_density` can take. Rejection sampling needs it.
    observed
        The readings. If given, their number is checked and misfits can be reported.
    """

    def __init__(
        self,
        log_density: Callable[[np.ndarray], ArrayLike],
        log_max: float | None = None,
        observed: ArrayLike | None = None,
    ) -> None:
        if not callable(log_density):
            raise TypeError("log_density must be a function of a batch of predictions.")
        self._log_density = log_density
        self.log_max = None if log_max is None else checks.number("log_max", log_max)
        self.observed = None if observed is None else _readings(observed)

    def __call__(self, predictions: ArrayLike) -> np.ndarray:
        """Return the log-likelihood of each row of predictions."""
        batch = np.atleast_2d(predictions)
        self.check_count(batch.shape[-1])
        values = np.asarray(self._log_density(batch), float)
        if values.shape != (len(batch),):
            raise ValueError(
                f"The likelihood returned shape {values.shape} for {len(batch)} models. It must "
                "return one log density for each model: sum over the readings with axis=1."
            )
        if not (values < np.inf).all():
            raise ValueError(
                "The likelihood returned NaN or +inf for the predictions "
                f"{batch[~(values < np.inf)][0]}. To rule a model out, return -inf."
            )
        return values

    def check_count(self, predicted: int) -> None:
        """Refuse a forward model that predicts another number of readings."""
        if self.observed is not None and predicted != len(self.observed):
            raise ValueError(
                f"The forward model predicts {predicted} readings, but the likelihood was given "
                f"{len(self.observed)}. There must be one reading for each prediction."
            )

    def rmse(self, predictions: ArrayLike) -> np.ndarray:
        """Return the root mean square misfit of each row of predictions."""
        if self.observed is None:
            raise ValueError("This likelihood has no readings. Pass observed= to get misfits.")
        self.check_count(np.atleast_1d(predictions).shape[-1])
        return np.sqrt(np.mean((np.asarray(predictions) - self.observed) ** 2, axis=-1))


class GaussianLikelihood(Likelihood):
    """Readings with Gaussian errors. Give either `sd` or `covariance`.

    Parameters
    ----------
    observed
        The readings.
    sd
        The standard deviation of independent errors: one for all readings, or one for each.
    covariance
        The covariance matrix of correlated errors.
    """

    def __init__(
        self, observed: ArrayLike, sd: ArrayLike | None = None, covariance: ArrayLike | None = None
    ) -> None:
        readings = _readings(observed)
        count = len(readings)
        if sd is not None and covariance is None:
            scales = _one_or_each("sd", checks.positive("sd", sd), count)
            whitening = 1 / scales
        elif covariance is not None and sd is None:
            root = _cholesky(checks.finite("covariance", covariance), count)
            scales, whitening = np.diag(root), np.linalg.inv(root).T
        else:
            raise ValueError("Give the size of the errors as either sd or covariance, not both.")
        log_max = -np.log(scales).sum() - count / 2 * np.log(2 * np.pi)

        def log_density(predictions: np.ndarray) -> np.ndarray:
            residuals = predictions - readings
            white = residuals * whitening if whitening.ndim == 1 else residuals @ whitening
            return log_max - 0.5 * (white**2).sum(axis=1)

        super().__init__(log_density, log_max, readings)


class ExactMatch(Likelihood):
    """Readings without error: the likelihood is 1 if all are matched, and otherwise 0.

    `tolerance` is the difference that still counts as a match, for all readings or for each.
    Rounding in the twelfth digit is always forgiven. The evidence is the chance of a match.
    """

    def __init__(self, observed: ArrayLike, tolerance: ArrayLike = 0.0) -> None:
        readings = _readings(observed)
        allowed = _one_or_each("tolerance", checks.finite("tolerance", tolerance), len(readings))
        if (allowed < 0).any():
            raise ValueError("tolerance cannot be negative.")
        allowed = allowed + 1e-12 * abs(readings)

        def log_density(predictions: np.ndarray) -> np.ndarray:
            return np.where((abs(predictions - readings) <= allowed).all(axis=1), 0.0, -np.inf)

        super().__init__(log_density, 0.0, readings)


def _readings(observed: ArrayLike) -> np.ndarray:
    readings = np.atleast_1d(checks.finite("observed", observed))
    if readings.ndim == 2 and len(readings) == 1:  # the forward model's answer for one model
        readings = readings[0]
    if readings.ndim != 1 or not readings.size:
        raise ValueError(f"observed must be a flat list of readings, not shape {readings.shape}.")
    readings.flags.writeable = False
    return readings


def _one_or_each(name: str, values: np.ndarray, count: int) -> np.ndarray:
    if values.shape not in ((), (count,)):
        raise ValueError(
            f"{name} must be one number, or one for each of the {count} readings, not shape "
            f"{values.shape}."
        )
    return np.broadcast_to(values, count)


def _cholesky(covariance: np.ndarray, count: int) -> np.ndarray:
    if covariance.shape != (count, count):
        raise ValueError(
            f"covariance must be {count} by {count} for {count} readings, not {covariance.shape}."
        )
    scales = np.sqrt(abs(np.diag(covariance)))
    if (abs(covariance - covariance.T) > 1e-8 * np.outer(scales, scales)).any():
        raise ValueError("covariance must be symmetric.")
    try:
        return np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        raise ValueError(
            "covariance must be positive definite. Look for a variance that is not positive, or "
            "correlations that reach 1."
        ) from None
