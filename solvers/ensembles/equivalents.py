"""The same ensembles in scikit-learn."""

from collections.abc import Sequence

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from ..trees.columns import bins_for
from ..trees.equivalent import tree_arguments, tree_caveats
from .bagging import features_per_split
from .gradient_boosting import MAX_STEP
from .members import base_settings
from .voting import is_soft

_OTHER_DRAWS = "scikit-learn draws other bootstrap samples."
_AVERAGES = "It averages its members' probabilities, where fitscope counts their votes."


def voting(problem: Problem, settings: Settings) -> SklearnEquivalent:
    keys = settings.model
    voters = [_member(problem, voter) for voter in keys["voters"]]
    names = [f"{voter.model['name']}-{j}" for j, voter in enumerate(keys["voters"], 1)]
    pairs = ", ".join(f"({name!r}, {own.call})" for name, own in zip(names, voters, strict=True))
    arguments, caveats = [f"[{pairs}]"], []
    if is_soft(settings):
        arguments.append("voting='soft'")
        caveats.append("A soft vote in scikit-learn needs probabilities from every voter.")
    if keys["weights"]:
        arguments.append(f"weights={list(keys['weights'])}")
    return _ensemble("Voting", problem, arguments, caveats, voters)


def bagging(problem: Problem, settings: Settings) -> SklearnEquivalent:
    base = _member(problem, base_settings(settings))
    caveats = [_OTHER_DRAWS, _AVERAGES if problem.n_classes else ""]
    return _ensemble("Bagging", problem, [base.call, *_size_and_seed(settings)], caveats, [base])


def forest(problem: Problem, settings: Settings) -> SklearnEquivalent:
    arguments = [
        f"max_features={features_per_split(problem, settings)}",
        *tree_arguments(problem, settings.model),
        *_size_and_seed(settings),
    ]
    caveats = [_OTHER_DRAWS, _AVERAGES if problem.n_classes else ""]
    caveats += tree_caveats(problem, settings.model)
    return _ensemble("RandomForest", problem, arguments, caveats)


def adaboost(problem: Problem, settings: Settings) -> SklearnEquivalent:
    recipe = base_settings(settings)
    base, rate = _member(problem, recipe), settings.model["learning_rate"]
    caveats = ["Its probabilities are a softmax of the votes, where fitscope gives their shares."]
    if not recipe.model_spec.weighted:
        caveats.append("It needs a base that takes row weights, where fitscope draws rows by them.")
    arguments = [base.call, f"learning_rate={rate!r}", *_size_and_seed(settings)]
    return _ensemble("AdaBoost", problem, arguments, caveats, [base])


def gradient_boosting(problem: Problem, settings: Settings) -> SklearnEquivalent:
    keys = settings.model
    depth, most = (
        None if keys[key] == "none" else keys[key] for key in ("max_depth", "max_leaves")
    )
    arguments = [
        f"learning_rate={keys['learning_rate']!r}",
        f"max_depth={depth}",
        f"max_leaf_nodes={most}",
        f"min_samples_leaf={keys['min_leaf']}",
    ]
    caveats = ["scikit-learn settles tied splits differently.", *tree_caveats(problem, keys)]
    if not (problem.n_classes or bins_for(keys["bins"], len(problem.y))):
        return _ensemble("GradientBoosting", problem, arguments + _size_and_seed(settings), caveats)
    arguments += [f"max_iter={keys['members']}", "early_stopping=False"]
    caveats.append("It cuts between its own 255 quantiles.")
    if problem.n_classes:
        caveats.append(f"It lets a tree move the log-odds by more than {MAX_STEP:g}.")
    return _ensemble("HistGradientBoosting", problem, arguments, caveats)


def _member(problem: Problem, settings: Settings) -> SklearnEquivalent:
    if equivalent := settings.model_spec.equivalent:
        return equivalent(problem, settings)
    name = "DummyClassifier" if problem.n_classes else "DummyRegressor"
    caveat = f"{settings.model['name']} has no equivalent, so a {name} holds its place."
    return SklearnEquivalent((f"from sklearn.dummy import {name}",), f"{name}()", caveat)


def _size_and_seed(settings: Settings) -> list[str]:
    return [f"n_estimators={settings.model['members']}", f"random_state={settings.seed}"]


def _ensemble(
    family: str,
    problem: Problem,
    arguments: Sequence[str],
    caveats: Sequence[str],
    members: Sequence[SklearnEquivalent] = (),
) -> SklearnEquivalent:
    name = family + ("Classifier" if problem.n_classes else "Regressor")
    imports = {f"from sklearn.ensemble import {name}"}.union(*(own.imports for own in members))
    said = dict.fromkeys(filter(None, [*caveats, *(own.caveat for own in members)]))
    return SklearnEquivalent(
        tuple(sorted(imports)), f"{name}({', '.join(arguments)})", " ".join(said)
    )
