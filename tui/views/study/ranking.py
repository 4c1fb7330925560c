"""A bar chart of scores, with the best first."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len, set_cell_size

from ...plots.content import PaneContent
from ...plots.palette import palette
from ...plots.text import justify
from ...plots.text_layout import BLANK, TextLayout
from .axes import score_text
from .panels import padded_pane


def ranking(
    title: str,
    name: str,
    entries: Sequence[tuple[str, float | None, str]],
    lower_is_better: bool,
    layout: TextLayout,
    height: int,
) -> PaneContent:
    """Draw a bar for each (label, score, status). The status stands in for a missing score."""
    colours, sign = palette(layout.terminal), 1 if lower_is_better else -1
    ranked = sorted(entries, key=lambda entry: np.inf if entry[1] is None else sign * entry[1])
    shown = ranked[: max(height - 1, 1)]
    labels = [layout.truncate(label, max(layout.width * 2 // 5, 4)) for label, _, _ in shown]
    score_labels = ["" if score is None else score_text(score) for _, score, _ in shown]
    left, middle = max(map(cell_len, labels)), max(map(len, score_labels))
    scores = [score for _, score, _ in shown if score is not None]
    longest = min(max(scores, default=1), 5 * min(scores) if lower_is_better and scores else np.inf)
    order = "shorter is better" if lower_is_better else "longer is better"
    more = f"the best {len(shown):,} of {len(ranked):,}" if len(shown) < len(ranked) else order
    rows = [justify(((layout.text(name), colours.muted),), ((more, colours.muted),), layout.width)]
    for label, score_label, (_, score, status) in zip(labels, score_labels, shown, strict=True):
        best = score is not None and score == scores[0]
        star = colours.symbol("★", "*") if best else " "
        head = f"{star} {set_cell_size(label, left)}  {score_label:>{middle}} "
        bar = layout.bar((score or 0) / (longest or 1), layout.width - cell_len(head))
        end = (status, colours.bad) if score is None else (bar, colours.colour(1 if best else 0))
        rows += [BLANK] * (2 * len(shown) < height)
        rows.append(((head, "bold" if best else ""), end))
    return padded_pane(title, rows, layout, height)
