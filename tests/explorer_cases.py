"""Every explorer, set up as its lesson sets it up."""

from functools import cache

import numpy as np

import earthbayes as eb
from earthbayes import explorers
from earthbayes.experiments import pumping_test
from known_answers import DATA


@cache
def problem():
    return pumping_test.load_problem(DATA)


def truth():
    return eb.read_training_image(DATA / pumping_test.TRUTH_FILE)


EXPLORERS = {
    "borehole": lambda: explorers.borehole(problem().prior),
    "pumping": lambda: explorers.pumping(eb.Aquifer.standard(), truth()),
    "error_size": lambda: explorers.error_size(pumping_test.load_reference(DATA), truth()),
    "proposal": lambda: explorers.proposal(
        problem(), np.random.default_rng(1).random(problem().prior.noise_size)
    ),
}
