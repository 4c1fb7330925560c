"""The two panes of an attack study: its curves, and the picture of the attack itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitscope.solvers.attacks.result import AttackCurve, AttackResult

from ...plots.content import Item, PaneContent
from ...plots.panels import panels
from ...plots.text_layout import TextLayout, notice
from ..context import ViewContext
from ..study.marks import FAILURES
from ..study.pane import TITLES
from .attacked import Attacked
from .backdoor import backdoor_picture
from .captions import fitting
from .curves import Curves
from .evasion import evasion_picture, shows_one_row
from .extraction import extraction_picture
from .membership import membership_picture
from .poisoning import poisoning_picture
from .roc import roc_curves
from .series import EarlierAttack, row_at, series_of, with_earlier

MIN_PANEL_WIDTH = 36
PICTURES: dict[str, Callable[[Attacked[Any]], PaneContent]] = {
    "evasion": evasion_picture,
    "poisoning": poisoning_picture,
    "backdoor": backdoor_picture,
    "membership": membership_picture,
    "extraction": extraction_picture,
}
CURVES = {
    "evasion": Curves.evasion,
    "poisoning": Curves.poisoning,
    "backdoor": Curves.backdoor,
    "membership": lambda c: roc_curves(c.result, c.series, c.layout, c.height),
    "extraction": Curves.extraction,
}


def draw_curves(
    result: AttackResult, layout: TextLayout, height: int, earlier: Sequence[EarlierAttack] = ()
) -> PaneContent:
    """Draw the pane "study" at any stage of its progress, with earlier curves that compare."""
    own = series_of(result)
    if not any(each.roc or np.isfinite(each.y).any() for each in own):
        return notice(TITLES[result.kind], result.message, layout, height)
    curves = Curves(result, with_earlier(own, earlier), layout, height)
    return _printable(CURVES[result.kind](curves), layout)


def draw_picture(
    result: AttackResult, context: ViewContext, width: int, height: int, replayed: float = 1.0
) -> PaneContent:
    """Draw the pane "study-attack". The selection is a run, and then one of its examples."""
    layout, curves = context.text_layout(width), [c for c in result.curves if c.detail]
    if not curves:
        return notice(TITLES[result.kind], result.message, layout, height)
    run, example = (*context.options.selected, 0, 0)[:2]
    run = min(run, len(curves) - 1)

    def attacked(curve: AttackCurve, base: ViewContext, width: int, height: int) -> Attacked[Any]:
        row, detail = row_at(curve.rows, result.key, result.shown), curve.detail
        return Attacked(base, result, detail.victim, detail, row, width, height, example, replayed)

    def panel(curve: AttackCurve, width: int, height: int) -> PaneContent:
        base = replace(context, options=replace(context.options, is_panel=True))
        content = _picture(attacked(curve, base, width, height))
        titles.append(content.title)
        return replace(content, title=curve.label)

    chosen, titles = attacked(curves[run], context, width, height), list[str]()
    has_examples = _has_examples(chosen)
    n_abreast = 1 if has_examples else max(width // MIN_PANEL_WIDTH, 1)
    page = curves[run - run % n_abreast :][:n_abreast]
    if len(page) == 1:
        content = _picture(chosen)
        title = ": ".join(filter(None, (page[0].label, content.title)))
    else:
        grid = [[partial(panel, curve) for curve in page]]
        content = panels("", grid, layout, height, legend=None, captions=True)
        content = replace(content, caption=_legend_overflow(content, layout))
        title = titles[0] if len(set(titles)) == 1 else TITLES[result.kind]

    moves: dict[str, Item] = {}
    if len(page) < len(curves):
        title += f" ({len(page)} of {len(curves)} runs)"
        moves["up"] = max(run - n_abreast, 0), example
        moves["down"] = min(run + n_abreast, len(curves) - 1), example
    if has_examples:
        moves |= {"left": (run, max(example - 1, 0)), "right": (run, example + 1)}
    return _printable(replace(content, title=title, moves=moves), layout)


def _legend_overflow(content: PaneContent, layout: TextLayout) -> str:
    """Explain the markers that a shared legend of one row had no room for."""
    if layout.terminal.is_figure or not content.rows:
        return ""
    shown = "".join(text for text, _ in content.rows[0])
    markers = (f"{sample} {label}" for sample, _, label in content.legend if len(sample) == 1)
    return fitting(layout, *(text for text in markers if layout.text(text) not in shown))


def _has_examples(attacked: Attacked[Any]) -> bool:
    """Return whether the picture shows a few rows or classes of many, and needs the whole pane."""
    kind, has_images = attacked.result.kind, attacked.victim.setup.image_shape is not None
    return shows_one_row(attacked) if kind == "evasion" else has_images and kind != "membership"


def _picture(attacked: Attacked[Any]) -> PaneContent:
    kind = attacked.result.kind
    if attacked.row.get("status") in FAILURES:
        message = f"There is nothing to draw: this attack's status is {attacked.row['status']}."
        return notice(TITLES[kind], message, attacked.layout, attacked.height)
    with np.errstate(all="ignore"):
        return PICTURES[kind](attacked)


def _printable(content: PaneContent, layout: TextLayout) -> PaneContent:
    return replace(content, title=layout.text(content.title), caption=layout.text(content.caption))
