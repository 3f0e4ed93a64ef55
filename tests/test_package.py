import subprocess
import sys
import tomllib

import yaml

from known_answers import ROOT


def test_importing_loads_no_plotting_widget_or_file_library():
    script = "import sys, earthbayes; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "earthbayes.problem" in loaded
    assert not {"matplotlib", "ipywidgets", "pandas", "PIL", "xarray", "arviz_stats"} & set(loaded)


def test_conda_and_pip_ask_for_the_same_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    conda = {name.replace("-base", "") for name in listed if ">=" in name}
    assert conda == {*project["dependencies"], *project["optional-dependencies"]["course"]}
