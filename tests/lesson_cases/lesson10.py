import earthbayes as eb
from earthbayes import explorers
from earthbayes.experiments import pumping_test
from known_answers import DATA

EXPLORERS = {
    "error_size": lambda: explorers.error_size(
        pumping_test.load_reference(DATA), eb.read_training_image(DATA / pumping_test.TRUTH_FILE)
    )
}

SLIPS = {
    "chance_of_acceptance": [("np.sum", "np.mean", "do not average"), ("2 * ", "", "one half")],
    "acceptance_rate": [
        (" / likelihoods.max()", "", "evidence"),
        ("np.sum(prior_probabilities * ", "np.mean(", "weight each"),
    ],
    "both_in_sand": [
        ("np.mean(first & second)", "first.mean() * second.mean()", "independent"),
        ("&", "|", "at least one"),
    ],
    "weighted_probability": [
        ("chances.sum()", "len(models)", "not by the number"),
        ("[:, None, None]", "", "raised ValueError"),
    ],
}
