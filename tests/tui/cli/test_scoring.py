"""What a headless run gives when Ctrl-C or the time limit comes early."""

import json
import signal
from pathlib import Path

from support.endless import make_endless

from fitscope.solvers.evaluation import metrics
from fitscope.tui.cli import scoring

ENDLESS = ("--data", "moons", "--model", "adaboost")


def test_ctrl_c_within_the_first_step_gives_a_report(fitscope, monkeypatch):
    signals = [signal.SIGINT]
    steppers = make_endless(
        monkeypatch, "adaboost", lambda: signals and signal.raise_signal(signals.pop())
    )
    report = fitscope(*ENDLESS, "--headless", status=130).stdout
    assert "interrupted (0 " in report
    assert "sample" not in report
    assert not steppers[0].is_working


def test_the_time_limit_ends_the_first_step(result_of, monkeypatch):
    make_endless(monkeypatch, "adaboost")
    result = result_of(*ENDLESS, "--set", "stop.seconds=0.02")
    assert (result["status"], result["steps"]) == ("time-limit", 0)
    assert result["metrics"]["validation"]["accuracy"] == 0.5


def test_ctrl_c_while_scoring_falls_back_on_a_sample(fitscope, monkeypatch):
    signals, usual = [signal.SIGINT], metrics.score

    def score(*arguments):
        if signals:
            signal.raise_signal(signals.pop())
        return usual(*arguments)

    monkeypatch.setattr(metrics, "score", score)
    monkeypatch.setattr(scoring, "MAX_SAMPLE_ROWS", 600)
    flags = ("--data", "moons", "--set", "data.rows=5000", "--out", "out", "--json")
    output = fitscope(*flags, status=130)
    result = json.loads(output.stdout)
    assert (result["status"], result["data"]["train"]) == ("converged", 4000)
    assert sum(map(sum, result["metrics"]["train"]["confusion"])) <= 600
    assert "only a sample was scored" in result["warnings"][-1]
    assert "on a sample" in Path("out/roc.txt").read_text()
    assert Path("out/model.fitscope").exists()
    assert not Path("out/predictions.csv").exists()
    assert "predictions.csv was not written" in output.stderr
