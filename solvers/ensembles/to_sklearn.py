"""The same ensembles in scikit-learn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from ..trees.config import TreeConfig
from ..trees.samples import total_count
from ..trees.to_sklearn import size_limit, tree_arguments, tree_caveats
from .boosting_losses import MAX_LOG_ODDS_STEP
from .config import (
    AdaBoostConfig,
    BaggingConfig,
    ForestConfig,
    GradientBoostingConfig,
    VotingConfig,
    is_boosted_by_resampling,
    plain_tree_config,
)
from .sklearn_adapters import falling_back_to_prior, wrapped
from .voting import require_weighted_voters

_OTHER_DRAWS = "scikit-learn draws other bootstrap samples."
_AVERAGES = "It averages its members' probabilities, where fitscope counts their votes."
_SAMPLE_SIZE = "Its samples have as many rows as the table, whatever the weights add up to."
_GIVE_PROBABILITIES = frozenset(
    {"logistic", "naive-bayes", "knn", "tree"}
    | {"voting", "bagging", "forest", "adaboost", "gradient-boosting"}
)


def voting(problem: Problem, settings: Settings) -> SklearnEquivalent:
    return _voting(problem, settings, needs_probabilities=settings.threshold != 0.5)


def _voting(problem: Problem, settings: Settings, needs_probabilities: bool) -> SklearnEquivalent:
    config = VotingConfig.read(settings.model)
    if problem.sample_weight is not None or settings.balances_classes:
        require_weighted_voters(config.voters)
    is_soft = config.is_soft(problem.n_classes)
    write = _soft_voter if is_soft else _member
    voters = [write(problem, voter) for voter in config.voters]
    if needs_probabilities and not is_soft:  # scikit-learn's hard vote does not give its fractions
        voters = [wrapped(own, "HardVoter") for own in voters]
    names = [f"{voter.model_spec.name}-{j}" for j, voter in enumerate(config.voters, 1)]
    pairs = ", ".join(f"({name!r}, {own.call})" for name, own in zip(names, voters, strict=True))
    arguments = [f"[{pairs}]"]
    if is_soft or needs_probabilities:
        arguments.append("voting='soft'")
    if config.weights:
        arguments.append(f"weights={list(config.weights)}")
    return _ensemble("Voting", problem, arguments, [], voters)


def _soft_voter(problem: Problem, settings: Settings) -> SklearnEquivalent:
    own = _member(problem, settings, needs_probabilities=True)
    name = settings.model_spec.name
    return own if name in _GIVE_PROBABILITIES else wrapped(own, "SoftVoter")


def bagging(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = BaggingConfig.read(settings.model)
    name, caveats = config.base.model_spec.name, [_OTHER_DRAWS]
    base = _member(_drawn(problem), config.member_settings)
    if problem.frequency is not None:
        caveats.append(_SAMPLE_SIZE)
    if problem.n_classes and name in ("tree", "knn"):
        caveats.append(_AVERAGES)
    elif problem.n_classes:  # the others fail on a sample that lacks a class
        base = wrapped(base, "Member")
    arguments = [base.call, *_size_and_seed(config.members, settings)]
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
    ensemble = _adaboost(problem, settings)
    tree = plain_tree_config(AdaBoostConfig.read(settings.model).member_settings)
    return ensemble if tree and _beats_chance(problem, tree) else falling_back_to_prior(ensemble)


def _beats_chance(problem: Problem, tree: TreeConfig) -> bool:
    """Whether a first tree is sure to: the classes are uneven, in all rows or beside a split."""
    classes, weights = problem.y.astype(np.int64), problem.sample_weight
    weights = np.ones(len(classes)) if weights is None else weights

    def is_uneven(rows: NDArray[np.bool_] | slice) -> bool:
        totals = np.bincount(classes[rows], weights[rows], problem.n_classes)
        return bool(np.ptp(totals) > 1e-6 * totals.max())

    if is_uneven(slice(None)):
        return True
    is_unrestricted = tree.min_leaf == 1 and not tree.pruning
    return is_unrestricted and any(is_uneven(cells <= cells.mean()) for cells in problem.design.T)


def _adaboost(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = AdaBoostConfig.read(settings.model)
    member = config.member_settings
    base = _member(problem, member)
    caveats = [
        "Its probabilities are a softmax of the votes, where fitscope gives their fractions."
    ]
    # OneVsRestClassifier takes weights only by metadata routing, which AdaBoost lacks.
    if is_boosted_by_resampling(member) or base.call.startswith("OneVsRest"):
        base = wrapped(_member(_drawn(problem), member), "Resampled")
        caveats.append("It draws its own rows for each learner, by their weights.")
        if problem.frequency is not None:
            caveats.append(_SAMPLE_SIZE)
    elif member.model_spec.name != "tree":
        base = wrapped(base, "Reweighted", f"total={problem.total_weight:.15g}")
    arguments = [base.call, f"learning_rate={config.learning_rate!r}"]
    arguments += _size_and_seed(config.members, settings)
    return _ensemble("AdaBoost", problem, arguments, caveats, [base])


def gradient_boosting(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = GradientBoostingConfig.read(settings.model)
    arguments = [
        f"learning_rate={config.learning_rate!r}",
        f"max_depth={size_limit(problem, config.max_depth)}",
        f"max_leaf_nodes={size_limit(problem, config.max_leaves)}",
        f"min_samples_leaf={size_limit(problem, config.min_leaf)}",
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


def _member(
    problem: Problem, settings: Settings, needs_probabilities: bool = False
) -> SklearnEquivalent:
    spec = settings.model_spec
    if not spec.equivalent:
        name = "DummyClassifier" if problem.n_classes else "DummyRegressor"
        caveat = f"{spec.name} has no equivalent, so a {name} takes its place."
        return SklearnEquivalent((f"from sklearn.dummy import {name}",), f"{name}()", caveat)
    if spec.name == "voting":
        own = _voting(problem, settings, needs_probabilities)
    elif spec.name == "adaboost":  # on a sample, any learner may fail to beat chance
        own = falling_back_to_prior(_adaboost(problem, settings))
    else:
        own = spec.equivalent(problem, settings)
    caveats = [own.caveat]
    if settings.balances_classes:
        caveats.append(f"Its {spec.name} members do not balance the classes.")
    if settings.threshold != 0.5:
        caveats.append(f"Its {spec.name} members ignore their own threshold.")
    return replace(own, caveat=" ".join(filter(None, caveats)))


def _drawn(problem: Problem) -> Problem:
    """The problem as a member sees it when its rows were drawn by their weights."""
    return replace(problem, row_weights=None, frequency=None)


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
    definitions = dict.fromkeys(source for own in members for source in own.definitions)
    return SklearnEquivalent(tuple(sorted(imports)), call, " ".join(distinct), tuple(definitions))
