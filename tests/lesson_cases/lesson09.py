import earthbayes as eb
from earthbayes import explorers
from earthbayes.experiments import pumping_test
from known_answers import DATA

EXPLORERS = {
    "pumping": lambda: explorers.pumping(
        eb.Aquifer.standard(), eb.read_training_image(DATA / pumping_test.TRUTH_FILE)
    )
}

SLIPS = {
    "series_conductivity": [
        ("1 / np.mean(1 / k)", "np.mean(k)", "side by side"),
        ("np.mean", "np.sum", "take the mean"),
    ],
    "net_inflow": [
        ("total +=", "total -=", "sign"),
        (
            "1 / (0.5 / k[row, column] + 0.5 / k[other])",
            "(k[row, column] + k[other]) / 2",
            "harmonic",
        ),
        ("1 / (0.5 / k[row, column] + 0.5 / k[other])", "k[row, column]", "neighbour's"),
        ("0.5", "1", "half cell"),
    ],
    "heads_at": [
        ("resting - drawdown *", "pumped *", "fall in head"),
        ("resting - drawdown", "drawdown", "That is the drawdown"),
        ("new_rate / rate", "rate / new_rate", "further"),
    ],
    "rmse": [("axis=1", "axis=0", "axis=1"), ("np.sqrt", "", "square root")],
}
