import base64

import pytest

from earthbayes import explorers
from lesson_cases import EXPLORERS


def test_every_explorer_has_a_case():
    assert set(EXPLORERS) == set(explorers.__all__) - {"Explorer"}


@pytest.mark.parametrize("name", EXPLORERS)
def test_each_control_changes_the_picture_and_leaves_no_trace(name):
    explorer = EXPLORERS[name]()
    first = explorer.picture.value
    assert base64.b64decode(explorer._repr_mimebundle_()["image/png"]) == first
    for control in explorer.controls.values():
        start, pictures = control.index, []
        assert start is not None
        for index in 0, len(control.options) - 1, start:
            control.index = index
            pictures.append(explorer.picture.value)
        assert pictures[0] != pictures[1]
        assert pictures[2] == first
