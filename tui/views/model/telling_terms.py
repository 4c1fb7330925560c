"""The most telling words, or counted features, of each class."""

import math
from dataclasses import replace

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import Generative
from fitscope.solvers.naive_bayes.ranking import Ranking, RanksTerms, TellingTerm

from ...plots.content import PaneContent
from ..context import ViewContext
from ..formatting import class_label
from .bars import MIN_BAR_WIDTH
from .densities import densities_pane
from .diagram import Diagram, shortened
from .marking import marked_class
from .paging import chosen_index, page_items

MAX_TERMS = 60  # for each class
MIN_LIST_WIDTH, MIN_LIST_TERMS, GAP = 20, 4, 3
MAX_LABEL_WIDTH, MAX_NAME_WIDTH = 22, 24


def ranking_of(context: ViewContext) -> Ranking | None:
    """Rank the model's counted terms, if it has any."""
    predictor = context.model.predictor
    if not isinstance(predictor, RanksTerms):
        return None
    return predictor.ranking(MAX_TERMS)


def telling_terms_pane(
    context: ViewContext, predictor: Generative, ranking: Ranking, width: int, height: int
) -> PaneContent:
    """Draw the telling terms. A page follows for the density of each term that is not counted."""
    n_classes = len(ranking.by_class)
    n_across = _lists_across(n_classes, width, height - 1)
    has_note = bool(n_across) or n_classes != height
    page_size = n_classes if n_across else max(height - has_note, 1)
    n_pages = math.ceil(n_classes / page_size)
    others = np.setdiff1d(np.arange(len(context.model.preprocessor.terms)), ranking.terms)
    items = page_items(n_pages + len(others))
    page = chosen_index(context.options.selected, n_pages + len(others))
    if page >= n_pages:
        density = densities_pane(context, predictor, int(others[page - n_pages]), width, height)
        return replace(density, items=items)

    diagram = Diagram(context, width, height)
    if has_note:
        diagram.spans(0, 0, ((_note(context, ranking, width), context.palette.muted),))
    if n_across:
        _draw_lists(diagram, context, ranking, n_across, top=1 + (height > 12))
    else:
        classes = range(n_classes)[page * page_size :][:page_size]
        _draw_lines(diagram, context, ranking, classes, top=int(has_note))
    caption = "smoothed ratios" + ", bars on a log scale" * bool(n_across)
    if n_pages > 1:
        caption = f"page {page + 1} of {n_pages}"
    content = diagram.render(f"Most telling {ranking.noun}s", caption, items)
    return replace(content, hint="↓ other features") if len(others) and n_pages == 1 else content


def ratio_text(ratio: float) -> str:
    """Format a ratio: '×1.4', '×48', '×1,200'."""
    return f"×{ratio:,.0f}" if 9.95 <= ratio < 1e5 else f"×{number(ratio, 2)}"


def _note(context: ViewContext, ranking: Ranking, width: int) -> str:
    """Say what a ratio means, by the example of the largest one."""
    firsts = [(terms[0].ratio, i) for i, terms in enumerate(ranking.by_class) if terms]
    if not firsts:
        return f"No {ranking.noun} so far is more frequent in one class than in the rest."
    ratio, index = max(firsts)
    name, size = ranking.by_class[index][0].name, ratio_text(ratio)
    labels = [class_label(code, context.model.target) for code in context.model.trained_classes]
    rest = labels[1 - index] if len(labels) == 2 else "the other classes"
    note = f'{size}: "{name}" is about {size[1:]} times as frequent in {labels[index]} as in {rest}'
    return (
        note
        if cell_len(note) <= width
        else "× is how many times as frequent as in the other classes"
    )


def _lists_across(n_classes: int, width: int, height: int) -> int:
    """Return how many classes' lists stand side by side, or 0 if they do not all fit."""
    n_down = math.ceil(n_classes / max((width + GAP) // (MIN_LIST_WIDTH + GAP), 1))
    fits = height // n_down >= MIN_LIST_TERMS + 2  # with a heading and a blank row
    return math.ceil(n_classes / n_down) if fits else 0


def _draw_lists(
    diagram: Diagram, context: ViewContext, ranking: Ranking, n_across: int, top: int
) -> None:
    """Give each class a list, with bars of the log ratio that share one scale."""
    layout, n_down = diagram.layout, math.ceil(len(ranking.by_class) / n_across)
    across, down = (diagram.width + GAP) // n_across, (diagram.height - top + 1) // n_down
    lists = [terms[: down - 2] for terms in ranking.by_class]
    shown = [term for terms in lists for term in terms]
    value_width = max((len(ratio_text(term.ratio)) for term in shown), default=0)
    room = across - GAP - value_width - 2
    name_width = min(max((cell_len(layout.text(term.name)) for term in shown), default=0), room)
    name_width = min(name_width, max(room - MIN_BAR_WIDTH, MIN_LIST_WIDTH // 2))
    longest = max((math.log(term.ratio) for term in shown), default=1)
    for index, terms in enumerate(lists):
        left, row = index % n_across * across, top + index // n_across * down
        label, style = marked_class(context, int(context.model.trained_classes[index]))
        diagram.text(left, row, shortened(layout, label, across - GAP), f"bold {style}")
        rows, start = range(row + 1, row + 1 + len(terms)), left + name_width + value_width + 2
        for line, term in zip(rows, terms, strict=True):
            diagram.text(left, line, shortened(layout, term.name, name_width))
            diagram.text(start - 2, line, ratio_text(term.ratio), "", "right")
        ends = [start + (room - name_width) * math.log(term.ratio) / longest for term in terms]
        diagram.bars([start] * len(terms), ends, rows, style)


def _draw_lines(
    diagram: Diagram, context: ViewContext, ranking: Ranking, classes: range, top: int
) -> None:
    """Give each class one row, with as many of its terms as fit."""
    marked = [marked_class(context, int(context.model.trained_classes[i])) for i in classes]
    most = min(MAX_LABEL_WIDTH, diagram.width // 3)
    labels = [shortened(diagram.layout, label, most) for label, _ in marked]
    left = max(map(cell_len, labels)) + 2
    for row, (index, label, (_, style)) in enumerate(
        zip(classes, labels, marked, strict=True), top
    ):
        diagram.text(0, row, label, f"bold {style}")
        _draw_line(diagram, ranking.by_class[index], left, row)


def _draw_line(diagram: Diagram, terms: list[TellingTerm], column: int, row: int) -> None:
    for term in terms:
        name, size = shortened(diagram.layout, term.name, MAX_NAME_WIDTH), ratio_text(term.ratio)
        if (end := column + cell_len(name) + 1 + len(size)) > diagram.width:
            return
        # A figure's letters are narrower than a cell, and the name must stay beside its ratio.
        diagram.text(column + cell_len(name) - 1, row, name, "", "right")
        diagram.text(end - len(size), row, size, diagram.palette.muted)
        column = end + 2
