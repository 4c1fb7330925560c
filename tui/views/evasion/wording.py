"""The attack's title, which is about the chosen point, and its caption, about all of the rows."""

import numpy as np

from fitscope.solvers.common.formatting import number
from fitscope.solvers.common.norms import norm_name

from ..captions import capitalised, first_that_fits
from ..context import ViewContext
from ..formatting import class_label
from .point import Nearest
from .row_attacks import RowAttacks
from .state import Evasion

METHODS = {"fgsm": "FGSM", "pgd": "PGD", "query": "queries"}


def point_name(row: int | None) -> str:
    return "the point" if row is None else f"row {row + 1:,}"


def length_text(attacks: RowAttacks, length: float) -> str:
    return number(length, 3) + " sd" * (attacks.config.units == "sd")


def radius_text(attacks: RowAttacks, epsilon: float) -> str:
    return f"ε = {length_text(attacks, epsilon)} in {norm_name(attacks.attacker.threat.norm)}"


def title(context: ViewContext, evasion: Evasion, nearest: Nearest | None, width: int) -> str:
    """Give both classes, their distance, and whether that is exact."""
    attacks = evasion.attacks
    if nearest is None:
        return f"{capitalised(point_name(evasion.row))}: searching…"
    attacker, name = nearest.attacker, capitalised(point_name(nearest.row))
    if nearest.row is not None and attacks.data.y[nearest.row] != nearest.old_class:
        name += " (already wrong)"
    old, new = (class_label(c, attacks.data.target) for c in (nearest.old_class, nearest.new_class))
    method = METHODS.get(attacker.method, attacker.method)
    if not nearest.is_found:
        reason = "no allowed change flips it" if attacker.is_exact else f"{method} found no flip"
        return first_that_fits(context, width, f"{name}, {old}: {reason}", f"{name}: {reason}")
    norm, distance = norm_name(attacker.threat.norm), length_text(attacks, nearest.distance)
    brief = "exact" if attacker.is_exact else "upper bound"
    full = "exact" if attacker.is_exact else f"upper bound, by {method}"
    return first_that_fits(
        context,
        width,
        f"{name}: {old} becomes {new} at {norm} distance {distance} ({full})",
        f"{name}: {old} → {new} at {norm} distance {distance} ({full})",
        f"{name}: {old} → {new} at {distance} in {norm} ({full})",
        f"{name}: {old} → {new} at {distance} in {norm} ({brief})",
        f"{name}: {old} → {new} at {distance} ({brief})",
        f"{distance} ({brief}): {old} → {new}",
    )


def caption(context: ViewContext, evasion: Evasion, width: int, mark: str = "") -> str:
    """Count the rows that flip within ε, and give the held-out accuracy without and with it."""
    attacks, radius = evasion.attacks, radius_text(evasion.attacks, evasion.epsilon)
    n_flipped, n_rows = _counts(evasion)
    noun = "points" if len(evasion.drawn) else "images"
    name = "held-out" if context.held_out == "validation" else "training"
    scores, steps = _accuracies(context, evasion, 3), context.run.settings.steps
    wordings = [
        f"{radius} flips {n_flipped:,} of {n_rows:,} {noun}{mark} · {name} accuracy {scores}",
        f"{radius} flips {n_flipped:,} of {n_rows:,}{mark} · {name} accuracy {scores}",
        f"{radius} flips {n_flipped:,} of {n_rows:,} · accuracy {scores}",
        f"{radius} flips {n_flipped:,} · accuracy {_accuracies(context, evasion, 2)}",
    ]
    wordings.append(f"{radius} · {_accuracies(context, evasion, 2)}")
    if (attacked := attacks.attacker.model.steps) != context.run.steps and not context.run.ending:
        wordings = [f"{steps.noun} {attacked:,}: {wording}" for wording in wordings]
    elif context.pending and context.pending.is_searching:
        wordings = [f"{wording} · searching…" for wording in wordings]
    return first_that_fits(context, width, *wordings)


def panel_caption(context: ViewContext, evasion: Evasion, width: int) -> str:
    """Word the caption for one of several runs side by side."""
    count, scores = f"{_counts(evasion)[0]:,} flip", _accuracies(context, evasion, 2)
    wordings = f"{count} · accuracy {scores}", f"{count} · {scores}", scores
    return first_that_fits(context, width + 2, *wordings)


def _counts(evasion: Evasion) -> tuple[int, int]:
    """Count the flipped and the attacked ones among the drawn points, or else the images."""
    attacks = evasion.attacks
    attacked = attacks.rows[: len(attacks.distances)]
    counted = np.intersect1d(attacked, evasion.drawn) if len(evasion.drawn) else attacked
    return int(np.isin(attacks.flipped(evasion.epsilon), counted).sum()), len(counted)


def _accuracies(context: ViewContext, evasion: Evasion, digits: int) -> str:
    attacks = evasion.attacks
    clean, attacked = attacks.accuracy([0, evasion.epsilon])
    is_sampled = len(attacks.held_out_distances) < len(context.prepared.rows[context.held_out])
    return f"{'≈' * is_sampled}{clean:.{digits}f} → {attacked:.{digits}f}"
