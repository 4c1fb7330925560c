"""A linear model's equation, and bars for weights and importances."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len, set_cell_size

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasImportances, HasMargin, Linear, Weights

from ...plots.content import Row
from ...plots.text_layout import TextLayout
from ..context import ViewContext

MOST_IN_EQUATION = 12
MOST_BARS = 200
MOST_CLASSES = 10
MOST_IMPORTANCES = 8


def weight_blocks(scene: ViewContext, page: TextLayout) -> list[list[Row]]:
    model, muted = scene.model, scene.palette.muted
    own = model.own_weights
    if own is None or not isinstance(model.predictor, Linear):
        return []
    scaled = model.predictor.weights() or own
    blocks = []
    for output, (name, link) in enumerate(_outputs(scene, own)[:MOST_CLASSES]):
        equation = f"{name} = {_sum(own.intercepts[output], own.coefficients[output], model.terms)}"
        lines = page.wrapped(equation, page.width)
        blocks.append([((line, "bold"),) for line in lines] + page.paragraph(link, muted))
        blocks.append(
            _weight_bars(scene, page, own.coefficients[output], scaled.coefficients[output])
        )
    zeros, total = np.count_nonzero(own.coefficients == 0), own.coefficients.size
    note = f"{zeros:,} of {total:,} weights are exactly zero. " if zeros else ""
    if model.preprocessor.scale is not None:
        note += "Figures are in the data's own units; bars compare the scaled weights."
    return [*blocks, page.paragraph(note, muted)]


def importance_rows(scene: ViewContext, page: TextLayout) -> list[Row]:
    predictor, palette = scene.model.predictor, scene.palette
    fractions = predictor.importances() if isinstance(predictor, HasImportances) else None
    if fractions is None or len(fractions) < 2 or not fractions.any():
        return []
    order = [
        i for i in np.argsort(-fractions, kind="stable")[:MOST_IMPORTANCES] if fractions[i] > 0
    ]
    entries = [(scene.model.terms[i], f"{fractions[i]:.3f}", fractions[i]) for i in order]
    return [(("Feature importance", palette.muted),), *bar_rows(page, entries, palette.accent)]


def bar_rows(page: TextLayout, entries: Sequence[tuple[str, str, float]], style: str) -> list[Row]:
    """A name, a figure and a bar for each."""
    heads, room = _heads(page, [(name, figure) for name, figure, _ in entries])
    longest = max((size for _, _, size in entries), default=0) or 1
    return [
        ((head, ""), (page.bar(size / longest, room), style))
        for head, (_, _, size) in zip(heads, entries, strict=True)
    ]


def _heads(page: TextLayout, entries: Sequence[tuple[str, str]]) -> tuple[list[str], int]:
    """Names and figures in columns, and the room that they leave for bars."""
    names = [page.truncate(name, max(page.width * 2 // 5, 4)) for name, _ in entries]
    left = max(map(cell_len, names), default=0)
    right = max((len(figure) for _, figure in entries), default=0)
    heads = [
        f"{set_cell_size(name, left)}  {figure:>{right}} "
        for name, (_, figure) in zip(names, entries, strict=True)
    ]
    return heads, min(max(page.width - left - right - 3, 2), 48)


def _outputs(scene: ViewContext, weights: Weights) -> list[tuple[str, str]]:
    """What each row of weights computes, and how that becomes a prediction."""
    model = scene.model
    names = [model.target.categories[code] for code in model.trained_classes]
    if not names:
        return [(model.target.name, "")]
    if len(weights.intercepts) > 1:
        last = "The class with the highest score is predicted."
        return [(f"score({name})", last * (name == names[-1])) for name in names]
    if isinstance(model.predictor, HasMargin):
        return [("z", f"The class is {names[1]} where z > 0; the margins lie at z = ±1.")]
    return [("z", f"P({names[1]}) = 1 / (1 + exp(−z))")]


def _sum(intercept: float, weights: Floats, terms: Sequence[str]) -> str:
    used = np.flatnonzero(weights)
    parts = [number(intercept, 5)] if intercept or not len(used) else []
    for index in used[:MOST_IN_EQUATION]:
        parts.append(
            f"{'−' if weights[index] < 0 else '+'} {number(abs(weights[index]), 5)}·{terms[index]}"
        )
    return " ".join(parts + ["+ …"] * (len(used) > MOST_IN_EQUATION)).removeprefix("+ ")


def _weight_bars(scene: ViewContext, page: TextLayout, own: Floats, scaled: Floats) -> list[Row]:
    palette, terms = scene.palette, scene.model.terms
    sizes = np.nan_to_num(np.abs(scaled))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_BARS])
    heads, room = _heads(page, [(terms[i], f"{number(own[i]):>9}") for i in shown])
    half, longest = max(room // 2 - 1, 1), sizes.max() or 1
    rows: list[Row] = []
    for head, index in zip(heads, shown, strict=True):
        fraction, axis = sizes[index] / longest, (page.text("│"), palette.faint)
        if scaled[index] == 0:
            rows.append(((head, palette.muted), (" " * half, ""), axis, (" zero", palette.muted)))
        elif scaled[index] < 0:
            cells = page.bar(fraction, half)
            rows.append(((head, ""), (cells.rjust(half), palette.colour(1)), axis))
        else:
            bar = page.bar(fraction, half)
            rows.append(((head, ""), (" " * half, ""), axis, (bar, palette.colour(0))))
    if len(shown) < len(own):
        rows += page.paragraph(
            f"These are the largest {len(shown)} of {len(own):,}.", palette.muted
        )
    return rows
