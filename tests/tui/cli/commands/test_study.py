import csv
import json
from pathlib import Path

import pytest

from fitscope.presets.studies import KINDS
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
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


def test_an_unknown_study_is_refused_with_the_nearest(fitscope):
    assert "learning-curve" in fitscope("study", "learning-curves", status=2).stderr
