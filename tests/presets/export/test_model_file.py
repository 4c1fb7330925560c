import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitscope.presets.export.archive import pack, unpack
from fitscope.presets.export.model_file import load_model, save_model
from fitscope.solvers.builtin import SPECS
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.specs import ModelSpec

MODELS = [(s.name, task) for s in SPECS if isinstance(s, ModelSpec) for task in s.tasks]
TARGETS = {"regression": "price", "classification": "grade"}
FAMILIES = ("logistic", "svm", "naive-bayes", "knn", "tree", "adaboost", "voting")


def assert_identical(model, loaded, X):
    before, after = model.predict_encoded(X), loaded.predict_encoded(X)
    for part in ("values", "probabilities", "scores"):
        np.testing.assert_array_equal(getattr(before, part), getattr(after, part))


@pytest.fixture(scope="module")
def saved(trained, mixed_table, tmp_path_factory):
    """A small model file of each family, and rows to predict."""
    folder = tmp_path_factory.mktemp("models")
    for name in FAMILIES:
        prepared, model = trained(mixed_table | {"model.name": name, "stop.max_steps": 6})
        save_model(model, prepared, folder / name)
    return folder, prepared.source.data.X


@pytest.mark.parametrize(("name", "task"), MODELS)
def test_every_model_predicts_the_same_bits_when_reloaded(
    trained, mixed_table, tmp_path, name, task
):
    data = {"data.name": "sine"} if name == "wave" else mixed_table | {"data.target": TARGETS[task]}
    prepared, model = trained(data | {"model.name": name})
    save_model(model, prepared, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert_identical(model, loaded, prepared.source.data.X)
    assert (loaded.status, loaded.steps, loaded.terms) == (model.status, model.steps, model.terms)


@pytest.mark.parametrize(
    "keys",
    [
        {"data.target": "price", "features.degree": 3, "features.scale": "minmax"},
        {"data.target": "price", "model.intercept": False, "regularizer.name": "lasso"},
        {"data.positive": "top", "model.threshold": 0.2},
        {"data.positive": "top", "model.name": "svm", "model.kernel": "poly"},
        {"model.name": "bagging", "model.members": 4, "model.base": "knn"},
        {"model.name": "gradient-boosting", "stop.patience": 2},
    ],
)
def test_preprocessing_and_settings_are_saved(trained, mixed_table, tmp_path, keys):
    prepared, model = trained(mixed_table | keys)
    save_model(model, prepared, tmp_path / "model")
    assert_identical(model, load_model(tmp_path / "model"), prepared.source.data.X)


def test_a_diverged_run_is_not_saved(trained, tmp_path):
    keys = {"data.name": "line", "optimizer.name": "batch-gd", "optimizer.learning_rate": 9}
    prepared, model = trained(keys)
    with pytest.raises(InputError, match="diverged"):
        save_model(model, prepared, tmp_path / "model")


def test_keys_that_the_file_lacks_take_their_defaults(saved, tmp_path):
    folder, X = saved
    header, arrays = unpack(folder / "logistic")
    header["settings"] |= {"stop": {}, "model": {"name": "logistic"}}
    (tmp_path / "older").write_bytes(pack(header, arrays))
    assert_identical(load_model(folder / "logistic"), load_model(tmp_path / "older"), X)


def zipped(path, entries, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        load_model(zipped(tmp_path / "m", {"model.json": '{"format": 3}'}))


def test_a_bomb_is_refused_before_it_is_unpacked(tmp_path):
    entries = {"model.json": '{"format": 1}', "fill.npy": bytes(5_000_000)}
    with pytest.raises(InputError, match="unpacks to"):
        load_model(zipped(tmp_path / "m", entries, zipfile.ZIP_DEFLATED))


def test_pickles_and_false_shapes_are_refused(tmp_path):
    pickled, boastful = io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(boastful, claim)
    for stream in (pickled, boastful):
        entries = {"model.json": '{"format": 1}', "fill.npy": stream.getvalue()}
        with pytest.raises(InputError, match="not a fitscope model"):
            load_model(zipped(tmp_path / "m", entries))


@given(st.data())
def test_a_changed_byte_gives_the_same_model_or_an_error(saved, data):
    folder, X = saved
    content = bytearray((folder / "tree").read_bytes())
    where = len(content) - 1 - data.draw(st.integers(0, len(content) - 1))
    content[where] ^= data.draw(st.integers(1, 255))
    (folder / "changed").write_bytes(content[: data.draw(st.sampled_from([None, None, where]))])
    try:
        loaded = load_model(folder / "changed")
    except InputError as error:
        assert "changed" in str(error)
    else:
        assert_identical(load_model(folder / "tree"), loaded, X)


def corrupted(array):
    """Ways in which one array can be wrong."""
    yield from (np.array(0), array.ravel()[1:], array[None], array.astype(bool), array * 0)
    for value in (-2, 10**6, np.nan) if array.dtype.kind == "f" else (-2, -1, 0, 1, 10**6):
        for place in {0, array.size - 1} if array.size else ():
            copy = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
            copy.flat[place] = value
            yield copy


def opens_or_is_refused(path, X):
    try:
        model = load_model(path)
    except InputError:
        return False
    values = model.predict_encoded(X).values
    assert len(values) == len(X)
    assert set(values) <= set(range(len(model.target.categories)))
    return True


@pytest.mark.parametrize("name", FAMILIES)
def test_no_corrupted_array_reaches_a_kernel_unchecked(saved, tmp_path, name):
    folder, X = saved
    header, arrays = unpack(folder / name)
    opened = []
    for key in list(arrays)[:18]:
        for array in corrupted(arrays[key]):
            (tmp_path / "m").write_bytes(pack(header, {**arrays, key: array}))
            opened.append(opens_or_is_refused(tmp_path / "m", X[:20]))
    assert not all(opened)


def places(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in items:
        yield (*path, key)
        if isinstance(item, dict | list):
            yield from places(item, (*path, key))


@pytest.mark.parametrize("name", ["logistic", "knn"])
def test_a_corrupted_header_raises_only_input_errors(saved, tmp_path, name):
    folder, X = saved
    header, arrays = unpack(folder / name)
    opened = []
    for *path, last in places(header):
        for wrong in (None, -1, 1000, "x", [], {}):
            table = changed = json.loads(json.dumps(header))
            for key in path:
                table = table[key]
            table[last] = wrong
            (tmp_path / "m").write_bytes(pack(changed, arrays))
            opened.append(opens_or_is_refused(tmp_path / "m", X[:20]))
    assert not all(opened)
