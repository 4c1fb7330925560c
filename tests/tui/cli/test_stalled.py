"""A run that stalls, as the report, the JSON, a saved model and the studies give it."""

import numpy as np
import pytest


@pytest.fixture
def stalling(tmp_path):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    table = np.c_[5e4 + 2e4 * a, 0.05 + 0.01 * b, 2 * a + 3 * b + noise / 2]
    np.savetxt(tmp_path / "t.csv", table, "%.5f", ",", header="income,rate,price", comments="")
    return "--data", tmp_path / "t.csv", "--optimizer", "mini-batch", "--set", "features.scale=none"


def test_the_remedy_of_a_stall_makes_the_run_converge(fitscope, result_of, stalling):
    result = result_of(*stalling)
    assert result["status"] == "stalled"
    assert result["diagnosis"]["message"].startswith("The features need scaling: income")
    remedy = (f"--set={key}={value}" for key, value in result["diagnosis"]["remedy"].items())
    fixed = result_of(*stalling, *remedy)
    assert fixed["status"] == "converged"
    assert fixed["metrics"]["train"]["r2"] > 0.95
    fitscope(*stalling, "--expect", "status==converged", status=1)


@pytest.mark.parametrize("optimizer", ["mini-batch", "batch-gd"])
def test_the_report_gives_the_cause_and_the_remedy_once(fitscope, stalling, optimizer):
    report = fitscope(*stalling, "--optimizer", optimizer, "--headless").stdout
    outcome = " ".join(report.partition("Outcome")[2].split())
    assert outcome.count("need scaling") == outcome.count("features.scale") == 1


def test_a_saved_model_warns_that_it_stalled(fitscope, stalling, tmp_path):
    fitscope(*stalling, "--save", tmp_path / "m.fitscope")
    assert "Stalled after" in fitscope("predict", tmp_path / "m.fitscope", stalling[1]).stderr


@pytest.mark.parametrize("kind", ["cv", "learning-curve"])
def test_a_study_says_that_its_fits_stalled(result_of, stalling, kind):
    sizes = ["--set", "study.sizes=2"] * (kind == "learning-curve")
    result = result_of("study", kind, *stalling, "--folds", "2", *sizes)
    assert result["rows"][-1]["status"] == "stalled"
    assert "did not converge (stalled)" in result["message"]
    assert any("features.scale" in warning for warning in result["warnings"])


def test_a_comparison_names_the_runs_that_stalled(result_of, stalling):
    result = result_of("study", "compare", *stalling, "--grid", "optimizer.name=auto,mini-batch")
    assert [row["status"] for row in result["rows"]] == ["converged", "stalled"]
    assert result["message"].endswith(f"Stalled: {result['rows'][1]['run']}.")
