"""The same tree in scikit-learn."""

from ..common.parameters import Section
from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .columns import bins_for


def equivalent(problem: Problem, settings: Settings) -> SklearnEquivalent:
    return tree_equivalent(problem, settings.model, settings.seed)


def tree_equivalent(problem: Problem, keys: Section, seed: int) -> SklearnEquivalent:
    name = f"DecisionTree{'Classifier' if problem.n_classes else 'Regressor'}"
    arguments = ", ".join([*tree_arguments(problem, keys), f"random_state={seed}"])
    caveats = ["scikit-learn settles tied splits at random.", *tree_caveats(problem, keys)]
    imports = (f"from sklearn.tree import {name}",)
    return SklearnEquivalent(imports, f"{name}({arguments})", " ".join(caveats))


def tree_arguments(problem: Problem, keys: Section) -> list[str]:
    """The keys that differ from scikit-learn's defaults."""
    pairs = (
        ("criterion", keys.get("criterion", "gini") if problem.n_classes else "gini", "gini"),
        ("max_depth", keys["max_depth"], "none"),
        ("min_samples_leaf", keys["min_leaf"], 1),
        ("max_leaf_nodes", keys["max_leaves"], "none"),
        ("ccp_alpha", keys.get("pruning", 0), 0),
    )
    return [f"{name}={value!r}" for name, value, default in pairs if value != default]


def tree_caveats(problem: Problem, keys: Section) -> list[str]:
    caveats = []
    if any(len(term.categories) > 2 for term in problem.terms):
        caveats.append("It cuts category codes as if they were numbers.")
    if bins := bins_for(keys["bins"], len(problem.y)):
        caveats.append(f"This run tried cuts between {bins:,} quantiles only.")
    return caveats
