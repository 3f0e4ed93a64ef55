"""What to test in each lesson, one module for each.

`EXPLORERS` maps a name to a function that builds that explorer. `SLIPS` maps an exercise to
plausible slips in its solution: (right text, wrong text, what the check must then say).
"""

import importlib
import pkgutil

MODULES = {
    found.name: importlib.import_module(f"{__name__}.{found.name}")
    for found in pkgutil.iter_modules(__path__)
}
EXPLORERS = {name: build for module in MODULES.values() for name, build in module.EXPLORERS.items()}
