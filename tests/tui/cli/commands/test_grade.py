import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from fitscope.tui.cli.commands.study import run_study
from fitscope.tui.cli.options import Flags

KNN = '[model]\nname = "knn"\n'
ENDLESS = '[model]\nname = "mlp"\n[stop]\nmax_steps = 1000000000\ntolerance = 0\n'
SECTION = """
[assignment]
task = "Fit it."
free = ["model", "optimizer", "stop", "features"]
"""
SPIRALS = f'[data]\nname = "spirals"\n{SECTION}expect = ["validation.accuracy>=0.9"]\n'
only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's limits.")


@pytest.fixture
def grade(fitscope):
    """Grades submissions, given as texts by name, and returns their JSON by name."""

    def run(assignment, status=1, **submissions):
        Path("teacher.toml").write_text(assignment)
        for name, text in submissions.items():
            Path(name).write_text(text)
        printed = fitscope("grade", "teacher.toml", *submissions, "--json", status=status).stdout
        lines = [json.loads(line) for line in printed.splitlines()]
        assert [line["submission"] for line in lines] == list(submissions)
        return dict(zip(submissions, lines, strict=True))

    return run


def test_a_submission_is_rerun_on_the_teacher_s_seed(grade, result_of):
    handout = f"seed = 7\n{KNN}{SPIRALS}"
    found = grade(f"seed = 4321\n{SPIRALS}", 0, ada=handout)["ada"]
    assert found["passed"] is True
    assert found["checks"] == result_of("--preset", "./ada", "--seed", 4321)["expectations"]
    assert "seed was not used" in found["message"]
    assert "4321" not in found["message"]


def test_each_bad_submission_fails_alone(grade):
    found = grade(
        f"{SPIRALS}seconds = 2",
        endless=ENDLESS,
        cheat=f"{KNN}[data]\nedits = [{{remove = 0}}]\n[assignment]\nfree = ['data.edits']",
        deep="[model" + ".a" * 2000 + "]\nk = 1",
        empty="",
        honest=KNN,
    )
    assert [line["passed"] for line in found.values()] == [False] * 4 + [True]
    assert "time limit of 2 s" in found["endless"]["message"]
    assert "changes data.edits," in found["cheat"]["message"]
    assert "nested too deeply" in found["deep"]["message"]
    assert found["empty"]["message"].startswith("Expected validation.accuracy>=0.9, but")


def test_a_run_that_diverged_fails_though_its_checks_hold(grade):
    assignment = f'[data]\nname = "line"\n{SECTION}expect = ["model.name==linear"]'
    found = grade(assignment, a='[optimizer]\nname = "batch-gd"\nlearning_rate = 100')["a"]
    assert (found["checks"][0]["holds"], found["message"]) == (True, "The run diverged.")


@only_on_linux
def test_memory_is_limited(grade):
    assignment = SPIRALS.replace('"spirals"', '"spirals"\nrows = 30000') + "memory = 600"
    found = grade(assignment, wide='[model]\nname = "mlp"\nhidden = [3000, 3000]')["wide"]
    assert "600 MB of memory" in found["message"]


def test_only_the_teacher_s_tables_are_read(grade, pets):
    Path("secret.csv").write_text(Path(pets).read_text())
    os.mkfifo("pipe.csv")  # opening it would never return
    data = f'[data]\nfile = "{pets}"\ntest_file = "secret.csv"\n'
    found = grade(
        f'{data}{SECTION}expect = ["test.accuracy>0.9"]',
        honest=f'[data]\nfile = "/home/ada/{pets}"\ntarget = "kind"\ntest = 0.2',
        other=f'[data]\nfile = "{Path("pipe.csv").absolute()}"',
    )
    assert found["honest"]["passed"]
    assert "changes data.file," in found["other"]["message"]
    assert "secret" not in str(found)


def test_a_study_runs_for_its_check(grade, result_of):
    checks = 'expect = ["study.validation.accuracy>=0.8"]'
    found = grade(f'[study]\nkind = "cv"\n{SECTION}{checks}', 0, a=KNN)["a"]
    mean = result_of("study", "cv", "--model", "knn")["summary"]["validation.accuracy"]
    assert found["checks"][0]["value"] == mean


def test_names_stay_text_in_the_table_and_the_csv(fitscope):
    name = "=1+\x1b[31m.toml"
    Path(name).write_text(KNN)
    Path("bob").mkdir()
    table = fitscope("grade", "assignment-spirals", name, "bob", status=1).stdout.splitlines()
    assert [line.split() for line in table[1:4]] == [
        ["submission", "result", "validation.accuracy>=0.95"],
        ["=1+\\x1b[31m.toml", "pass", "1"],
        ["bob", "FAIL"],
    ]
    assert table[-1].startswith("1 of 2 passed.")
    printed = fitscope("grade", "assignment-spirals", name, "bob", "--csv", status=1).stdout
    assert list(csv.reader(io.StringIO(printed))) == [
        ["submission", "passed", "validation.accuracy>=0.95", "message"],
        ["'=1+\\x1b[31m.toml", "true", "1", "Every check holds."],
        ["bob", "false", "", "The folder holds no .toml file."],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KNN, "has no [assignment] section"),
        (SPIRALS.replace('"model"', '"modle"'), "Did you mean 'model'"),
        (SPIRALS.replace("validation.", "test."), "this copy does not have"),
    ],
)
def test_a_broken_assignment_is_one_message(fitscope, text, message):
    Path("teacher.toml").write_text(text)
    result = fitscope("grade", "teacher.toml", "a.toml", "b.toml", status=2)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert message in result.stderr


@only_on_linux
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_or_folder_outlives_the_grader(tmp_path, ending):
    (tmp_path / "a.toml").write_text(ENDLESS)
    (scratch := tmp_path / "scratch").mkdir()
    code = "import signal; signal.signal(2, signal.default_int_handler)\n"
    code += "from fitscope.tui.cli import main; main()"
    command = [sys.executable, "-Pc", code, "grade", "assignment-spirals", "a.toml", "a.toml"]
    # With FITSCOPE_DEBUG each process holds standard error, which closes once all have ended.
    env = os.environ | {"TMPDIR": str(scratch), "FITSCOPE_DEBUG": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--jobs", "1"], cwd=tmp_path, env=env, **pipes) as grader:
        while not has_started_work(grader, scratch):
            assert grader.poll() is None
            time.sleep(0.05)
        grader.send_signal(ending)
        grader.communicate()
    assert grader.returncode == (130 if ending == signal.SIGINT else -ending)
    assert list(scratch.iterdir()) == []


def has_started_work(grader, scratch):
    """A submission's process moves to its folder once it has read its job."""
    with suppress(OSError):  # a thread or a process may end meanwhile
        lists = Path(f"/proc/{grader.pid}/task").glob("*/children")
        children = [child for path in lists for child in path.read_text().split()]
        return any(Path(f"/proc/{child}/cwd").readlink().parent == scratch for child in children)
    return False


def test_a_headless_run_evaluates_the_assignment_s_checks(fitscope, result_of):
    Path("a.toml").write_text(SPIRALS.replace('9"]', '9", "test.f1>0.9"]'))
    report = fitscope("--preset", "a.toml", status=1).stdout
    assert "FAIL       validation.accuracy>=0.9: it is 0." in report
    assert "test.f1>0.9: checked when graded" in report
    result = result_of("--preset", "a.toml", "--model", "knn", "--expect", "model.k==5")
    assert [check["holds"] for check in result["expectations"]] == [True, True]
    assert result["checked_when_graded"] == ["test.f1>0.9"]


def test_flags_that_change_a_fixed_key_get_a_warning(fitscope):
    solved = ("--preset", "assignment-spirals", "--model", "knn", "--json")
    assert fitscope(*solved, "--seed", 1).stderr == ""
    assert "fixes data.noise," in fitscope(*solved, "--set", "data.noise=0").stderr


def test_the_preset_of_out_is_a_submission(fitscope, no_matplotlib):
    fitscope("--preset", "assignment-spirals", "--model", "knn", "--out", "ada")
    assert "[assignment]" in Path("ada/preset.toml").read_text()
    assert "1 of 1 passed" in fitscope("grade", "assignment-spirals", "ada").stdout
    assert fitscope("predict", "ada/model.fitscope", "-", stdin="x1,x2\n0,0\n").stdout


def test_expect_checks_a_preset_s_study(fitscope, result_of):
    check = ("--expect", "study.validation.mse<0.1")
    result = result_of("--preset", "cross-validation", *check, status=1)
    assert result["expectations"][0]["value"] == result["study"]["summary"]["validation.mse"]
    assert "Set study.kind" in fitscope("--preset", "first-fit", *check, status=2).stderr


def test_the_study_command_checks_its_study(capsys):
    flags = Flags(presets=("cross-validation",), json=True, expect=("study.validation.mse<0.1",))
    assert run_study("cv", flags) == 1
    study = json.loads(capsys.readouterr().out)
    assert study["expectations"][0]["value"] == study["summary"]["validation.mse"]
