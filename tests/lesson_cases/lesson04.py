from earthbayes import explorers

EXPLORERS = {"spring_reading": lambda: explorers.spring_reading()}

SLIPS = {
    "start_posterior": [
        ("np.sqrt(observation_sd**2 + model_sd**2)", "observation_sd + model_sd", "variances"),
        (" / abs(H)", "", "magnified"),
        (" + model_sd**2", "", "model error"),
        ("abs(H)", "H", "never negative"),
    ],
    "kl_on_grid": [
        ("p * np.log(p / q)", "q * np.log(q / p)", "KL(q ‖ p)"),
        ("p / q", "q / p", "upside down"),
        ("np.log", "np.log2", "natural"),
        ("p * ", "", "Weight"),
        ("p[p > 0], q[p > 0]", "p, q", "NaN"),
    ],
    "effective_nodes": [
        (" / density.sum()", "", "add up to 1"),
        ("1 / ", "", "one over"),
        ("**2", "", "Square each"),
    ],
    "mass_from_readings": [
        (" / mass.sum()", "", "add up to 1"),
        ("np.sum", "np.mean", "do not average"),
        ("2 * ", "", "one half"),
        ("sigma**2", "sigma", "variance"),
    ],
}
