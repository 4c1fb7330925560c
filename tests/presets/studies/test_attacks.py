"""Attack studies from an experiment: their grids, runs and keys, and how they are run."""

import json
import pickle
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import pytest
from support.attacks import mixed_table
from support.studies import last, studied

from fitscope.presets.experiment import Experiment
from fitscope.presets.studies import plan
from fitscope.solvers.attacks.config import CONFIGS
from fitscope.solvers.common.errors import InputError

MOONS = {"data.name": "moons", "data.rows": 100}
COLUMNS = {
    "evasion": {"attack.epsilon", "accuracy", "method", "exact"},
    "poisoning": {"attack.fraction", "validation.accuracy"},
    "backdoor": {"attack.fraction", "accuracy", "success"},
    "membership": {"attack.method", "auc", "tpr_at_1pct_fpr"},
    "extraction": {"attack.queries", "agreement"},
}


class Pickling(Executor):
    """Sends each task and its result through pickle, as a pool of processes does."""

    def submit(self, function, *arguments):
        function, arguments = pickle.loads(pickle.dumps((function, arguments)))
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(function(*arguments))))
        return future


@pytest.mark.parametrize("model", ["logistic", "svm", "naive-bayes", "tree"])
@pytest.mark.parametrize("kind", CONFIGS)
def test_each_attack_needs_no_options_and_ignores_how_it_is_run(tmp_path, kind, model):
    values = {**mixed_table(tmp_path, 80), "model.name": model}
    alone = studied(kind, values).as_json()
    assert json.loads(json.dumps(alone, allow_nan=False))["status"] == "complete"
    assert alone["rows"] and all(None not in map(row.get, COLUMNS[kind]) for row in alone["rows"])
    with ThreadPoolExecutor(2) as threads:
        executor = threads if model in ("logistic", "tree") else Pickling()
        assert studied(kind, values, executor).as_json() == alone


def test_each_run_is_attacked_at_each_point_of_the_grid():
    runs = [{"label": "line"}, {"label": "tree", "model": {"name": "tree"}}]
    grid = {"attack.epsilon": [0.3, 0.1], "attack.norm": [2, "inf"]}
    result = studied("evasion", {**MOONS, "study.runs": runs, "study.grid": grid})
    assert [curve.label for curve in result.curves][:2] == ["line, norm 2", "tree, norm 2"]
    assert len(result.rows) == 8 and result.complete
    for row in result.rows:
        keys = {key: row[key] for key in grid}
        model = "tree" if row["run"] == "tree" else "logistic"
        alone = studied("evasion", {**MOONS, **keys, "model.name": model})
        assert alone.rows[0]["accuracy"] == row["accuracy"]
    assert result.curves[0].detail.victim.model is result.curves[2].detail.victim.model


def test_a_model_that_cannot_be_attacked_leaves_the_others():
    grid = {"model.name": ["tree", "svm"], "attack.epsilon": [0.1]}
    result = studied("evasion", {**MOONS, "attack.method": "pgd", "study.grid": grid})
    assert [row["status"] for row in result.rows] == ["refused", "converged"]
    assert result.rows[0]["accuracy"] is None and "gives none" in result.warnings[0]
    assert "(svm)" in result.message


@pytest.mark.parametrize("kind", ["poisoning", "membership", "extraction"])
def test_a_model_that_diverges_is_not_attacked(kind):
    values = {"data.name": "line", "optimizer.name": "batch-gd", "optimizer.learning_rate": 50}
    result = studied(kind, values)
    assert {row["status"] for row in result.rows} == {"diverged"} and "diverged" in result.message


@pytest.mark.parametrize("kind", CONFIGS)
def test_with_no_held_out_rows_a_fifth_are_set_aside(kind):
    result = studied(kind, {**MOONS, "data.validation": 0})
    assert len(result.curves[0].detail.victim.held_out) == 20
    assert any("four fifths" in warning for warning in result.warnings)


def test_keys_of_another_attack_are_reported():
    result = studied("backdoor", {**MOONS, "attack.epsilon": 0.1, "attack.trim": 0.1})
    assert result.warnings[:2] == (
        "attack.epsilon has no effect on this backdoor study.",
        "attack.trim has no effect on this backdoor study.",
    )


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        ("evasion", {"attack.epsilom": 1}, "Did you mean 'attack.epsilon'"),
        ("evasion", {"attack.epsilon": -1}, "attack.epsilon must be a number from 0"),
        ("evasion", {"attack.method": "shadow"}, "Choose from: auto, fgsm, pgd"),
        ("evasion", {"study.grid": {"attack.epsilon": [0.1, "far"]}}, "must be a number"),
        ("evasion", {"study.grid": {"attack.epsilon": ["auto"]}}, "List values"),
        ("evasion", {"study.grid": {"attack.nrom": [1, 2]}}, "Did you mean 'attack.norm'"),
        ("evasion", {"study.runs": [{"attack": {"epsilon": 1}}]}, "Move it to study.grid"),
        ("evasion", {"study.grid": {"seed": list(range(201))}}, "too many to attack"),
        ("poisoning", {"attack.fraction": 10}, "up to 1"),
        ("search", {"study.grid": {"attack.epsilon": [1, 2]}}, "cannot vary attack.epsilon"),
    ],
)
def test_bad_keys_are_refused_before_any_fit(kind, values, message):
    with pytest.raises(InputError, match=message):
        plan(Experiment().with_values(MOONS | values), kind)


def test_a_log_range_of_queries_is_whole():
    result = studied("extraction", {**MOONS, "study.grid": {"attack.queries": "log:1:10:4"}})
    assert result.grid == {"attack.queries": [1, 2, 5, 10]}


@pytest.mark.parametrize("kind", ["poisoning", "cv"])
def test_another_kind_drops_an_attacks_method_and_grid(kind):
    keys = {"study.kind": "evasion", "attack.method": "pgd", "study.grid": {"attack.epsilon": [1]}}
    result = last(plan(Experiment().with_values(MOONS | keys), kind).run())
    assert result.kind == kind and result.complete and "attack.epsilon" not in result.grid


def test_other_data_drops_the_target_and_the_trigger():
    keys = {"data.name": "digits", "attack.target": "7", "attack.trigger": "top-left"}
    changed = Experiment().with_values(keys).with_values({"data.name": "iris"})
    assert changed.flat() == {"data.name": "iris"}


@pytest.mark.parametrize("kind", CONFIGS)
def test_no_value_is_shown_until_the_values_are_chosen(kind):
    first, *_, final = plan(Experiment().with_values(MOONS), kind).run()
    assert first.shown is None and final.shown in final.grid[final.key]


def test_a_long_search_reports_progress_and_can_be_closed():
    values = {**MOONS, "model.name": "knn", "attack.steps": 100_000, "attack.epsilon": 0.1}
    results = plan(Experiment().with_values(values), "evasion").run()
    first, second, third = next(results), next(results), next(results)
    results.close()
    assert not (first.complete or second.complete or third.complete)
