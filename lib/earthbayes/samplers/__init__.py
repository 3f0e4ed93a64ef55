"""Samplers: each takes a `Problem`, knows no physics, and returns an `Ensemble`."""
