import numpy as np

import earthbayes as eb
from earthbayes import explorers

EXPLORERS = {
    "stone_in_well": lambda: explorers.stone_in_well(
        eb.Uniform(5, 50), lambda depths: np.sqrt(2 * depths / 9.81)
    )
}

SLIPS = {
    "depth_of_well": [
        (" / 2", "", "one half"),
        ("time**2", "time", "squared"),
        ("9.81 * time**2", "(9.81 * time) ** 2", "time alone"),
    ],
    "scaled_misfits": [
        ("(predicted - reading)", "(reading - predicted)", "reversed"),
        ("(predicted - reading)", "predicted - reading", "brackets"),
        (" / error", "", "Divide by the error"),
    ],
    "chance_too_short": [
        (">", "<", "long enough"),
        ("np.mean", "np.sum", "the count"),
        ("np.mean", "", "take their mean"),
    ],
}
