import csv
import json
import runpy
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from fitscope.presets.files import user_folder
from fitscope.solvers import warmup
from fitscope.tui.cli import main
from fitscope.tui.cli.entry_point import TOPICS

DOCS = Path(__file__).parents[3] / "docs"
SEARCH = ("--data", "iris", "--model", "knn", "--grid", "model.k=1,5,15", "--jobs", 1)


@pytest.mark.parametrize("topic", TOPICS)
def test_a_list_shows_what_its_json_holds(fitscope, result_of, topic):
    names = [entry["name"] for entry in result_of("list", topic)]
    starts = [line.split(" ")[0] for line in fitscope("list", topic, "--ascii").stdout.splitlines()]
    assert names == [word for word in starts[1:-1] if word]
    assert names == [entry["name"] for entry in result_of("list")[topic]]


def test_a_broken_preset_of_the_users_hides_no_other(fitscope):
    user_folder().mkdir(parents=True)
    (user_folder() / "mine.toml").write_text("[")
    listed = " ".join(fitscope("list", "presets").stdout.split())
    assert "line-exact" in listed
    assert "not valid TOML" in listed


def test_lesson_alone_lists_the_lessons(fitscope):
    assert fitscope("lesson").stdout == fitscope("list", "lessons").stdout
    assert "Unknown lesson" in fitscope("lesson", "absent", status=2).stderr


def test_warmup_warms_up(fitscope, monkeypatch):
    monkeypatch.setattr(warmup, "warm_up", lambda progress: progress("svm", 0.5) or ["It broke."])
    result = fitscope("warmup")
    assert "Every other kernel is compiled" in result.stdout
    assert "It broke." in result.stderr


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        (["--model"], "fo", "forest"),
        (["study", "cv", "--data"], "pen", "penguins"),
        (["--preset"], "line-ex", "line-exact"),
        (["--preset"], "./", "./"),
        (["--set"], "optimizer.learn", "optimizer.learning_rate="),
        (["study"], "bi", "bias-variance"),
    ],
)
def test_completion_offers_names(before, typed, offered):
    items = ShellComplete(main, {}, "fitscope", "").get_completions(before, typed)
    assert offered in [item.value for item in items]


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


def test_the_reference_page_is_current():
    current = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()
    written = (DOCS / "reference.md").read_text(encoding="utf-8")
    assert written == current, "run: python docs/make_reference.py"


def test_the_manual_names_every_command_and_flag():
    manual = (DOCS / "batch.md").read_text(encoding="utf-8")
    commands = [main, *main.commands.values()]
    flags = {o for c in commands for p in c.params for o in p.opts if o.startswith("--")}
    words = flags | {f"fitscope {name}" for name in main.commands}
    assert {word for word in words if word not in manual} == set()
