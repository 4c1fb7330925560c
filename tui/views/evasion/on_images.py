"""The attack on an image: the original, the perturbation and the result."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.training.model import Model

from ...plots.content import Item, PaneContent
from ...plots.text_layout import notice
from ..context import ViewContext
from ..images.before_and_after import before_and_after
from ..images.evidence import Evidence, evidence_of
from ..images.pixels import pixel_range
from . import wording
from .curve import CURVE_HEIGHT, accuracy_curve
from .state import Evasion

MIN_WIDTH_FOR_LONG_HEADINGS = 60
MIN_HEIGHT_FOR_CURVE = 32
MOVES = {"left": -1, "right": 1, "up": -10, "down": 10}
ARROWS_HINT = " · arrows choose"  # which the app adds to the caption


def attack_on_image(
    context: ViewContext, evasion: Evasion, progress: float, width: int, height: int
) -> PaneContent:
    """Draw the path's last step. The arrows lead through the held-out images."""
    layout, path, attacks = context.text_layout(width), evasion.path, evasion.attacks
    if path is None:
        return notice("Attack", "Searching for a perturbation…", layout, height)
    nearest, pixels = path.nearest, pixel_range(context)
    attacker = nearest.attacker
    rows = np.vstack([nearest.x, nearest.inputs.perturbed(path.until(progress)[-1:])])
    change = np.abs(np.nan_to_num(rows[1] - rows[0]))
    size = f"{count(int(np.count_nonzero(change)), 'pixel')}, up to {number(change.max(), 2)}"
    notes = [size if change.any() else "no pixel changes"]
    if nearest.distance > path.epsilon:  # the title's flip is then not the one that is drawn
        notes.append("no flip found within ε")
    if attacker.substitute:
        notes.insert(0, _verdict(attacker.substitute, rows))
    is_wide = width >= MIN_WIDTH_FOR_LONG_HEADINGS
    room = width - len(ARROWS_HINT) * (not layout.terminal.is_figure)
    has_curve = height >= MIN_HEIGHT_FOR_CURVE and not (
        layout.terminal.is_figure or context.options.is_panel
    )
    content = before_and_after(
        layout,
        height - (CURVE_HEIGHT + 1) * has_curve,
        pixels.ink(rows[0]),
        pixels.ink(rows[1]),
        _evidence(attacker.model, rows),
        attacks.data.target.categories,
        true_class=None if nearest.row is None else int(attacks.data.y[nearest.row]),
        headings=("Original", "Perturbation", "Result") if is_wide else ("Was", "Change", "Now"),
        notes=notes,
        tone=pixels.tone(),
        title=wording.title(context, evasion, nearest, width),
        caption=wording.caption(context, evasion, room),
    )
    if has_curve:
        curve = accuracy_curve(context, evasion, width, CURVE_HEIGHT)
        content = replace(content, rows=(*content.rows, layout.heading(curve.title), *curve.rows))
    return replace(content, moves=image_moves(evasion))


def image_moves(evasion: Evasion) -> dict[str, Item]:
    """Return the row that each arrow leads to, round the held-out sample."""
    rows = evasion.attacks.rows
    at = int(np.argmax(rows == evasion.row))
    return {way: (int(rows[(at + step) % len(rows)]),) for way, step in MOVES.items()}


def _evidence(model: Model, rows: Floats) -> Evidence:
    return evidence_of(model, rows, model.predict_encoded(rows))


def _verdict(substitute: Model, rows: Floats) -> str:
    """Say what the attacker's own model makes of the image before and after."""
    evidence, names = _evidence(substitute, rows), substitute.target.categories
    before, after = evidence.predicted.astype(np.int64)
    # The classes come first, so that a narrow column does not wrap between them.
    name = substitute.settings.model_spec.name
    return f"{names[before]} → {names[after]} for the {name} substitute"
