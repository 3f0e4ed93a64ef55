"""Figures with controls. Each is live in JupyterLab, and a plain picture anywhere else."""

from earthbayes.explorers.aquifer import borehole, error_size, proposal, pumping
from earthbayes.explorers.explorer import Explorer

__all__ = ["Explorer", "borehole", "error_size", "proposal", "pumping"]
