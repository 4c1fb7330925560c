"""The same tree in scikit-learn."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .config import TreeConfig
from .samples import total_count


def to_sklearn(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = TreeConfig.read(settings.model)
    name = f"DecisionTree{'Classifier' if problem.n_classes else 'Regressor'}"
    arguments = ", ".join([*tree_arguments(problem, config), f"random_state={settings.seed}"])
    caveats = ["scikit-learn settles tied splits at random.", *tree_caveats(problem, config)]
    imports = (f"from sklearn.tree import {name}",)
    return SklearnEquivalent(imports, f"{name}({arguments})", " ".join(caveats))


def tree_arguments(problem: Problem, config: TreeConfig) -> list[str]:
    """The settings that differ from scikit-learn's defaults."""
    arguments = (
        ("criterion", config.criterion if problem.n_classes else "gini", "gini"),
        ("max_depth", size_limit(problem, config.max_depth), None),
        ("min_samples_leaf", size_limit(problem, config.min_leaf), 1),
        ("max_leaf_nodes", size_limit(problem, config.max_leaves), None),
        ("ccp_alpha", config.pruning, 0),
    )
    return [f"{name}={value!r}" for name, value, default in arguments if value != default]


def size_limit(problem: Problem, limit: int | str) -> int | None:
    """A limit on depth, leaves or rows. scikit-learn overflows on a needlessly large one."""
    return None if isinstance(limit, str) else min(limit, max(len(problem.y), 1_000_000))


def tree_caveats(problem: Problem, config: TreeConfig) -> list[str]:
    caveats, n_samples = [], total_count(problem)
    if any(len(term.categories) > 2 for term in problem.terms):
        caveats.append("It cuts category codes as if they were numbers.")
    if n_bins := config.n_bins(n_samples):
        caveats.append(f"This run tried cuts between {n_bins:,} quantiles only.")
    if config.min_leaf > 1 and n_samples > len(problem.y):
        caveats.append("Its min_samples_leaf counts a row once, whatever its weight.")
    return caveats
