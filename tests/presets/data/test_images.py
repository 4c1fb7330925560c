import numpy as np
import pytest
from support.scripts import assert_same_rows, executed
from support.tables import load, read_for

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.model_file import load_model, save_model
from fitscope.presets.export.script import script_for
from fitscope.presets.preparation import prepare
from fitscope.presets.studies.setup_factory import SetupFactory
from fitscope.solvers.common.errors import InputError

DIGITS = load(name="digits").data
X, Y = np.round(255 * DIGITS.X[:120]), DIGITS.y[:120]
NAMES = [f"pixel{i}" for i in range(64)]


@pytest.fixture
def written(tmp_path):
    def write(*columns, header=()):
        rows = [header] * bool(header) + np.column_stack(columns).tolist()
        lines = (",".join(str(cell).removesuffix(".0") for cell in row) for row in rows)
        (path := tmp_path / "images.csv").write_text("\n".join(lines).replace("nan", ""))
        return str(path)

    return write


@pytest.mark.parametrize("size", ["4x16", "4X16", "4×16", " 4 x 16 ", "[4, 16]", [4, 16]])
def test_the_height_comes_first_in_every_spelling(size):
    assert load(name="digits", image=size).image == (4, 16)


@pytest.mark.parametrize("size", ["8", 64, "0x8", "8x8x3", "-8x-8", [8], [8.5, 8], True, "wide"])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match="height and then the width"):
        load(name="digits", image=size)


@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("is_first", [True, False])
def test_the_label_is_found_and_constant_pixels_stay(written, has_header, is_first):
    columns, names = ((Y, X), ["y", *NAMES]) if is_first else ((X, Y), [*NAMES, "y"])
    source = load(file=written(*columns, header=names * has_header), image="8x8")
    np.testing.assert_array_equal(source.data.X, X)
    np.testing.assert_array_equal(source.data.y, Y)
    assert (source.data.n_classes, source.ignored, source.warnings) == (10, {}, ())


def test_identifiers_and_words_are_no_pixels_but_empty_columns_are(written):
    gaps = np.where(np.arange(64) == 0, np.nan, X - 128)
    gaps[3, 20] = np.nan
    header = ["id", "label", *NAMES, "usage"]
    path = written(np.arange(120), Y, gaps, ["a", "b"] * 60, header=header)
    source = load(file=path, image="8x8", target="label")
    np.testing.assert_array_equal(source.data.X, gaps)
    assert source.ignored == {"id": "a row number", "usage": "not a pixel"}


def test_true_and_false_are_pixels_in_training_and_in_prediction(written):
    path = written(np.where(X > 127, "True", "False"), Y, header=[*NAMES, "label"])
    source = load(file=path, image="8x8")
    np.testing.assert_array_equal(source.data.X, X > 127)
    np.testing.assert_array_equal(read_for(source, path), X > 127)


def test_another_count_of_columns_is_refused_with_both_counts():
    with pytest.raises(InputError, match=r"784 pixels, .* 64 columns .* Set data.image = 8x8"):
        load(name="digits", image="28x28")
    with pytest.raises(InputError, match=r"64 pixels, and data.features names 1 column"):
        load(name="digits", image="8x8", features=["pixel_3_3"])


def test_swapped_height_and_width_get_a_warning(written):
    tall = X.reshape(-1, 8, 8).repeat(2, axis=1).reshape(-1, 128)
    assert not load(file=written(tall, Y), image="16x8").warnings
    (warning,) = load(file=written(tall, Y), image="8x16").warnings
    assert "try data.image = 16x8" in warning


@pytest.mark.parametrize("keys", [{"image": "none"}, {"features": ["pixel_3_3", "pixel_4_4"]}])
def test_digits_can_be_an_ordinary_table(keys):
    prepared = prepare(Experiment({"data": {"name": "digits", **keys}}))
    assert (prepared.source.image, prepared.settings.features["scale"]) == (None, "standard")


def test_pixels_share_one_scale_in_runs_studies_saved_models_and_scripts(written, tmp_path):
    data = {"file": written(X - 55, Y), "image": [8, 8], "task": "regression"}
    experiment = Experiment({"data": data})
    prepared = prepare(experiment)
    run = prepared.start()
    run.advance()
    model, held_out = run.snapshot(), prepared.sets["validation"].X
    np.testing.assert_allclose(run.problem.design, (prepared.train.X + 55) / 255)
    assert not model.warnings  # although three pixels are constant
    assert prepare(prepared.resolved()).source.image == (8, 8)
    assert SetupFactory(experiment)({"data.image": "4x16"}).settings.features["scale"] == "shared"

    save_model(model, prepared, tmp_path / "model")
    expected = model.predict_encoded(held_out).values
    np.testing.assert_array_equal(load_model(tmp_path / "model").predict(held_out), expected)
    names = executed(script_for(prepared))
    assert_same_rows(names, prepared)
    np.testing.assert_allclose(names["model"].predict(held_out), expected, atol=1e-6)


@pytest.mark.parametrize(("cell", "is_extreme"), [(255, False), (1e20, True)])
def test_an_extreme_pixel_is_judged_against_whole_images(written, cell, is_extreme):
    pixels = X + 1e-12 * np.random.default_rng(0).random(X.shape)
    pixels[0, 0] = cell
    data = {"file": written(pixels, Y), "image": "8x8", "validation": 0}
    warnings = prepare(Experiment({"data": data})).start().snapshot().warnings
    assert any("column_1 holds" in text for text in warnings) == is_extreme


def test_columns_that_are_named_as_pixels_suggest_the_key(written):
    assert "data.image = 8x8" in load(file=written(X, Y, header=[*NAMES, "y"])).notes[-1]
