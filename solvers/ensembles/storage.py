"""Rebuild a saved ensemble. Member j's arrays have names that start with "j."."""

from dataclasses import replace

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from ..trees.storage import restore_tree
from .members import Learner, Voter, base_settings
from .predictors import Boosted, Panel
from .voting import is_soft


def restore_panel(stored: ArrayReader, settings: Settings) -> Panel:
    says, keys = _says(stored), settings.model
    if "voters" in keys:
        stored.require(len(says) <= len(keys["voters"]), "it has too many voters")
        recipes = keys["voters"][: len(says)]
    else:
        recipes = [base_settings(settings) if "base" in keys else None] * len(says)
    voters = tuple(_member(stored.within(f"{j}."), recipe) for j, recipe in enumerate(recipes))
    prior = stored.floats("prior", (max(stored.n_classes, 1),))
    out_of_bag = None
    if "out_of_bag" in stored:
        out_of_bag = float(stored.floats("out_of_bag", (1,), finite=False)[0])
    soft = "voters" in keys and is_soft(settings)
    return Panel(voters, says, prior, stored.n_classes, soft, out_of_bag)


def restore_boosted(stored: ArrayReader, settings: Settings) -> Boosted:
    says = _says(stored)
    prior = stored.floats("prior", (stored.n_classes if stored.n_classes > 2 else 1,))
    trees = tuple(restore_tree(stored.within(f"{j}."), 0) for j in range(len(says)))
    return Boosted(trees, says, prior, stored.n_classes)


def _says(stored: ArrayReader) -> Floats:
    says = stored.floats("says", (None,))
    stored.require((says > 0).all() and len(says) < len(stored.arrays), "a member has no say")
    return says


def _member(stored: ArrayReader, settings: Settings | None) -> Voter:
    classes = stored.n_classes
    if settings is None or "trained" not in stored:
        return restore_tree(stored, classes)
    trained = stored.ints("trained", (None,), 0, classes)
    ordered = (np.diff(trained) > 0).all() and (len(trained) > 0 or not classes)
    stored.require(ordered, "a member's classes are out of order")
    if len(trained) == 1:
        return Learner(settings, None, trained, classes)
    if (restore := settings.model_spec.restore) is None:
        name = settings.model["name"]
        raise InputError(f"A {name} member cannot be read back. Train the model again.")
    own = replace(stored.within("own."), n_classes=len(trained))
    return Learner(settings, restore(own, settings), trained, classes)
