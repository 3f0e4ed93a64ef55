from earthbayes import explorers

EXPLORERS = {"filter_cycle": explorers.filter_cycle}

SLIPS = {
    "reweigh": [
        (" / product.sum()", "", "add up to 1"),
        ("weights * ", "", "earlier readings"),
        ("2 * sd", "sd", "The exponent"),
    ],
    "shift_in_z": [
        (" + sd**2", "", "to that of x"),
        ("sd**2", "sd", "not its sd"),
        ("(reading - x.mean())", "reading", "surprise"),
        ("np.mean((x - x.mean()) * (z - z.mean()))", "np.cov(x, z)[0, 1]", "must both divide"),
    ],
    "chance_between": [
        ("weights[inside].sum()", "inside.mean()", "do not count"),
        ("&", "|", "Both limits"),
    ],
    "error_of_share": [("np.sqrt", "", "square root"), (") / seeds", ")", "one trial")],
}
