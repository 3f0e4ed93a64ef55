import earthbayes as eb
from earthbayes import explorers

BOREHOLE = eb.LinearGaussian(
    eb.Gaussian([10, 25], sd=[3, 8]),
    [[1, 0.2], [1, 0.3], [1, 0.4]],
    eb.GaussianLikelihood([17.0, 21.2, 24.2], sd=0.51),
)

EXPLORERS = {"geotherm": lambda: explorers.geotherm(BOREHOLE, [11, 32])}

SLIPS = {
    "update_one": [
        ("np.sqrt", "", "square root"),
        ("(reading - prior_mean)", "reading", "surprise"),
        ("gain = prior_sd", "gain = error_sd", "prior's share"),
        ("**2 / (prior_sd**2 + error_sd**2)", " / (prior_sd + error_sd)", "from variances"),
    ],
    "shared_covariance": [
        ("np.ones((count, count))", "np.eye(count)", "off the diagonal"),
        ("**2", "", "square each"),
        (" * np.eye(count)", "", "not shared"),
    ],
    "gradient_sd": [
        ("np.sqrt", "", "square root"),
        ("[1, 1]", "[0, 0]", "surface"),
        (" + np.linalg.inv(C_m)", "", "prior's precision"),
        ("np.linalg.inv(C_m)", "C_m", "invert C_m"),
        ("error_sd**2", "error_sd", "Divide by the variance"),
        ("np.linalg.inv(precision)", "1 / precision", "whole matrix"),
    ],
    "chance_hot_enough": [
        ("np.sum(mass[temperature > needed])", "np.mean(temperature > needed)", "not equally"),
        (">", "<", "too cold"),
        ("models[:, 0] + ", "", "surface temperature"),
    ],
}
