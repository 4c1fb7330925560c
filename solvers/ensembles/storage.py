"""Rebuild a saved ensemble. The arrays of member j have names that start with "j."."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from ..trees.storage import restore_tree
from .config import AdaBoostConfig, BaggingConfig, VotingConfig
from .members import Estimator, FittedMember
from .predictor import AdaBoostPredictor, BoostedTrees, VotingPredictor

Vote = tuple[tuple[Estimator, ...], Floats, Floats, int]
"""The members, their weights, the prior and the number of classes."""


def restore_voting(reader: ArrayReader, settings: Settings) -> VotingPredictor:
    config = VotingConfig.read(settings.model)
    reader.require(len(_weights(reader)) <= len(config.voters), "it has too many voters")
    return VotingPredictor(*_vote(reader, config.voters), is_soft=config.is_soft(reader.n_classes))


def restore_bagging(reader: ArrayReader, settings: Settings) -> VotingPredictor:
    base = BaggingConfig.read(settings.model).member_settings
    return VotingPredictor(*_vote(reader, repeat(base)), out_of_bag_error=_out_of_bag(reader))


def restore_forest(reader: ArrayReader, settings: Settings) -> VotingPredictor:
    return VotingPredictor(*_vote(reader, repeat(None)), out_of_bag_error=_out_of_bag(reader))


def restore_adaboost(reader: ArrayReader, settings: Settings) -> AdaBoostPredictor:
    base = AdaBoostConfig.read(settings.model).member_settings
    return AdaBoostPredictor(*_vote(reader, repeat(base)))


def restore_gradient_boosting(reader: ArrayReader, settings: Settings) -> BoostedTrees:
    weights, n_classes = _weights(reader), reader.n_classes
    prior = reader.floats("prior", (n_classes if n_classes > 2 else 1,))
    trees = tuple(restore_tree(reader.within(f"{j}."), 0) for j in range(len(weights)))
    return BoostedTrees(trees, weights, prior, n_classes)


def _vote(reader: ArrayReader, member_settings: Iterable[Settings | None]) -> Vote:
    weights = _weights(reader)
    numbered = zip(range(len(weights)), member_settings, strict=False)
    members = tuple(_member(reader.within(f"{j}."), settings) for j, settings in numbered)
    return members, weights, reader.floats("prior", (max(reader.n_classes, 1),)), reader.n_classes


def _weights(reader: ArrayReader) -> Floats:
    weights = reader.floats("says", (None,))
    is_valid = (weights > 0).all() and len(weights) < len(reader.arrays)
    reader.require(is_valid, "the members' weights are wrong")
    return weights


def _out_of_bag(reader: ArrayReader) -> float | None:
    if "out_of_bag" not in reader:
        return None
    return float(reader.floats("out_of_bag", (1,), finite=False)[0])


def _member(reader: ArrayReader, settings: Settings | None) -> Estimator:
    n_classes = reader.n_classes
    if settings is None or "trained" not in reader:
        return restore_tree(reader, n_classes)
    trained = reader.ints("trained", (None,), 0, n_classes)
    is_sorted = (np.diff(trained) > 0).all() and (len(trained) > 0 or not n_classes)
    reader.require(is_sorted, "a member's classes are out of order")
    if len(trained) == 1:
        return FittedMember(settings, None, trained, n_classes)
    if (restore := settings.model_spec.restore) is None:
        name = settings.model_spec.name
        raise InputError(f"A {name} member cannot be read back. Train the model again.")
    own = replace(reader.within("own."), n_classes=len(trained))
    return FittedMember(settings, restore(own, settings), trained, n_classes)
