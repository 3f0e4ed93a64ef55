import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import earthbayes as eb
from earthbayes.kernels import flow
from known_answers import sparse_heads

SIDES = {"left": np.s_[:, 0], "right": np.s_[:, -1], "bottom": np.s_[0], "top": np.s_[-1]}


def small(**changes):
    settings = {
        "shape": (6, 9),
        "cell_size": 1.0,
        "thickness": 1.0,
        "conductivity": {0: 1e-4, 1: 1e-2},
        "fixed_heads": {"left": 1.0, "right": 0.0},
        "observations": [(2, 3)],
    }
    return eb.Aquifer(**(settings | changes))


@pytest.mark.parametrize("contrast", [1e2, 1e16])
def test_layers_in_series_lose_head_in_proportion_to_resistance(contrast):
    layers = np.array([0, 0, 1, 1, 1, 0, 1, 0, 0])
    resistivity = np.where(layers, 1, contrast)
    resistance = np.cumsum(np.r_[0, resistivity[:-1] + resistivity[1:]])
    heads = small(conductivity={0: 1 / contrast, 1: 1}).heads(np.tile(layers, (6, 1)))
    np.testing.assert_allclose(heads, np.tile(1 - resistance / resistance[-1], (6, 1)), atol=1e-14)


def test_layers_in_parallel_share_one_straight_gradient():
    model = np.tile([[0], [1], [1], [0], [1], [0]], (1, 9))
    np.testing.assert_allclose(small().heads(model), np.tile(np.linspace(1, 0, 9), (6, 1)))


def test_a_line_of_wells_across_parallel_layers_feels_their_summed_conductivity():
    model = np.tile([[0], [1], [1], [0], [1], [0]], (1, 9))
    k = np.where(model[:, 0], 1e-2, 1e-4)
    wells = {(row, 8): 0.01 * k[row] / k.sum() for row in range(6)}
    aquifer = small(fixed_heads={"left": 5.0}, wells=wells, cell_size=(2.0, 10.0), thickness=3.0)
    drop = 0.01 * 80 / (k.sum() * 2.0 * 3.0)
    np.testing.assert_allclose(aquifer.heads(model)[:, -1], 5 - drop)


def test_what_enters_through_the_sides_is_what_the_well_takes(prior):
    aquifer, models = eb.Aquifer.standard(), prior.sample(11, seed=1)
    heads, k = aquifer.heads(models), aquifer.conductivity(models)
    inflow = sum(
        (2 / (1 / k[..., a] + 1 / k[..., b]) * (heads[..., a] - heads[..., b])).sum(axis=1)
        for a, b in [(0, 1), (-1, -2)]
    )
    np.testing.assert_allclose(inflow, 0.003, rtol=1e-10)


def test_the_standard_test_matches_scipy(prior):
    model = prior.sample(1, seed=2)[0]
    fixed = np.full((100, 100), np.nan)
    fixed[:, 0], fixed[:, -1] = 1, 0
    expected = sparse_heads(np.where(model, 1e-2, 1e-4), fixed, {(50, 50): 0.003})
    aquifer = eb.Aquifer.standard()
    np.testing.assert_allclose(aquifer.heads(model), expected, atol=1e-9)
    np.testing.assert_allclose(aquifer(model), expected[25:76:25, 25:76:25].ravel(), atol=1e-9)


@given(
    shape=st.tuples(st.integers(1, 24), st.integers(1, 24)),
    sides=st.sets(st.sampled_from(sorted(SIDES)), min_size=1),
    count=st.integers(1, 10),
    seed=st.integers(0, 1000),
)
def test_any_grid_matches_scipy(shape, sides, count, seed):
    rng = np.random.default_rng(seed)
    levels = {side: rng.normal() for side in sorted(sides)}
    marks = np.ma.masked_all((len(sides), *shape))
    for mark, (side, level) in zip(marks, levels.items(), strict=True):
        mark[SIDES[side]] = level
    fixed = marks.mean(axis=0).filled(np.nan)
    free = np.argwhere(np.isnan(fixed))
    settings = {
        "shape": shape,
        "fixed_heads": levels,
        "observations": rng.integers(shape, size=(4, 2)),
    }
    if not len(free):
        with pytest.raises(ValueError, match="Every cell"):
            small(**settings)
        return
    wells = {tuple(cell): rng.normal() for cell in rng.choice(free, 2)}
    aquifer = small(**settings, wells=wells, conductivity=np.exp, cell_size=(2, 3), thickness=5)
    models = rng.normal(0, 2, (count, *shape))
    expected = sparse_heads(np.exp(models[-1]), fixed, wells, (2, 3), 5)
    np.testing.assert_allclose(aquifer.heads(models)[-1], expected, atol=1e-8)
    np.testing.assert_allclose(aquifer(models)[-1], expected[*aquifer.observations.T], atol=1e-8)


def test_a_models_heads_do_not_depend_on_its_company_or_the_threads(prior):
    aquifer, models = eb.Aquifer.standard(), prior.sample(300, seed=3)
    with joblib.parallel_config(n_jobs=3):
        together = aquifer(models)
    assert np.array_equal(together[[5, 299]], [aquifer(models[5]), aquifer(models[299])])
    assert aquifer(models[:0]).shape == (0, 9)


def test_models_need_not_be_maps_if_conductivity_is_a_function():
    aquifer = small(
        conductivity=lambda m: np.broadcast_to(m[:, :1, None], (len(m), 6, 9)),
        fixed_heads={"left": 0.0},
        wells={(2, 3): 1.0},
    )
    heads = aquifer([[1.0], [4.0]])
    assert heads[0, 0] == pytest.approx(4 * heads[1, 0])


def test_changing_an_argument_afterwards_changes_nothing():
    wells, table = {(2, 3): 1e-3}, {0: 1e-3}
    aquifer, model = small(wells=wells, conductivity=table), np.zeros((6, 9))
    before = aquifer(model)
    wells[2, 3] = table[0] = aquifer.wells[2, 3] = 5.0
    assert aquifer.replace()(model) == before


@pytest.fixture
def no_kernel(monkeypatch):
    monkeypatch.setattr(flow, "solve", lambda *_: pytest.fail("bad input reached the kernel"))


@pytest.mark.usefixtures("no_kernel")
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"wells": {(6, 2): 1.0}}, r"\(6, 2\) in wells is off the grid"),
        ({"wells": {(-1, 2): 1.0}}, "off the grid"),
        ({"wells": {(2.5, 2): 1.0}}, "whole numbers"),
        ({"wells": {(2, 0): 1.0}}, "fixed-head cell"),
        ({"wells": {(2, 2): np.nan}}, "rate of the well"),
        ({"observations": [(0, 9)]}, "in observations is off the grid"),
        ({"observations": (2, 3)}, "pairs"),
        ({"observations": []}, "no observations"),
        ({"fixed_heads": {}}, "At least one side"),
        ({"fixed_heads": {"west": 1.0}}, "'west'"),
        ({"fixed_heads": {"left": np.inf}}, "finite"),
        ({"conductivity": {0: 0.0, 1: 1.0}}, "facies 0 must be greater than zero"),
        ({"conductivity": {0: 1.0, 1: -1.0}}, "facies 1 must be greater than zero"),
        ({"conductivity": {0: np.nan, 1: 1.0}}, "facies 0 must be finite"),
        ({"conductivity": {0: 1.0}}, "facies 1, but"),
        ({"conductivity": lambda m: m}, r"found 0 in cell \(0, 1\)"),
        ({"conductivity": lambda m: m - 2}, "found -1"),
        ({"conductivity": lambda m: m * np.nan}, "found nan"),
        ({"conductivity": lambda m: m[0] + 1}, "function gave"),
        ({"shape": (9, 6)}, "grid is"),
        ({"shape": (10**5, 10**5)}, "over the limit"),
        ({"cell_size": 0}, "cell_size"),
        ({"thickness": -1}, "thickness"),
    ],
)
def test_bad_input_is_explained(changes, message):
    with pytest.raises(ValueError, match=message):
        small(**changes)(np.eye(6, 9, dtype=int)[None])
