"""The standard errors in a result, against statsmodels on the tables that courses assign."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from fitscope.presets.expectations import read_expectation
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.model_file import load_model, save_model
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.solvers.linear.inference import infer


def result_of(values):
    prepared = prepare(Experiment().with_values(values))
    run = prepared.start(history=False)
    run.advance()
    return Result(prepared, run)


def whole(path, target, **more):
    values = {"data.file": str(path), "data.target": target, "data.validation": 0}
    return result_of(values | {key.replace("_", ".", 1): value for key, value in more.items()})


def assert_agrees(found, expected, kept=slice(None)):
    for key, values in (("standard_errors", expected.bse), ("p_values", expected.pvalues)):
        assert_allclose(np.array(found[key], float)[kept], values, 1e-6)
    assert_allclose(np.array(found["intervals"], float)[kept], expected.conf_int(), 1e-6)


def test_default(public_data):
    path = public_data / "jobs/Default.csv"
    frame = pd.read_csv(path).eval("y = 1 * (default == 'Yes')", engine="python")
    found = whole(path, "default").as_json()
    expected = smf.logit("y ~ student + balance + income", frame).fit(disp=0)
    assert_agrees(found["parameters"], expected)
    checks = [read_expectation(f"parameters.p_values.{term}<0.05") for term in (1, 3)]
    assert [check.evaluate(found).holds for check in checks] == [True, False]


def test_advertising(public_data):
    path = public_data / "files/Advertising.csv"
    found = whole(path, "Sales").as_json()["parameters"]
    assert_agrees(found, smf.ols("Sales ~ TV + Radio + Newspaper", pd.read_csv(path)).fit())
    assert found["inference"]["degrees_of_freedom"] == 196


def test_auto_of_degree_two(public_data, tmp_path):
    frame = pd.read_csv(public_data / "jobs/Auto.data", sep=r"\s+", na_values="?").dropna()
    frame[["horsepower", "mpg"]].to_csv(tmp_path / "auto.csv", index=False)
    found = whole(tmp_path / "auto.csv", "mpg", features_degree=2).as_json()["parameters"]
    assert_agrees(found, smf.ols("mpg ~ horsepower + I(horsepower**2)", frame).fit())


def test_ames_on_the_log_scale_with_its_aliased_terms(public_data):
    result = whole(public_data / "jobs/ames_train.csv", "SalePrice", data_target_transform="log")
    found, problem = result.as_json()["parameters"], result.run.problem
    details, terms = found["inference"], sm.add_constant(problem.base, has_constant="add")
    kept = [name not in details["aliased"] for name in ("intercept", *found["terms"])]
    assert sum(kept) == np.linalg.matrix_rank(terms) < len(kept)
    expected = sm.OLS(np.log(result.prepared.train.y), terms[:, kept]).fit(method="qr")
    assert_agrees(details["reduced"], expected, kept)
    assert_allclose(np.array(details["reduced"]["estimates"], float)[kept], expected.params, 1e-6)
    errors = np.array(found["standard_errors"], float)[kept]
    assert_allclose(errors[errors > 0], expected.bse[errors > 0], 1e-6)
    assert (errors > 0).mean() > 0.8
    assert "The coefficients are for log(SalePrice)." in details["notes"]


def test_held_out_rows_do_not_count_and_a_note_says_so():
    result = result_of({"data.name": "line", "data.validation": 0.25})
    train, found = result.prepared.train, result.as_json()["parameters"]
    assert_agrees(found, sm.OLS(train.y, sm.add_constant(train.X)).fit())
    note = "Only the 75 training rows count; set data.validation=0 to use all."
    assert found["inference"]["notes"] == [note]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"data.name": "line", "regularizer.name": "ridge"}, "a penalty"),
        ({"data.name": "iris", "data.positive": "setosa"}, "complete separation"),
        ({"data.name": "iris"}, "over two classes"),
    ],
)
def test_invalid_ones_are_left_out_with_the_reason(values, reason):
    found = result_of(values).as_json()["parameters"]
    assert not {"standard_errors", "p_values", "intervals"} & found.keys()
    assert reason in found["inference"]["reason"]


def test_a_saved_model_gives_them_again_from_the_table_that_it_derives_columns_from(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (30, 3)), columns=["a", "b", "y"])
    frame.to_csv(tmp_path / "t.csv", index=False)
    result = whole(tmp_path / "t.csv", "y", data_derive={"r": "a/b"}, data_target_transform="log")
    save_model(result.model, result.prepared, tmp_path / "model")
    table = infer(load_model(tmp_path / "model"), frame, frame["y"])
    expected = smf.ols("np.log(y) ~ a + b + I(a/b)", frame).fit()
    assert_agrees(vars(table), expected)
    assert_allclose(table.confidence_band(frame), np.exp(expected.get_prediction().conf_int()))


def test_a_streamed_run_has_none():
    result = result_of({"data.name": "line"})
    section = {**result.prepared.data_section, "stream": True}
    streamed = Result(replace(result.prepared, data_section=section), result.run)
    assert "streamed" in streamed.parameters["inference"]["reason"]
