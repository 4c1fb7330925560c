"""Faults of the rows, as the report, the JSON and the studies give them."""

import numpy as np
import pandas as pd
import pytest

from fitscope.presets.experiment import Experiment
from fitscope.presets.studies import plan

STUDIES = ["cv", "search", "learning-curve", "validation-curve", "path", "compare", "bias-variance"]


def write(path, copies=1, **columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.normal(40, 9, 60), "fare": random.normal(30, 5, 60)})
    frame = frame.assign(**columns)
    frame.loc[frame.index.repeat(copies)].to_csv(path, index=False)
    return "--data", path


@pytest.fixture
def repeated(tmp_path):
    labels = np.random.default_rng(1).choice(["no", "yes"], 60)
    return write(tmp_path / "repeated.csv", 3, label=labels)


@pytest.fixture
def numbered(tmp_path):
    table = write(tmp_path / "n.csv", PassengerNo=range(1, 61), label=np.repeat(["no", "yes"], 30))
    return *table, "--set", "data.features=age,fare,PassengerNo"


def test_repeated_rows_are_warned_of_and_never_called_underfitting(result_of, repeated):
    result = result_of(*repeated, "--model", "forest")
    assert result["metrics"]["validation"]["accuracy"] > 0.9
    assert "held-out rows repeat training rows" in result["warnings"][0]
    assert result_of(*repeated, "--model", "logistic")["diagnosis"] is None


def test_a_leak_replaces_the_advice_to_add_ridge(fitscope, result_of, numbered):
    result = result_of(*numbered)
    assert "PassengerNo looks like a row number" in result["diagnosis"]["message"]
    assert result["diagnosis"]["remedy"] == {"data.features": ["age", "fare"]}
    assert result["diagnosis"]["message"] in result["warnings"]
    report = fitscope(*numbered, "--headless").stdout
    assert report.count("Possible leak") == 1
    assert "ridge" not in report
    assert result_of(*numbered, "--set", "data.features=age,fare")["warnings"] == []


def test_a_class_with_no_training_rows_is_not_overfitting(fitscope, result_of, tmp_path):
    table = write(tmp_path / "sorted.csv", label=np.repeat(["a", "b", "c"], [25, 25, 10]))
    unshuffled = *table, "--model", "tree", "--set", "data.shuffle=false"
    result = result_of(*unshuffled)
    assert result["diagnosis"]["message"].startswith("The class c has no training rows, so 10 ")
    assert result["diagnosis"]["remedy"] == {"data.shuffle": True}
    assert result_of("study", "compare", *unshuffled)["warnings"][0] == result["warnings"][0]
    error = fitscope(*unshuffled, "--set", "data.validation=0.6", "--json", status=2).stderr
    assert "classes b and c have no training rows" in error


def test_a_class_of_one_row_is_warned_of_in_folds(result_of, tmp_path):
    table = write(tmp_path / "rare.csv", label=np.repeat(["a", "b", "c"], [30, 29, 1]))
    assert "class c has no training rows" in result_of("study", "cv", *table)["warnings"][0]


@pytest.mark.parametrize("kind", STUDIES)
def test_every_study_warns_of_repeats_and_leaks(kind, repeated, numbered):

    def warnings(table, **keys):
        keys = {"data.file": str(table[1])} | {f"data.{key}": v for key, v in keys.items()}
        return " ".join(plan(Experiment().with_values(keys), kind).warnings)

    assert "repeat training rows" in warnings(repeated)
    assert "PassengerNo" in warnings(numbered, features=["age", "PassengerNo"])
    assert "leak" not in warnings(numbered, features=["age", "fare"])


def test_a_study_names_collinear_terms_once_and_gives_no_ridge_advice_for_a_leak(
    result_of, numbered, tmp_path
):
    warnings = " ".join(result_of("study", "cv", *numbered)["warnings"])
    assert "PassengerNo" in warnings
    assert "separable" in warnings
    assert "ridge" not in warnings
    metres, price = np.random.default_rng(2).normal(size=(2, 60))
    table = write(tmp_path / "units.csv", metres=metres, feet=metres / 0.3048, price=price)
    (warning,) = result_of("study", "cv", *table)["warnings"]
    assert "metres and feet are linearly dependent" in warning
    assert result_of("study", "cv", *table, "--regularizer", "ridge")["warnings"] == []


def test_a_model_too_simple_to_use_a_leak_is_still_underfitting(result_of, tmp_path):
    age, dose = np.random.default_rng(2).uniform(0, 12, (2, 400))
    frame = pd.DataFrame({"age": age, "dose": dose, "effect": np.exp(dose / 2)})
    frame.to_csv(tmp_path / "steep.csv", index=False)
    result = result_of("--data", tmp_path / "steep.csv")
    assert "dose alone predicts effect" in result["warnings"][0]
    assert result["diagnosis"]["message"].startswith("Underfitting")
