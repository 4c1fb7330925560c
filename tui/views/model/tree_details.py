"""The chosen node of a tree: its rows, its impurity and the gain of each candidate split."""

from collections.abc import Sequence

from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasSplitCandidates, Node, Split

from ...plots.content import Item, Row, Span
from ...plots.text import width_of
from .bars import Bar, draw_bars
from .diagram import Diagram
from .tree_nodes import TreeReader, impurity_text

MAX_CANDIDATES = 8


def draw_details(
    diagram: Diagram, reader: TreeReader, selected: Item, left: int, top: int, height: int
) -> int:
    """Describe a node from a column to the right edge, and return the next free row."""
    path, indices = reader.follow(selected)
    node, width = reader.node(indices[-1]), diagram.width - left
    name, unit = reader.impurity_name()
    kind = f"{'Node' if node.split else 'Leaf'} at depth {len(path)}" if path else "Root"
    impurity = f"{name} {impurity_text(node.impurity)} {unit}".rstrip()
    heading = f"{kind}: {reader.size(node)}"
    is_tall = height > 8
    rows: list[Row] = [
        ((heading, "bold underline"),),
        *_class_rows(reader, node, width, max(1, height // 4)),
        ((impurity, ""),),
    ]
    if not is_tall and len(joined := f"{heading}, {impurity}") <= width:
        rows = [((joined, "bold underline"),), *rows[1:-1]]
    if node.split is None:
        rows.append((("Predicts ", ""), reader.prediction(node)))
    for offset, row in enumerate(rows):
        diagram.spans(left, top + offset, row)
    if node.split is None:
        return top + len(rows)
    used = len(rows) + is_tall
    bars = candidate_bars(reader, indices[-1])[: max(1, min(height - used - 1, MAX_CANDIDATES))]
    headings = "Best splits", f"gain ({unit})" if unit else "gain"
    return draw_bars(diagram, bars, left, top + used, width, headings=headings)


def candidate_bars(reader: TreeReader, index: int) -> list[Bar]:
    """Rank each feature's best split of a node, with the one that was made in bold."""
    made = reader.node(index).split
    if made is None:
        return []
    others = [split for split in _candidates(reader, index) if split.term != made.term]
    bars = []
    for split in (made, *others[: MAX_CANDIDATES - 1]):
        (name, threshold), style = reader.condition(split), "bold" * (split is made)
        suffix = f" {threshold}".rstrip()
        bars.append(Bar(name, impurity_text(split.gain), split.gain, style, suffix))
    return bars


def _candidates(reader: TreeReader, index: int) -> Sequence[Split]:
    """Return each feature's best split at a node. Finding them is a pass over the node's rows."""
    context = reader.context
    run, stepper = context.run, context.run.stepper
    # After early stopping the model is an earlier tree than the stepper's.
    is_current = run.best_step is None and not context.is_hurried
    if not (isinstance(stepper, HasSplitCandidates) and is_current):
        return ()
    depends_on = index, context.options.selected, run.status
    return context.cached("candidates", depends_on, lambda: stepper.candidates(index))


def _class_rows(reader: TreeReader, node: Node, width: int, n_rows: int) -> list[Row]:
    """Give a node's count of each class, shortening the names before leaving out the rarest."""
    if not node.counts:
        target = reader.context.model.target.as_fitted.name
        return [((f"Mean {target} {number(node.value)}", ""),)] * (node.split is not None)
    present = sorted((i for i, n in enumerate(node.counts) if n), key=lambda i: -node.counts[i])
    for limit in (width - 8, 7):
        entries: list[Span] = []
        for position in present:
            text, style = reader.short_label(position, limit), reader.class_label(position)[1]
            amount = number(node.counts[position], 3)
            entries.append((f"{text}: {amount}  ", style))
        rows: list[Row] = [()]
        for entry in entries:
            if rows[-1] and width_of((*rows[-1], entry)) > width + 2:
                rows.append(())
            rows[-1] += (entry,)
        if len(rows) <= n_rows:
            return rows
    *full, last = rows[:n_rows]
    while last and width_of(last) + len(f"+{len(present)} more") > width:
        last = last[:-1]
    n_more = len(present) - sum(map(len, (*full, last)))
    return [*full, (*last, (f"+{n_more} more", reader.context.palette.muted))]
