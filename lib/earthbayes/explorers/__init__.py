"""Figures with controls. Each is live in JupyterLab, and a plain picture anywhere else."""

from earthbayes.explorers.aquifer import borehole, error_size, proposal, pumping
from earthbayes.explorers.conjunction import sandstone
from earthbayes.explorers.explorer import Explorer
from earthbayes.explorers.linear import geotherm
from earthbayes.explorers.lorenz import lorenz_readings, lorenz_updates
from earthbayes.explorers.oscillator import spring_reading
from earthbayes.explorers.state import filter_cycle
from earthbayes.explorers.table import stone_in_well, table_entries

__all__ = [
    "Explorer",
    "borehole",
    "error_size",
    "filter_cycle",
    "geotherm",
    "lorenz_readings",
    "lorenz_updates",
    "proposal",
    "pumping",
    "sandstone",
    "spring_reading",
    "stone_in_well",
    "table_entries",
]
