"""The same ensembles in scikit-learn."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from ..trees.samples import total_count
from ..trees.to_sklearn import tree_arguments, tree_caveats
from .boosting_losses import MAX_LOG_ODDS_STEP
from .config import (
    AdaBoostConfig,
    BaggingConfig,
    ForestConfig,
    GradientBoostingConfig,
    VotingConfig,
    is_boosted_by_resampling,
)

_OTHER_DRAWS = "scikit-learn draws other bootstrap samples."
_AVERAGES = "It averages its members' probabilities, where fitscope counts their votes."


def voting(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = VotingConfig.read(settings.model)
    voters = [_member(problem, voter) for voter in config.voters]
    names = [f"{voter.model_spec.name}-{j}" for j, voter in enumerate(config.voters, 1)]
    pairs = ", ".join(f"({name!r}, {own.call})" for name, own in zip(names, voters, strict=True))
    arguments, caveats = [f"[{pairs}]"], []
    if config.is_soft(problem.n_classes):
        arguments.append("voting='soft'")
        caveats.append("A soft vote in scikit-learn needs probabilities from every voter.")
    if config.weights:
        arguments.append(f"weights={list(config.weights)}")
    return _ensemble("Voting", problem, arguments, caveats, voters)


def bagging(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = BaggingConfig.read(settings.model)
    base = _member(problem, config.member_settings)
    arguments = [base.call, *_size_and_seed(config.members, settings)]
    caveats = [_OTHER_DRAWS, _AVERAGES if problem.n_classes else ""]
    return _ensemble("Bagging", problem, arguments, caveats, [base])


def forest(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = ForestConfig.read(settings.model)
    arguments = [
        f"max_features={config.features_per_split(problem.design.shape[1], problem.n_classes)}",
        *tree_arguments(problem, config.tree),
        *_size_and_seed(config.members, settings),
    ]
    caveats = [_OTHER_DRAWS, _AVERAGES if problem.n_classes else ""]
    caveats += tree_caveats(problem, config.tree)
    return _ensemble("RandomForest", problem, arguments, caveats)


def adaboost(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = AdaBoostConfig.read(settings.model)
    base = _member(problem, config.member_settings)
    caveats = [
        "Its probabilities are a softmax of the votes, where fitscope gives their fractions."
    ]
    if is_boosted_by_resampling(config.member_settings):
        caveats.append("It needs a base that takes row weights, where fitscope draws rows by them.")
    arguments = [base.call, f"learning_rate={config.learning_rate!r}"]
    arguments += _size_and_seed(config.members, settings)
    return _ensemble("AdaBoost", problem, arguments, caveats, [base])


def gradient_boosting(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = GradientBoostingConfig.read(settings.model)
    arguments = [
        f"learning_rate={config.learning_rate!r}",
        f"max_depth={None if config.max_depth == 'none' else config.max_depth}",
        f"max_leaf_nodes={None if config.max_leaves == 'none' else config.max_leaves}",
        f"min_samples_leaf={config.min_leaf}",
    ]
    caveats = ["scikit-learn settles tied splits differently.", *tree_caveats(problem, config.tree)]
    if not (problem.n_classes or config.tree.n_bins(total_count(problem))):
        arguments += _size_and_seed(config.members, settings)
        return _ensemble("GradientBoosting", problem, arguments, caveats)
    arguments += [f"max_iter={config.members}", "early_stopping=False"]
    caveats.append("It cuts between its own 255 quantiles.")
    if problem.n_classes:
        caveats.append(f"It lets a tree move the log-odds by more than {MAX_LOG_ODDS_STEP:g}.")
    return _ensemble("HistGradientBoosting", problem, arguments, caveats)


def _member(problem: Problem, settings: Settings) -> SklearnEquivalent:
    if equivalent := settings.model_spec.equivalent:
        own = equivalent(problem, settings)
        if settings.balances_classes:
            unbalanced = f"Its {settings.model_spec.name} members do not balance the classes."
            return replace(own, caveat=f"{own.caveat} {unbalanced}".strip())
        return own
    name = "DummyClassifier" if problem.n_classes else "DummyRegressor"
    caveat = f"{settings.model_spec.name} has no equivalent, so a {name} takes its place."
    return SklearnEquivalent((f"from sklearn.dummy import {name}",), f"{name}()", caveat)


def _size_and_seed(n_members: int, settings: Settings) -> list[str]:
    return [f"n_estimators={n_members}", f"random_state={settings.seed}"]


def _ensemble(
    family: str,
    problem: Problem,
    arguments: Sequence[str],
    caveats: Sequence[str],
    members: Sequence[SklearnEquivalent] = (),
) -> SklearnEquivalent:
    name = family + ("Classifier" if problem.n_classes else "Regressor")
    imports = {f"from sklearn.ensemble import {name}"}.union(*(own.imports for own in members))
    distinct = dict.fromkeys(filter(None, [*caveats, *(own.caveat for own in members)]))
    call = f"{name}({', '.join(arguments)})"
    return SklearnEquivalent(tuple(sorted(imports)), call, " ".join(distinct))
