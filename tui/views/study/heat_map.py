"""Cross-validated scores over two parameters, as a heat map."""

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import format_value
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.content import PaneContent, Row, Span
from ...plots.palette import Palette, palette
from ...plots.text import justify
from ...plots.text_layout import TextLayout
from .axes import SweptParameter, score_text
from .panels import padded_pane

BLOCKS, ASCII_BLOCKS = " ░▒▓█", " .:+#"


def heat_map(
    result: StudyResult, keys: list[SweptParameter], title: str, layout: TextLayout, height: int
) -> PaneContent:
    """Draw the two keys that have most values. A cell shows the best row over any others."""
    widest = sorted(keys, key=lambda swept: -len(swept.values))[:2]
    y_key, x_key = (swept for swept in keys if swept in widest)
    colours, metric = palette(layout.terminal), result.metric
    labels = [layout.truncate(format_value(value), layout.width // 5) for value in y_key.values]
    left = max(map(cell_len, labels)) + 1
    # A grid with more values than there is room for is pooled into bins.
    n_rows = max(1, min(len(y_key.values), height - 3))
    n_columns = max(1, min(len(x_key.values), layout.width - left))
    cell_height, cell_width = (
        max(1, (height - 3) // n_rows),
        max(1, (layout.width - left) // n_columns),
    )
    cell_height = min(cell_height, 5)

    key, sign = f"validation.{metric}", -1 if metric in LOWER_IS_BETTER else 1
    best = None if result.best is None else result.rows[result.best]
    ordered = sorted(
        result.rows, key=lambda r: (r is best, -np.inf if r[key] is None else sign * r[key])
    )
    cells = {(_bin(row, y_key, n_rows), _bin(row, x_key, n_columns)): row for row in ordered}
    # Shading by rank keeps one extreme cell from making all the others look alike.
    levels = np.unique([round(sign * r[key], 12) for r in cells.values() if r[key] is not None])

    def cell(row: ResultRow | None, *, has_text: bool) -> Span:
        if row is None or row[key] is None:
            word = layout.text("·") if row is None else _no_score(row, cell_width, colours)
            return (word * has_text).center(
                cell_width
            ), colours.faint if row is None else colours.bad
        fraction = np.searchsorted(levels, round(sign * row[key], 12)) / max(len(levels) - 1, 1)
        is_best, score_label = row is best, score_text(row[key])
        star = colours.symbol("★", "*") * is_best
        texts = (
            f"{star} {score_label}".strip(),
            star + score_label,
            star + score_label.removeprefix("0"),
            star,
        )
        text = next(text for text in texts if len(text) < cell_width + is_best)
        return _shaded(text * has_text, float(fraction), cell_width, is_best, colours)

    others = ", best of the other keys" * (len(keys) > 2)
    name = layout.text(f"cross-validated {metric_name(metric)}{others}; ")
    legend = ((name, colours.muted), (layout.text("★"), colours.strong), (" best", colours.muted))
    rows: list[Row] = [justify(((layout.text(y_key.key), colours.muted),), legend, layout.width)]
    for line in reversed(range(n_rows)):
        label = labels[-(-line * len(labels) // n_rows)]
        for middle in (part == (cell_height - 1) // 2 for part in range(cell_height)):
            gutter = " " * (left - 1 - cell_len(label)) + label + " " if middle else " " * left
            spans = (
                cell(cells.get((line, column)), has_text=middle) for column in range(n_columns)
            )
            rows.append(((gutter, colours.muted), *spans))
    rows.append(((" " * left + _ticks(x_key, n_columns, cell_width, layout), colours.muted),))
    rows.append(
        ((" " * left + layout.text(x_key.key).center(n_columns * cell_width), colours.muted),)
    )
    return padded_pane(title, rows, layout, height)


def _bin(row: ResultRow, swept: SweptParameter, bins: int) -> int:
    return swept.values.index(row[swept.key]) * bins // len(swept.values)


def _no_score(row: ResultRow, width: int, colours: Palette) -> str:
    word: str = row["status"] if row["status"] in ("diverged", "refused") else "undefined"
    return word if len(word) < width else colours.symbol("✗", "X")


def _shaded(text: str, fraction: float, width: int, is_best: bool, colours: Palette) -> Span:
    """Fill a cell by its rank. Without background colours, denser blocks mean better scores."""
    background = colours.heat(fraction).background
    if colours.terminal.colours == "truecolor":
        background = colours.tint(colours.accent, 0.04 + 0.56 * fraction**2)
    if background:
        colour = colours.strong if is_best or fraction > 0.5 else colours.muted
        style = f"bold {colour}" if is_best else colour
        return text.center(width), f"{style} on {background}"
    blocks = ASCII_BLOCKS if colours.terminal.ascii else BLOCKS
    padded = f" {text} " if text and len(text) + 2 <= width else text
    return padded.center(width, blocks[round(fraction**2 * (len(blocks) - 1))]), "bold" * is_best


def _ticks(swept: SweptParameter, n_columns: int, cell_width: int, layout: TextLayout) -> str:
    line = ""
    for column in range(n_columns):
        value = swept.values[-(-column * len(swept.values) // n_columns)]
        label = layout.truncate(format_value(value), max(cell_width - 1, 8))
        start = max(0, column * cell_width + (cell_width - cell_len(label) + 1) // 2)
        if not line or cell_len(line) < start <= n_columns * cell_width - cell_len(label):
            line += " " * (start - cell_len(line)) + label
    return line
