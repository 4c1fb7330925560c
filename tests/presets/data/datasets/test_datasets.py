import numpy as np
import pytest
from sklearn import datasets
from support.tables import columns_of, load

from fitscope.presets.data.datasets import DATASETS
from fitscope.solvers.common.errors import InputError

GENERATED = [name for name, dataset in DATASETS.items() if dataset.generated]


@pytest.mark.parametrize("name", [n for n in DATASETS if not DATASETS[n].limits])
def test_each_loads_whole_with_its_task(name):
    source = load(name=name)
    assert (source.data.task, source.ignored, source.dropped_rows) == (DATASETS[name].task, {}, 0)
    assert name in GENERATED or source.notes[0].startswith("Data: ")


@pytest.mark.parametrize("name", GENERATED)
def test_a_generator_follows_its_seed_and_rows(name):
    first, again, other = (load(seed, name=name, rows=30) for seed in (1, 1, 2))
    assert len(first.data) == 30
    assert columns_of(first) == columns_of(again) != columns_of(other)
    np.testing.assert_array_equal(first.draw(2).X, other.data.X)


@pytest.mark.parametrize("name", [n for n in GENERATED if DATASETS[n].task == "regression"])
def test_the_truth_leaves_just_the_noise(name):
    source = load(name=name, rows=20_000, noise=0.5)
    left = source.data.y - source.truth(source.data.X)
    assert left.var() == pytest.approx(source.noise_variance, rel=0.05) == 0.25
    assert abs(left.mean()) < 0.02


def test_noiseless_shapes():
    circles, xor = (load(name=name, noise=0).data for name in ("circles", "xor"))
    np.testing.assert_allclose(np.hypot(*circles.X.T), np.where(circles.y, 0.5, 1))
    np.testing.assert_array_equal(xor.X.prod(axis=1) < 0, xor.y)


@pytest.mark.parametrize("name", ["iris", "wine", "breast-cancer"])
def test_the_rows_are_those_of_scikit_learn(name):
    theirs, ours = getattr(datasets, f"load_{name.replace('-', '_')}")(), load(name=name).data
    np.testing.assert_array_equal(ours.X, theirs.data)
    assert len(set(zip(ours.y, theirs.target, strict=True))) == len(theirs.target_names)


@pytest.mark.parametrize(("name", "file"), [("penguins", "penguins"), ("tennis", "PlayTennis")])
def test_the_rows_are_the_published_ones(public_data, name, file):
    published = columns_of(load(file=str(public_data / "files" / f"{file}.csv")))
    theirs = [[str(cell).lower() for cell in cells] for cells in published.values()]
    for column, cells in columns_of(load(name=name)).items():
        assert [str(cell).lower() for cell in cells] in theirs, column


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"name": "moon"}, "Did you mean 'moons'"),
        ({"name": "iris", "rows": 5}, "data.rows"),
        ({"name": "iris", "file": "a.csv"}, "both a name and a file"),
        ({"name": "blobs", "rows": 2}, "3 classes need"),
        ({"name": "line", "rows": 10**9}, "data.rows"),
        ({"name": "correlated", "rows": 10**7}, "limit of 50,000,000 cells"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=message):
        load(**keys)


def test_the_digits_are_those_of_scikit_learn():
    theirs, ours = datasets.load_digits(), load(name="digits")
    np.testing.assert_array_equal(ours.data.X, theirs.data / 16)
    np.testing.assert_array_equal(ours.data.y, theirs.target)
    assert ours.image == theirs.images.shape[1:]
