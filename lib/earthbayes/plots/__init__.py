"""The course's figures. Each function returns a figure that shows itself when it ends a cell.

To keep one, call its `savefig`. The prior is always blue, the likelihood orange and the
posterior green.
"""

from earthbayes.plots.aquifer import fits, flow, readings, summary_maps
from earthbayes.plots.charts import curves
from earthbayes.plots.grids import maps
from earthbayes.plots.posteriors import corner, densities
from earthbayes.plots.sampling import drift, ensemble_overview, likelihood_curve, traces
from earthbayes.plots.scales import FACIES, HEAD, HEAD_SPREAD, PROBABILITY, Scale
from earthbayes.plots.style import LIKELIHOOD, OTHER, POSTERIOR, PRIOR, TRUTH, use_style

__all__ = [
    "FACIES",
    "HEAD",
    "HEAD_SPREAD",
    "LIKELIHOOD",
    "OTHER",
    "POSTERIOR",
    "PRIOR",
    "PROBABILITY",
    "TRUTH",
    "Scale",
    "corner",
    "curves",
    "densities",
    "drift",
    "ensemble_overview",
    "fits",
    "flow",
    "likelihood_curve",
    "maps",
    "readings",
    "summary_maps",
    "traces",
    "use_style",
]
