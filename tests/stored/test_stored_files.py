"""Files that a release wrote. Every later release must open them, so never make them again."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.tables import read_new_rows

from fitscope.presets.experiment import flatten
from fitscope.presets.export.model_file import load_model
from fitscope.presets.files import experiment_in, load_preset
from fitscope.presets.lessons import load_lesson
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.presets.studies import plan
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.preprocessing import categories

FOLDER = Path(__file__).with_name("format-1")
PREDICTIONS = [
    pytest.param(path.parent, stored, id=f"{path.parent.name}-{stored['model']}")
    for path in sorted(FOLDER.parent.glob("format-*/predictions.jsonl"))
    for stored in map(json.loads, path.read_text().splitlines())
]
RESULT = json.loads((FOLDER / "result.json").read_text())


def result_of(experiment):
    prepared = prepare(experiment)
    run = prepared.start()
    run.advance()
    return Result(prepared, run).as_json()


@pytest.mark.parametrize(("folder", "stored"), PREDICTIONS)
def test_a_stored_model_predicts_what_it_did(folder, stored):
    model = load_model(folder / f"{stored['model']}.fitscope")
    table = folder / stored.get("table", "table.csv")
    rows = read_new_rows(str(table), model.preprocessor.columns, model.reading)
    prediction = model.predict_encoded(rows)
    # Another processor may round a sum differently.
    np.testing.assert_allclose(prediction.values, stored["values"], rtol=1e-9)
    if stored["probabilities"]:
        np.testing.assert_allclose(prediction.probabilities, stored["probabilities"], atol=1e-9)


def test_the_stored_polynomial_of_years_matches_numpys():
    folder = FOLDER.with_name("format-2")
    year, level = np.loadtxt(folder / "years.csv", delimiter=",", skiprows=1).T
    model = load_model(folder / "linear-years.fitscope")
    expected = np.polynomial.Polynomial.fit(year, level, 7)
    np.testing.assert_allclose(model.predict(year + 0.5), expected(year + 0.5), rtol=1e-9)


def test_format_2_keeps_a_stalled_status_and_a_frames_labels():
    folder = FOLDER.with_name("format-2")
    assert load_model(folder / "linear-stalled.fitscope").status == "stalled"
    assert load_model(folder / "logistic-frame.fitscope").classes.tolist() == [3, 10]


def test_the_stored_preset_and_the_results_own_experiment_give_the_stored_numbers(monkeypatch):
    # The stored ridge fit dropped a category and filled 1 missing value in 14. Both were faults.
    monkeypatch.setattr(Settings, "encoding", "dummy")
    monkeypatch.setattr(categories, "MAX_FILLED_PERCENT", 100)
    preset = load_preset(str(FOLDER / "preset.toml"))
    assert plan(preset, "search")
    for experiment in (preset, experiment_in(RESULT["experiment"], FOLDER)):
        result = result_of(experiment)
        assert flatten(RESULT).keys() - {"diagnosis"} <= flatten(result).keys()
        assert flatten(result["metrics"]) == pytest.approx(flatten(RESULT["metrics"]))
        for key in ("intercept", "coefficients"):
            assert result["parameters"][key] == pytest.approx(RESULT["parameters"][key])


def test_the_stored_lesson_opens():
    steps = load_lesson(str(FOLDER / "lesson.toml")).steps
    assert [step.experiment.get("regularizer.alpha") for step in steps] == [0.5, 50, None]
    assert (steps[1].answer, steps[1].pin) == ("They shrink.", True)
    assert [len(prepare(step.experiment).source.data) for step in steps] == [19, 19, 100]


def test_the_stored_lesson_of_format_2_opens():
    asked, played, solved, last = load_lesson(str(FOLDER.parent / "format-2/lesson.toml")).steps
    assert [choice.correct for choice in asked.choices] == [False, False, True]
    assert (played.play, played.revealed.get("regularizer.alpha")) == (True, 0.1)
    (expectation,) = solved.goal.expectations
    assert not expectation.evaluate(result_of(solved.experiment)).holds
    assert expectation.evaluate(result_of(solved.revealed)).holds
    assert (solved.goal.free, last.experiment.get("features.degree")) == (("features.degree",), 2)
