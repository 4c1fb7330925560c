"""Contexts in which the drawing of a run serves for the rows and the models of an attack."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fitscope.presets.preparation import SETS
from fitscope.solvers.attacks.victim import Victim
from fitscope.solvers.common.data import Data
from fitscope.solvers.training.model import Model

from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice, feature_slice_of


def attack_context(base: ViewContext, victim: Victim[Any], rows: Data, model: Model) -> ViewContext:
    """Return a context in which the panes of a run draw these rows and this model."""
    source = replace(
        base.prepared.source,
        data=rows,
        unedited=None,
        origins=None,
        limits=None,
        image=victim.setup.image_shape,
    )
    sets = {name: np.arange(len(rows) * (name == "train")) for name in SETS}
    prepared = replace(base.prepared, source=source, settings=model.settings, rows=sets)
    options = replace(base.options, overlays=(), selected=(), concealed=False)
    return ViewContext(prepared, base.run, model, options)


def clean_slice(base: ViewContext, victim: Victim[Any], axes: Sequence[str] = ()) -> FeatureSlice:
    """Return the slice that the Fit view would draw, unless these columns are asked for."""
    chosen = tuple(axes) or base.options.axes

    def make() -> FeatureSlice:
        context = attack_context(base, victim, victim.train, victim.model)
        return feature_slice_of(replace(context, options=replace(context.options, axes=chosen)))

    return base.cached(("attack slice", victim, chosen), None, make)
