import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fitscope.presets.export.model_file import load_model
from fitscope.presets.studies import KINDS
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.core.registry import registry
from fitscope.solvers.studies import folds

SMALL = ("--data", "sine", "--set", "data.rows=40", "--model", "tree")
SEARCH = ("--data", "iris", "--model", "knn", "--grid", "model.k=1,5,15", "--jobs", 1)
QUICK = {"bias-variance": ("--set", "study.repeats=3")}


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ATTACKS])
def test_each_kind_prints_a_plot_a_table_and_its_message(kind, fitscope, result_of):
    command = ("study", kind, *SMALL, *QUICK.get(kind, ()))
    lines, result = fitscope(*command).stdout.splitlines(), result_of(*command)
    assert (result["kind"], result["status"]) == (kind, "complete")
    assert max(map(len, lines)) <= 80
    assert any("train " in line or "bias²  variance" in line for line in lines[3:])
    assert result["message"][:20] in " ".join(lines)
    assert all(not isinstance(v, list | dict) for row in result["rows"] for v in row.values())


@pytest.mark.parametrize("kind", ATTACKS)
def test_an_attack_prints_its_curve_its_picture_and_its_table(kind, fitscope, result_of):
    command = ("study", kind, "--data", "moons", "--set", "data.rows=80")
    lines, result = fitscope(*command).stdout.splitlines(), result_of(*command)
    assert max(map(len, lines)) <= 80
    assert sum(line.startswith("── ") for line in lines) == 2
    table = lines[next(i for i, line in enumerate(lines) if line.startswith("  attack.")) + 1 :]
    assert table.index("") == len(result["rows"])
    assert result["message"][:20] in " ".join(lines)


def test_an_attack_at_one_strength_leads_with_its_picture(fitscope, tmp_path):
    command = ("study", "poisoning", "--data", "moons", "--set", "attack.fraction=0.1")
    assert fitscope(*command, "--out", tmp_path).stdout.startswith("── Labels changed")
    assert "24 poisoned rows" in (tmp_path / "study-attack.txt").read_text()
    assert (tmp_path / "study-attack.png").read_bytes() != (tmp_path / "study.png").read_bytes()
    (row,) = csv.DictReader((tmp_path / "study.csv").read_text().splitlines())
    assert f"10% poisoned: {float(row['validation.accuracy']):.3f}" in (
        (tmp_path / "study.txt").read_text()
    )


def test_the_number_of_jobs_changes_nothing(result_of):
    one, three = (result_of("study", "search", *SMALL, "--jobs", jobs) for jobs in (1, 3))
    assert one == three


def test_leave_one_out(result_of):
    assert len(result_of("study", "cv", *SMALL, "--folds", "all")["rows"]) == 40


def test_a_huge_grid_is_refused(fitscope):
    grid = ("--grid", "model.pruning=log:0.001:1:1000", "--grid", "model.min_leaf=log:1:99:99")
    assert "limit is 10,000" in fitscope("study", "search", *SMALL, *grid, status=2).stderr


def test_a_warning_is_printed(fitscope):
    assert "tree takes no penalty" in fitscope("study", "path", *SMALL).stdout


def test_an_interrupted_study_prints_its_finished_cells(fitscope, monkeypatch):
    usual = folds.fit_fold

    def interrupted(*arguments):
        if arguments[-1] == 3:
            raise KeyboardInterrupt
        return usual(*arguments)

    monkeypatch.setattr(folds, "fit_fold", interrupted)
    printed = fitscope("study", "cv", *SMALL, "--jobs", 1, "--out", "out", status=130).stdout
    assert "3 of 5 fits finished" in printed
    assert [row["fold"] for row in json.loads(Path("out/study.json").read_text())["rows"]] == [
        1,
        2,
        3,
    ]


def test_cross_validation_has_a_row_a_fold(result_of):
    rows = result_of("study", "cv", "--data", "line", "--folds", 4, "--jobs", 1)["rows"]
    assert len([row["validation.mse"] for row in rows]) == 4


def test_a_study_is_printed_written_and_can_be_run_again(fitscope, result_of):
    assert "model.k" in fitscope("study", "search", *SEARCH, "--out", "out").stdout
    written = json.loads(Path("out/study.json").read_text())["rows"]
    table = list(csv.DictReader(Path("out/study.csv").read_text().splitlines()))
    assert [row["model.k"] for row in table] == ["1", "5", "15"]
    again = result_of("--preset", "out/preset.toml", "--jobs", 1)
    assert again["status"] == "converged"
    scores = [
        [row["validation.accuracy"] for row in rows] for rows in (again["study"]["rows"], written)
    ]
    assert scores[0] == scores[1]


def prices(n_rows=80):
    """A table whose target is exponential in the size, and in which the door's number is noise."""
    random = np.random.default_rng(0)
    size, door = random.uniform(1, 4, (2, n_rows))
    table = np.c_[size, door, np.exp(size + random.normal(0, 0.1, n_rows))]
    np.savetxt(f"{n_rows}.csv", table, "%.4f", ",", header="size,door,price", comments="")
    return f"{n_rows}.csv"


@pytest.mark.parametrize(
    "settings",
    [
        ("--grid", "data.target_transform=none,log", "--grid", "data.exclude=size,door"),
        ("--grid", "data.derive.bend=door*size,size*size*size", "--set", "data.validation=0"),
        ("--grid", "seed=1,2", "--optimizer", "adam", "--set", "stop.patience=2"),
    ],
    ids=["log and exclude", "derive", "early stopping"],
)
def test_the_saved_winner_is_the_model_whose_test_score_is_reported(settings, result_of):
    data = ("--data", prices(), "--set", f"data.test_file={prices(30)}")
    search = result_of("study", "search", *data, *settings, "--folds", 2, "--save", "best")
    scores = result_of("score", "best", "30.csv")["metrics"]
    assert scores["mse"] == pytest.approx(search["summary"]["test.mse"], 1e-12)


def test_log_rmse_can_be_expected(fitscope):
    log = ("--data", prices(), "--set", "data.target_transform=log")
    assert "log RMSE" in fitscope(*log, "--expect", "validation.log_rmse<0.2").stdout
    fitscope(*log, "--json", "--expect", "validation.log_rmse<0.01", status=1)


def test_the_winner_can_be_saved_into_the_folder_of_out(fitscope, no_matplotlib):
    fitscope("study", "search", *SEARCH, "--out", "out", "--save", "out/model.fitscope")
    winner = json.loads(Path("out/study.json").read_text())["winner"]
    assert load_model("out/model.fitscope").settings.model["k"] == winner["model.k"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("cv", "--save", "new"), "this cv study has no model to save"),
        (("search", "--save", "80.csv"), "already exists"),
        (("search", "--save", "80.csv", "--force"), "is the table being read"),
        (("search", "--save", "30.csv", "--force", "--set", "data.test_file=30.csv"), "being read"),
        (("search", "--save", "no/model"), "its folder does not exist"),
        (("search", "--save", "out/study.csv", "--out", "out"), "--out writes"),
        (("search", "--save", "new", "--grid", "model.name=tree,knn"), "knn model cannot be saved"),
    ],
)
def test_a_bad_save_is_refused_before_any_fit(arguments, words, fitscope, monkeypatch):
    models = registry().models
    monkeypatch.setitem(models, "knn", replace(models["knn"], restore=None))
    monkeypatch.setattr(folds, "fit_fold", print)
    prices(30)
    assert words in fitscope("study", *arguments, "--data", prices(), status=2).stderr


def test_an_interrupted_search_saves_nothing_and_says_so(fitscope, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(folds, "fit_fold", interrupted)
    done = fitscope("study", "search", *SEARCH, "--save", "best", status=130)
    assert "no model was saved" in done.stderr
    assert not Path("best").exists()


def test_a_search_that_diverges_saves_nothing_and_fails(fitscope):
    settings = ("--optimizer", "batch-gd", "--grid", "optimizer.learning_rate=1e5,1e6")
    done = fitscope("study", "search", "--data", "line", *settings, "--save", "best", status=3)
    assert "no model was saved" in done.stderr
    assert not Path("best").exists()


def test_a_preset_s_run_saves_its_own_model_and_says_how_to_save_the_winner(result_of):
    result = result_of("--preset", "find-alpha", "--set", "study.folds=2", "--save", "own")
    assert "fitscope study search" in result["study"]["warnings"][-1]
    assert load_model("own").settings.regularizer == result["experiment"]["regularizer"]


def test_average_precision_moves_no_released_column(fitscope, no_matplotlib):
    fitscope("study", "cv", "--data", "moons", "--folds", 2, "--out", "out")
    headings = Path("out/study.csv").read_text().partition("\n")[0]
    assert headings.endswith("log_loss,status,train.average_precision,validation.average_precision")


def test_importance_is_printed_and_written(fitscope, no_matplotlib):
    printed = fitscope("study", "importance", "--data", prices(), "--out", "out").stdout
    assert printed.startswith("── Permutation importance on 16 validation rows")
    table = list(csv.DictReader(Path("out/study.csv").read_text().splitlines()))
    assert [row["column"] for row in table] == ["size", "door"]
    assert list(table[0]) == ["column", "importance", "spread", "score", "status"]


def test_an_unknown_study_is_refused_with_the_nearest(fitscope):
    assert "learning-curve" in fitscope("study", "learning-curves", status=2).stderr
