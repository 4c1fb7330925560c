import re
import resource

import numpy as np
import pytest
from support.trees import sample

from fitscope.solvers import fit
from fitscope.solvers.ensembles import memory
from fitscope.solvers.trees.builder import TreeBuilder


def limit_memory(monkeypatch, size):
    monkeypatch.setattr(memory, "physical_memory", lambda: size)


def test_a_forest_of_100_000_on_a_million_rows_is_refused_after_its_first_trees(monkeypatch):
    limit_memory(monkeypatch, 64e9)
    monkeypatch.setenv("FITSCOPE_THREADS", "1")
    built, copy = [], TreeBuilder.tree
    monkeypatch.setattr(TreeBuilder, "tree", lambda builder: built.append(1) or copy(builder))
    X = np.random.default_rng(0).normal(size=(1_000_000, 3))
    model = {"name": "forest", "members": 100_000}
    message = r"100,000 trees would take about [\d,]{5,} GB of memory, and this machine has 64 GB"
    with pytest.raises(ValueError, match=message):
        fit(X[:, :2], X.sum(axis=1), task="regression", model=model)
    assert len(built) == 1


@pytest.mark.parametrize(
    "model",
    [
        {"name": "forest"},
        {"name": "gradient-boosting"},
        {"name": "adaboost", "max_depth": 4},
        {"name": "bagging", "base": "knn"},
        {"name": "bagging", "base": "svm"},
        {"name": "bagging", "base": {"name": "forest", "members": 3}},
    ],
    ids=str,
)
def test_the_advised_number_of_members_fits(monkeypatch, model):
    limit_memory(monkeypatch, 400_000)
    X, y = sample(3)
    with pytest.raises(ValueError, match="would take about") as refusal:
        fit(X, y, task="classification", model=model | {"members": 100_000})
    members = int(re.search(r"at most (\d+)", str(refusal.value))[1])
    fitted = fit(X, y, task="classification", model=model | {"members": members})
    assert fitted.steps == members
    assert 30_000 < sum(array.nbytes for array in fitted.predictor.arrays().values()) < 400_000


@pytest.mark.parametrize("stop", [{"max_steps": 3}, {"seconds": 1e-9}, {"patience": 1}])
def test_a_run_that_may_stop_early_is_not_refused_in_advance(monkeypatch, stop):
    limit_memory(monkeypatch, 1e7)
    X, y = sample(2)
    model = {"name": "forest", "members": 100_000}
    fitted = fit(X, y, task="classification", model=model, stop=stop, validation=(X, y))
    assert fitted.status in ("max-steps", "time-limit", "early-stopped")


def test_such_a_run_is_refused_before_the_memory_is_full(monkeypatch):
    limit_memory(monkeypatch, 400_000)
    model = {"name": "forest", "members": 100_000}
    with pytest.raises(ValueError, match="would take about"):
        fit(*sample(2), task="classification", model=model, stop={"seconds": 600})


def test_a_containers_limit_counts(monkeypatch, tmp_path):
    monkeypatch.setattr(
        memory, "CONTAINER_LIMITS", (tmp_path / "absent", limit := tmp_path / "max")
    )
    limit.write_text("max\n")
    assert memory.physical_memory.__wrapped__() > 1e8
    limit.write_text("1000000\n")
    assert memory.physical_memory.__wrapped__() == 1e6


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_limit_set_by_ulimit_counts(monkeypatch, kind):
    unlimited = resource.RLIM_INFINITY
    limits = {kind: (1_000_000, unlimited)}
    monkeypatch.setattr(resource, "getrlimit", lambda of: limits.get(of, (unlimited, unlimited)))
    assert memory.physical_memory.__wrapped__() == 1e6
