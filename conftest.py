"""Tell nbval what not to compare. This file is at the root so that it covers notebooks/."""

import pytest


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Skip progress bars, which hold timings, and HTML, whose plain twin is compared."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr", "text/html")
