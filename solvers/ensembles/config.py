"""The ensembles' settings."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..common.config import Config, declare
from ..common.parameters import Parameter
from ..core.settings import Settings
from ..trees.config import BINS, CATEGORIES, CRITERION, MAX_DEPTH, MAX_LEAVES, MIN_LEAF, TreeConfig
from ..trees.specs import TREE

FROM_BASE = "base"
BASE_TREE_KEYS = (CRITERION, MAX_DEPTH, MIN_LEAF, BINS)
BOOSTED_BY_RESAMPLING = frozenset({"svm", "knn", "voting", "bagging", "forest"})
"""These take weights, but AdaBoost draws rows for them, as for a model that takes none."""

_AUTO_BINS = replace(BINS, default="auto")
_TWO_WAY = replace(CATEGORIES, default="two-way")
_MAX_LEAVES = replace(MAX_LEAVES, advanced=True)


def _members(default: int, help: str) -> Any:
    return declare(
        Parameter("members", "int", default, help, low=1, high=100_000, usual=(1, 500), log=True)
    )


def _learning_rate(default: float) -> Any:
    help = "Shrinkage: each member's contribution is multiplied by this."
    rate = Parameter("learning_rate", "float", default, help, positive=True, high=100)
    return declare(replace(rate, usual=(0.01, 1), log=True))


def _of_base_tree(key: Parameter) -> Any:
    """A key of the base tree that can also be set on the ensemble."""
    help = f"{key.help} The word {FROM_BASE} keeps the base's own."
    words, when = (FROM_BASE, *key.words), {**key.when, "model.base.name": (TREE.name,)}
    return declare(replace(key, default=FROM_BASE, help=help, words=words, when=when))


@dataclass(frozen=True)
class VotingConfig(Config):
    voters: tuple[Settings, ...] = declare(
        Parameter(
            "voters",
            "models",
            ({"name": "tree", "max_depth": 5}, {"name": "knn"}, {"name": "svm"}),
            "The learners, each trained on every row.",
        )
    )
    vote: str = declare(
        Parameter(
            "vote",
            "choice",
            "hard",
            "Count each voter's class (hard), or average their probabilities (soft).",
            words=("hard", "soft"),
            when={"task": ("classification",)},
        )
    )
    weights: tuple[float, ...] = declare(
        Parameter(
            "weights",
            "floats",
            (),
            "Each voter's weight; equal if empty.",
            positive=True,
            high=1e9,
            advanced=True,
        )
    )

    def is_soft(self, n_classes: int) -> bool:
        return bool(n_classes) and self.vote == "soft"


class _WithBase(Config):
    base: Settings

    @cached_property
    def member_settings(self) -> Settings:
        """The base, with the tree keys that were set on the ensemble itself."""
        if self.base.model_spec is not TREE:
            return self.base
        given = {key.name: getattr(self, key.name) for key in BASE_TREE_KEYS}
        overrides = {name: value for name, value in given.items() if value != FROM_BASE}
        return replace(self.base, model={**self.base.model, **overrides})


@dataclass(frozen=True)
class BaggingConfig(_WithBase):
    base: Settings = declare(
        Parameter("base", "model", {"name": "tree"}, "The model that each member is.")
    )
    members: int = _members(50, "The number of members.")
    criterion: str = _of_base_tree(CRITERION)
    max_depth: int | str = _of_base_tree(MAX_DEPTH)
    min_leaf: int | str = _of_base_tree(MIN_LEAF)
    bins: int | str = _of_base_tree(BINS)


@dataclass(frozen=True)
class AdaBoostConfig(_WithBase):
    base: Settings = declare(
        Parameter("base", "model", {"name": "tree", "max_depth": 1}, "The weak learner.")
    )
    members: int = _members(50, "The most rounds.")
    learning_rate: float = _learning_rate(1.0)
    criterion: str = _of_base_tree(CRITERION)
    max_depth: int | str = _of_base_tree(MAX_DEPTH)
    min_leaf: int | str = _of_base_tree(MIN_LEAF)
    bins: int | str = _of_base_tree(BINS)


class _OfTrees(Config):
    @property
    def tree(self) -> TreeConfig:
        """The settings of each tree. Those that the ensemble lacks have the tree's defaults."""
        keys = TreeConfig.parameters()
        return TreeConfig(*(getattr(self, key.name, key.default) for key in keys))


@dataclass(frozen=True)
class ForestConfig(_OfTrees):
    members: int = _members(100, "The number of trees.")
    max_features: int | str = declare(
        Parameter(
            "max_features",
            "int",
            "auto",
            "Features drawn for each split; auto is sqrt for classes and all for regression.",
            low=1,
            words=("auto", "sqrt", "third", "all"),
            usual=(1, 20),
        )
    )
    criterion: str = declare(CRITERION)
    max_depth: int | str = declare(MAX_DEPTH)
    min_leaf: int = declare(MIN_LEAF)
    max_leaves: int | str = declare(_MAX_LEAVES)
    categories: str = declare(_TWO_WAY)
    bins: int | str = declare(_AUTO_BINS)

    def features_per_split(self, n_features: int, n_classes: int) -> int:
        if isinstance(self.max_features, int):
            return min(self.max_features, n_features)
        root = math.isqrt(n_features)
        return {
            "auto": root if n_classes else n_features,
            "sqrt": root,
            "third": max(n_features // 3, 1),
            "all": n_features,
        }[self.max_features]


@dataclass(frozen=True)
class GradientBoostingConfig(_OfTrees):
    members: int = _members(
        100, "The number of rounds; over two classes, each has a tree for every class."
    )
    learning_rate: float = _learning_rate(0.1)
    max_depth: int | str = declare(replace(MAX_DEPTH, default=3))
    min_leaf: int = declare(MIN_LEAF)
    max_leaves: int | str = declare(_MAX_LEAVES)
    categories: str = declare(_TWO_WAY)
    bins: int | str = declare(_AUTO_BINS)


def plain_tree_config(base: Settings) -> TreeConfig | None:
    """The base's settings, if it is a tree that needs nothing of the training loop."""
    if base.model_spec is not TREE or base.threshold != 0.5 or base.balances_classes:
        return None
    has_limits = base.stopping.max_steps != base.steps.limit or base.stopping.seconds
    return None if has_limits else TreeConfig.read(base.model)


def is_boosted_by_resampling(base: Settings) -> bool:
    return not base.model_spec.weighted or base.model_spec.name in BOOSTED_BY_RESAMPLING
