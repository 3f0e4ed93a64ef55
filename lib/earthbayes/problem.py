"""An inverse problem: a prior, a forward model and a likelihood, which is all a solver sees.

uniform noise --prior--> models --forward--> predictions --likelihood--> log-likelihoods
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from earthbayes.likelihoods import Likelihood
from earthbayes.priors.base import Prior

Forward = Callable[[np.ndarray], ArrayLike]


class Trials(NamedTuple):
    """A batch of models with what became of them."""

    models: np.ndarray
    predictions: np.ndarray
    log_likelihoods: np.ndarray

    def select(self, rows: np.ndarray | slice) -> "Trials":
        """Return some of the trials."""
        return Trials(*(values[rows] for values in self))

    @staticmethod
    def join(batches: Iterable["Trials"]) -> "Trials":
        """Return all the trials of several batches, in order."""
        return Trials(*map(np.concatenate, zip(*batches, strict=True)))


@dataclass(frozen=True)
class Problem:
    """What we believe, what a model predicts, and what was measured.

    Parameters
    ----------
    prior
        Draws the models.
    forward
        Turns a batch of n models into predictions of shape (n, readings). It may be called from
        several threads at once. Wrap a function of one model in `each`.
    likelihood
        Scores the predictions against the readings.
    """

    prior: Prior
    forward: Forward
    likelihood: Likelihood

    def __post_init__(self) -> None:
        """Check that the three parts fit."""
        if not isinstance(self.prior, Prior):
            raise TypeError(
                f"prior must be a Prior, not a {type(self.prior).__name__}. Wrap a SciPy "
                "distribution as SciPyPrior(distribution)."
            )
        if not callable(self.forward):
            raise TypeError("forward must be a function of a batch of models.")
        if not isinstance(self.likelihood, Likelihood):
            raise TypeError(
                "likelihood must be a Likelihood, such as GaussianLikelihood(observed, sd). "
                "Wrap a function of your own as Likelihood(log_density, log_max)."
            )
        if (predicted := getattr(self.forward, "reading_count", None)) is not None:
            self.likelihood.check_count(predicted)

    def evaluate(self, noise: np.ndarray) -> Trials:
        """Carry each row of noise through the prior, the forward model and the likelihood."""
        models = self.prior.transform(noise)
        predictions = self.predict(models)
        return Trials(models, predictions, self.likelihood(predictions))

    def predict(self, models: np.ndarray) -> np.ndarray:
        """Run the forward model on a batch, and check what it returns."""
        # A forward model may write into its input, which must not change what is kept.
        predictions = np.array(self.forward(models.copy()), float)
        if predictions.ndim != 2 or len(predictions) != len(models):
            raise ValueError(
                f"The forward model returned shape {predictions.shape} for {len(models)} models, "
                f"but it must return ({len(models)}, readings). For one reading, add [:, None]; "
                "for a function of one model, wrap it in each(...)."
            )
        if not np.isfinite(predictions).all():
            failed = predictions[~np.isfinite(predictions).all(axis=1)][0]
            raise ValueError(
                f"The forward model returned NaN or infinity: {failed}. Skipping such models "
                "would bias the posterior, so mend the forward model or narrow the prior."
            )
        return predictions

    def without_data(self) -> "Problem":
        """Return the problem with the likelihood off. A right sampler then gives back the prior."""
        return replace(self, likelihood=Likelihood(lambda rows: np.zeros(len(rows)), log_max=0.0))


def each(function: Callable[[Any], ArrayLike]) -> Forward:
    """Turn a function of one model, which returns its readings, into a forward model."""

    def forward(models: np.ndarray) -> np.ndarray:
        rows = [np.array(function(model), float, ndmin=1) for model in models]
        shapes = {row.shape for row in rows}
        if len(shapes) > 1 or rows[0].ndim > 1:
            raise ValueError(
                "The function must return a flat list of readings, equally long for every model, "
                f"but it returned shapes {sorted(shapes)}."
            )
        return np.array(rows)

    return forward
