"""Priors: each is a deterministic map from uniform noise to a model."""
