import json
import subprocess
import sys

import pytest
from support.studies import column, last, studied

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.presets.studies import KINDS, parse_grid, plan
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry

EVERY_MODEL = [(name, task) for name, spec in registry().models.items() for task in spec.tasks]
SMALL = {"regression": "sine", "classification": "blobs"}


def grid_of(*flags, kind="search", **values):
    experiment = Experiment().with_values({"study.grid": parse_grid(flags), **values})
    return next(plan(experiment, kind).run()).grid


def test_planning_imports_no_numba():
    code = "import sys, fitscope.presets.studies; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(("model", "task"), EVERY_MODEL)
def test_every_kind_has_a_default_for_every_model_and_its_winner_can_be_adopted(model, task):
    quick = {"data.name": SMALL[task], "data.rows": 40, "model.name": model, "stop.max_steps": 4}
    quick |= {"study.folds": 2, "study.repeats": 2, "study.sizes": 3}
    for kind in KINDS:
        result = studied(kind, quick)
        assert result.complete
        assert len(result.rows) > 1
        assert result.rows[-1]["status"] not in ("refused", "diverged")
        json.dumps(result.as_json(), allow_nan=False)
        assert (result.winner is None) == (kind in ("cv", "learning-curve"))
        prepare(Experiment().with_values(quick).with_values(result.winner or {}))


def test_grids_are_read_as_set_reads_values():
    flags = [
        "model.name = svm, tree",
        "model.k=1,5",
        "model.p=1.5,inf",
        "model.intercept=true,false",
    ]
    assert list(parse_grid(flags).values()) == [
        ["svm", "tree"],
        [1, 5],
        [1.5, "inf"],
        [True, False],
    ]
    assert parse_grid(['data.features=["a","b"],["c"]']) == {"data.features": [["a", "b"], ["c"]]}
    expressions = parse_grid(["data.derive.r=a/b, max(a, min(b, 2)),log(a)"])["data.derive.r"]
    assert expressions == ["a/b", "max(a, min(b, 2))", "log(a)"]


def test_a_log_range_is_rounded_only_for_a_whole_number():
    assert grid_of("model.C=log:0.01:100:5", model={"name": "svm"})["model.C"] == [
        0.01,
        0.1,
        1,
        10,
        100,
    ]
    assert grid_of("model.name=knn", "model.k=log:1:8:7")["model.k"] == [1, 2, 3, 4, 6, 8]
    nested = grid_of("model.base.min_leaf=log:1:10:3", model={"name": "bagging"})
    assert nested["model.base.min_leaf"] == [1, 3, 10]


def test_a_grids_keys_need_no_quotes_in_toml():
    result = studied(
        "search", {"data.name": "line", "study.grid": {"features": {"degree": [1, 2]}}}
    )
    assert column(result, "features.degree").tolist() == [1, 2]


@pytest.mark.parametrize(
    ("kind", "flags", "values", "words"),
    [
        ("search", ["model.C"], {}, "SECTION.KEY=A,B,C"),
        ("search", ["model.C=,"], {}, "no values"),
        ("search", ["model.C=1", "model.C=2"], {}, "twice"),
        ("search", ["model.C=log:0:1:5"], {}, "above 0"),
        ("search", ["model.C=log:1:10"], {}, "log:LOW:HIGH:N"),
        ("search", ["model.C=log:1:10:99999999999"], {}, "limit is 10,000"),
        ("search", ["model.C=log:1:10:200", "model.gamma=log:1:10:200"], {}, "40,000 comb"),
        ("search", ["model.C=log:1:10:1000"], {"study.folds": "all"}, "240,000 fits"),
        ("search", ["model.C=1,-1"], {}, "model.C must be"),
        ("search", ["model.gama=1,2"], {}, "model.gamma"),
        ("search", ["model.k=1,2"], {}, "knn"),
        ("search", ["data.row=10,20"], {}, "data.rows"),
        ("search", ["view.tab=fit,model"], {}, "cannot vary view.tab"),
        ("search", ["C=1,2"], {}, "cannot vary C"),
        ("search", ["model=svm,tree"], {}, "cannot vary model"),
        ("search", ["data.name=line,moons"], {}, "one task"),
        ("validation-curve", ["model.C=1,2", "model.gamma=1,2"], {}, "one key"),
        ("compare", ["model.C=log:1:10:300"], {}, "limit is 200"),
        ("compare", [], {"study.runs": [{"model": {"name": "tre"}}]}, "tree"),
        ("path", ["model.C=1,2"], {}, "no coefficients"),
        ("cv", [], {"study.folds": 301}, "300 rows into 301 folds"),
        ("cv", [], {"study.folds": 1}, "study.folds"),
        ("cv", [], {"study.metric": "mse"}, "accuracy"),
        ("cv", [], {"study.fold": 3}, "study.folds"),
        (None, [], {}, "study.kind"),
    ],
)
def test_bad_input_is_refused_with_its_cause(kind, flags, values, words):
    with pytest.raises(InputError, match=words):
        studied(kind, {"model.name": "svm", "study.grid": parse_grid(flags)} | values)


def test_an_impossible_combination_is_one_refused_row():
    grid = {"regularizer.name": ["ridge", "lasso"], "optimizer.name": ["normal-equation", "auto"]}
    result = studied("search", {"data.name": "line", "study.grid": grid})
    assert [row["status"] for row in result.rows] == ["converged"] * 2 + ["refused", "converged"]
    assert "corner" in result.warnings[0]


def test_a_search_in_which_all_diverge_has_no_winner():
    grid = {"optimizer.learning_rate": [50, 100]}
    result = studied(
        "search", {"data.name": "line", "optimizer.name": "batch-gd", "study.grid": grid}
    )
    assert (result.complete, result.winner) == (True, None)
    assert "diverged" in result.message


def test_keys_with_no_effect_are_named():
    linear = {"model.name": "svm", "model.kernel": "linear", "study.grid": {"model.gamma": [1, 2]}}
    assert "model.gamma has no effect" in studied("search", linear).warnings[0]
    assert "study.grid does not apply" in studied("cv", linear).warnings[0]


@pytest.mark.parametrize(
    "preset", ["svm-grid", "optimizer-race", "classifiers-on-moons", "lasso-path"]
)
@pytest.mark.parametrize("kind", KINDS)
def test_any_kind_can_be_chosen_for_a_preset_of_another(preset, kind):
    study = plan(load_preset(preset), kind)
    assert next(plan(study.experiment).run()).grid == next(study.run()).grid


def test_a_data_key_draws_other_rows():
    result = studied(
        "validation-curve", {"data.name": "line", "study.grid": {"data.noise": [1, 3]}}
    )
    quiet, noisy = column(result, "validation.mse")
    assert noisy == pytest.approx(9 * quiet)


def test_a_compared_run_has_the_numbers_that_it_has_alone():
    preset = load_preset("early-stopping")
    runs = [{"label": "same"}, {"features": {"degree": 2}}]
    result = last(plan(preset.with_values({"study.runs": runs}), "compare").run())
    prepared = prepare(preset)
    run = prepared.start()
    run.advance()
    assert result.rows[0]["validation.mse"] == Result(prepared, run).scores["validation"]["mse"]
    assert [label for label, _ in result.histories] == ["same", "degree 2"]
    assert result.histories[0][1].train == run.history.train
