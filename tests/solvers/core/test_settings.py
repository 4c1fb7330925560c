import pytest

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.resolution import resolve


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"model": "forrest"}, "Did you mean 'forest'"),
        ({"optimizer": "adamm"}, "Did you mean 'adam'"),
        ({"model": "logistic"}, "is for classification"),
        ({"model": "tree", "regularizer": "ridge"}, "takes no ridge penalty"),
        ({"model": "tree", "optimizer": "sgd"}, "auto or greedy"),
        ({"optimizer": "smo"}, "another model's own method"),
        ({"regularizer": {"alpha": 1}}, "one that has it: ridge, lasso"),
        ({"stop": 5}, "must be a name or a table"),
    ],
)
def test_a_refusal_names_the_cause(sections, words):
    with pytest.raises(InputError, match=words):
        resolve(sections, "regression")


def test_scaling_defaults_to_standard_only_where_asked_and_needed():
    def scale(model, **options):
        return resolve({"model": model}, "regression", **options).features["scale"]

    assert scale("svm") == "none"
    assert scale("svm", scale=True) == "standard"
    assert scale("tree", scale=True) == "none"
    assert scale({"name": "bagging", "base": "knn"}, scale=True) == "standard"


def test_only_keys_with_an_effect_apply():
    def keys(kernel):
        return resolve({"model": {"name": "svm", "kernel": kernel}}, "regression").tables()["model"]

    assert "gamma" in keys("rbf")
    assert "gamma" not in keys("linear")


@pytest.mark.parametrize("spec", registry().models.values(), ids=lambda spec: spec.name)
def test_resolved_tables_resolve_to_the_same_settings(spec):
    for task in spec.tasks:
        n_classes = 2 if task == "classification" else 0
        settings = resolve({"model": spec.name}, task, n_classes, scale=True)
        assert resolve(settings.tables(), task, n_classes) == settings


def test_endless_nesting_is_refused():
    model = "tree"
    for _ in range(5):
        model = {"name": "bagging", "base": model}
    with pytest.raises(InputError, match="nest at most"):
        resolve({"model": model}, "regression")
