"""EarthBayes: Bayesian inverse problems in the Earth sciences.

Join a prior, a forward model and a likelihood in a `Problem`, and hand it to a sampler.
Figures, explorers and exercises are in the subpackages `plots`, `explorers` and `exercises`.
"""

from earthbayes.ensemble import Ensemble
from earthbayes.gslib import read_training_image, write_training_image
from earthbayes.likelihoods import ExactMatch, GaussianLikelihood, Likelihood
from earthbayes.models.aquifer import Aquifer
from earthbayes.priors.base import Prior
from earthbayes.priors.channels import channel_image
from earthbayes.priors.gaussian_field import GaussianFieldPrior
from earthbayes.priors.moves import Redraw, Walk
from earthbayes.priors.training_image import TrainingImagePrior
from earthbayes.priors.variograms import (
    ExponentialVariogram,
    GaussianVariogram,
    SphericalVariogram,
    Variogram,
)
from earthbayes.problem import Problem, each
from earthbayes.samplers.metropolis import metropolis
from earthbayes.samplers.rejection import rejection
from earthbayes.samplers.reporting import SamplingWarning

__version__ = "0.1.0"

__all__ = [
    "Aquifer",
    "Ensemble",
    "ExactMatch",
    "ExponentialVariogram",
    "GaussianFieldPrior",
    "GaussianLikelihood",
    "GaussianVariogram",
    "Likelihood",
    "Prior",
    "Problem",
    "Redraw",
    "SamplingWarning",
    "SphericalVariogram",
    "TrainingImagePrior",
    "Variogram",
    "Walk",
    "channel_image",
    "each",
    "metropolis",
    "read_training_image",
    "rejection",
    "write_training_image",
]
