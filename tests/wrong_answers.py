"""Plausible slips in each solution: (right text, wrong text, what the check must then say)."""

SLIPS = {
    "sand_between": [
        ("centre[(left == 1) & (right == 1)]", "(centre * left * right)", "Divide by the number"),
        ("[(left == 1) & (right == 1)]", "", "should be 0.6"),
        ("    left, centre", "    picture = picture.T\n    left, centre", "same row"),
        ("    left, centre", "    gap = 1\n    left, centre", "Use `gap`"),
    ],
    "variogram_x": [
        (" / 2", "", "half"),
        ("differences**2", "abs(differences)", "Square"),
        ("np.mean", "np.sum", "not their sum"),
        ("field[:, lag:] - field[:, :-lag]", "field[lag:] - field[:-lag]", "along y"),
    ],
    "filtered_probability": [
        ("agree &=", "agree =", "last borehole"),
        ("[:, row, column]", "[:, column, row]", "swapped"),
        ("axis=0", "", "axis=0"),
    ],
    "draws_per_map": [
        ("1 / chance", "chance", "one success"),
        (" * (1 - share) ** clay", "", "in clay must"),
    ],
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
    "move_probability": [
        ("new - old", "old - new", "upside down"),
        ("min(0, new - old)", "new - old", "Cap it"),
        ("np.exp(min(0, new - old))", "min(1, np.exp(new) / np.exp(old))", "Subtract the log"),
    ],
    "chain_mean": [
        ("        positions.append", "            positions.append", "counts again"),
        ("start, []", "start, [start]", "start itself"),
    ],
    "r_hat": [("ddof=1", "ddof=0", "ddof=1"), ("shape[1]", "shape[0]", "length of one chain")],
    "nudge": [
        ("np.where(moved > 1, 2 - moved, moved)", "np.clip(noise + shift, 0, 1)", "pile up"),
        ("np.where(moved > 1, 2 - moved, moved)", "(noise + shift) % 1", "jump"),
        ("np.where(moved > 1, 2 - moved, moved)", "moved", "between 0 and 1"),
    ],
}
