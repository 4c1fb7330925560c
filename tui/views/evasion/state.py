"""The attack that the view's keys ask for, as far as it has been worked out."""

from dataclasses import dataclass, replace

import numpy as np

from fitscope.presets.attack_section import evasion_config
from fitscope.solvers.attacks.config import EvasionConfig
from fitscope.solvers.common.data import Floats, Ints

from ..context import ViewContext
from ..fit.feature_slice import feature_slice_of
from ..fit.points import shown_rows
from .point import AttackPath, nearest_to, path_within
from .row_attacks import RowAttacks, attack_rows


@dataclass(frozen=True, eq=False)
class Evasion:
    attacks: RowAttacks
    epsilon: float
    row: int | None
    x: Floats
    """The attacked input, which is that row of the table, or else a point of the plot."""
    drawn: Ints
    """The rows that the plot shows."""
    path: AttackPath | None
    """While the search goes on, it may be of another ε, point or model, or there may be none."""

    @property
    def own_path(self) -> AttackPath | None:
        """The path, if it is of this point and this model."""
        if self.path is None or self.path.nearest.attacker is not self.attacks.attacker:
            return None
        return self.path if np.array_equal(self.path.nearest.x, self.x, equal_nan=True) else None


def shows_images(context: ViewContext) -> bool:
    """Return whether the attack is drawn as images. Chosen axes ask for the plot."""
    return bool(context.prepared.source.image) and not context.options.axes


def config_of(context: ViewContext) -> EvasionConfig:
    experiment, given = context.prepared.experiment, context.options.attack
    section = experiment.section("attack") if given is None else given
    return evasion_config(section, experiment.study_kind)


def evasion_of(
    context: ViewContext, host: ViewContext, leader: Evasion | None = None
) -> Evasion | None:
    """Attack a run, or return None until the first rows have been attacked.

    Args:
        host: The context that keeps the work. For runs side by side it is the main one.
        leader: The first of those runs. The others take its point, and its automatic ε.

    Raises:
        InputError: The model or the data cannot be attacked in this way.
    """
    prepared, model, config = context.prepared, context.model, config_of(context)
    drawn, any_epsilon = _drawn_rows(context), replace(config, epsilon="auto")
    attacks = host.latest(
        ("row attacks", prepared),
        (any_epsilon, model.status, drawn.tobytes()),
        model.steps,
        lambda: attack_rows(prepared, model, any_epsilon, prepared.rows[context.held_out], drawn),
    )
    if attacks is None:
        return None
    automatic = leader.epsilon if leader else attacks.first_epsilon
    epsilon = automatic if config.epsilon == "auto" else config.epsilon
    row, x = _target(context, attacks, epsilon, leader)
    point, is_attacked = (row, x.tobytes()), attacks.position_of(row) is not None
    nearest = host.latest(
        ("nearest", prepared),
        (point, is_attacked),
        attacks.attacker,
        lambda: [nearest_to(attacks, row, x)],
    )
    path = None
    if nearest:
        name = "path", prepared
        path = host.latest(name, epsilon, nearest, lambda: [path_within(nearest, epsilon)])
    return Evasion(attacks, epsilon, row, x, drawn, path)


def _drawn_rows(context: ViewContext) -> Ints:
    if shows_images(context):
        return np.zeros(0, np.int64)
    shown = shown_rows(context, 0)
    return np.concatenate([context.prepared.rows[name][at] for name, at in shown.items()])


def _target(
    context: ViewContext, attacks: RowAttacks, epsilon: float, leader: Evasion | None
) -> tuple[int | None, Floats]:
    """Choose the selected row, or else the point of `view.query`, or else a telling row."""
    options, data = context.options, attacks.data
    if options.selected and options.selected[0] < len(data):
        row = options.selected[0]
    elif options.query and not shows_images(context):
        slice_ = feature_slice_of(context)
        return None, slice_.rows_at(*np.array(options.query)[:, None])[0]
    elif leader and leader.row is not None and len(leader.attacks.data) == len(data):
        row = leader.row
    elif attacks.attacker.model.status == "running":  # so that it keeps still during training
        row = context.cached("attacked row", None, lambda: attacks.first_row(epsilon))
    else:
        row = attacks.first_row(epsilon)
    return row, data.X[row]
