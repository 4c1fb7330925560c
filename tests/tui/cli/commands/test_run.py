import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fitscope.presets.catalogue import all_keys
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.command import command_for, format_setting
from fitscope.solvers.core.registry import registry

TEXTBOOK = ("--data", "line", "--set", "data.validation=0")


def test_json_holds_the_textbooks_line_and_nothing_else(fitscope):
    output = fitscope(*TEXTBOOK, "--json")
    result = json.loads(output.stdout)
    assert output.stderr == ""
    assert (result["format"], result["status"]) == (1, "converged")
    assert result["parameters"]["intercept"] == pytest.approx(4.21509616, abs=1e-8)
    assert result["parameters"]["coefficients"] == pytest.approx([2.77011339], abs=1e-8)
    assert result["parameters"]["terms"] == ["x"]
    assert result["metrics"]["train"]["mse"] == pytest.approx(result["objective"])
    assert result["baseline"]["train"]["r2"] == pytest.approx(0, abs=1e-12)
    assert [result["data"][key] for key in ("rows", "train", "validation")] == [100, 100, 0]


def test_softmax_has_weights_for_each_class(result_of):
    result = result_of("--data", "iris")
    parameters = result["parameters"]
    assert parameters["classes"] == ["setosa", "versicolor", "virginica"]
    assert [len(row) for row in parameters["coefficients"]] == [4, 4, 4]
    assert result["per_class"]["validation"]["setosa"]["rows"] == 10


def test_flags_override_the_preset(result_of):
    flags = ("--seed", 3, "--set", "optimizer.learning_rate=0.1", "--regularizer", "Ridge")
    experiment = result_of("--preset", "line-diverges", *flags)["experiment"]
    assert (experiment["seed"], experiment["optimizer"]["learning_rate"]) == (3, 0.1)
    assert (experiment["regularizer"]["name"], experiment["features"]["scale"]) == ("ridge", "none")


def test_a_diverged_run_reports_no_fit_and_a_remedy_that_works(fitscope, result_of):
    result = result_of("--preset", "line-diverges", status=3)
    assert result["objective"] is result["parameters"]["coefficients"] is None
    assert set(result["metrics"]["train"].values()) == {None}
    report = fitscope("--preset", "line-diverges", "--set", "view.tab=fit", status=3).stdout
    assert "0.484" in report
    assert "intercept" not in report
    remedy = next(line for line in report.splitlines() if line.startswith("Try"))
    assert result_of("--preset", "line-diverges", *shlex.split(remedy)[1:])["status"] != "diverged"


def test_a_table_can_come_from_standard_input(result_of, pets):
    piped = result_of("--data", "-", stdin=Path(pets).read_text())
    assert piped["metrics"] == result_of("--data", pets)["metrics"]
    assert list(piped["data"]["ignored"]) == ["id"]


def test_a_copied_command_reproduces_the_state(result_of):
    chosen = {
        "data.name": "moons",
        "data.edits": [{"add": {"x1": 0.5, "x2": -1e-7}, "target": "1"}, {"remove": 3}],
        "model": {"name": "bagging", "members": 3, "base": {"name": "knn", "k": 3}},
        "view.log_loss": True,
        "seed": 5,
    }
    experiment = Experiment().with_values(chosen)
    resolved = Experiment(result_of(*shlex.split(command_for(experiment))[1:])["experiment"])
    assert experiment.flat().items() <= resolved.flat().items()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--model", "forrest"), "Did you mean 'forest'"),
        (("--preset", "line-exakt"), "Did you mean 'line-exact'"),
        (("--data", "moon"), "Did you mean 'moons'"),
        (("--data", "absent.csv"), "absent.csv"),
        (("--set", "modle.C=1"), "Did you mean 'model'"),
        (("--set", "features.degree=two"), "whole number"),
        (("--seed", "-1"), "seed must be"),
        (("--expect", "validation.acuracy>0.9"), "Did you mean 'validation.accuracy'"),
        (("--expect", "validation.accuracy"), "in quotes"),
        (("--expect", "steps<many"), "must be a number"),
        (("--grid", "model.k=1,3"), "fitscope study"),
        (("--data", "\x1b[2Jgone.csv"), "gone.csv"),
    ],
)
def test_bad_input_gets_one_line_on_standard_error(fitscope, arguments, words):
    output = fitscope(*arguments, "--json", status=2)
    assert output.stdout == ""
    assert words in output.stderr
    assert output.stderr.removesuffix("\n").isprintable()


@pytest.mark.parametrize("arguments", [(), ("--model", "svm"), ("--preset", "line-exact", "--tui")])
def test_without_a_terminal_it_says_what_to_do(fitscope, arguments):
    assert "--headless" in fitscope(*arguments, status=2).stderr


@pytest.mark.parametrize("arguments", [("--tui", "--json"), ("--data", "iris", "list")])
def test_flags_that_would_be_ignored_are_refused(fitscope, arguments):
    assert "Error" in fitscope(*arguments, status=2).stderr


@pytest.mark.parametrize(
    ("check", "status"),
    [
        ("train.r2>=0.7", 0),
        ("train.r2 > 0.8", 1),
        ("status==converged", 0),
        ("parameters.coefficients.0<2.78", 0),
        ("validation.r2>-1e9", 1),
        ("train.accuracy!=0", 1),
    ],
)
def test_expect_sets_the_exit_status(result_of, check, status):
    (outcome,) = result_of(*TEXTBOOK, "--expect", check, status=status)["expectations"]
    assert outcome["holds"] == (status == 0)


def test_a_batch_goes_on_after_a_failure_and_exits_with_the_highest_status(fitscope, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/a.toml").write_text("[model\n")
    (tmp_path / "work/b.toml").write_text('[data]\nname = "line"\n')
    batch = ("--preset", "work", "--preset", "line-diverges", "--expect", "train.r2>0.5")
    output = fitscope(*batch, "--json", status=3)
    lines = [json.loads(line) for line in output.stdout.splitlines()]
    assert [line["status"] for line in lines] == ["error", "converged", "diverged"]
    assert "work/a.toml: Error:" in output.stderr
    table = [line.split() for line in fitscope(*batch, status=3).stdout.splitlines()[1:]]
    assert [(cells[0], cells[-1]) for cells in table] == [
        *(("a", "FAIL"), ("b", "pass"), ("line-diverges", "FAIL"))
    ]


@pytest.mark.parametrize(
    ("error", "words"), [(MemoryError(), "Out of memory"), (KeyError("oops"), "KeyError: 'oops'")]
)
def test_a_solver_that_crashes_stops_only_its_own_run(fitscope, monkeypatch, error, words):
    def start(*_):
        raise error

    monkeypatch.setitem(registry().models, "knn", replace(registry().models["knn"], start=start))
    monkeypatch.setattr(registry(), "errors", ["The plugin 'x' did not load."])
    Path("crash.toml").write_text('[model]\nname = "knn"\n')
    output = fitscope("--preset", "crash.toml", "--preset", "line-exact", "--json", status=2)
    assert words in output.stderr
    assert output.stderr.count("did not load") == 1
    assert json.loads(output.stdout.splitlines()[1])["status"] == "converged"


ODD = [0, -1, 2, 0.5, 1e308, True, "", "auto", "x", [], [2], ["x"], [[]], {}, {"x": 1}, [{}]]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_preset_runs_or_is_refused_clearly(tmp_path, monkeypatch, data):
    from click.testing import CliRunner

    from fitscope.tui.cli import main

    monkeypatch.setenv("FITSCOPE_DEBUG", "1")
    names = st.sampled_from([*all_keys(), "title", "format", "data", "data.file", "data.name"])
    keys = data.draw(st.dictionaries(names, st.sampled_from(ODD), max_size=2))
    lines = [format_setting(key, [value]).replace("[", "", 1)[:-1] for key, value in keys.items()]
    (tmp_path / "odd.toml").write_text("\n".join(lines))
    arguments = ["--preset", str(tmp_path / "odd.toml"), "--json"]
    output = CliRunner().invoke(main, arguments, catch_exceptions=False)
    if output.exit_code == 2:
        assert output.stderr.count("\n") == 1
    else:
        assert json.loads(output.stdout)["format"] == 1
