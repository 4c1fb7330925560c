"""The model for a printed report, in which nothing can be selected."""

from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasTree
from fitscope.solvers.linear.inference.validity import is_regression_model

from ...plots.content import PaneContent, Row, Span
from ...plots.text import crop
from ...plots.text_layout import TextLayout, spaced
from ..context import ViewContext
from .bars import Bar, importance_bars
from .pane import model_pane
from .tree_details import candidate_bars
from .tree_nodes import TreeReader, impurity_text
from .weights import bars_pane

HEIGHT = 20
MAX_NODES, MAX_CLASS_COLUMNS, MAX_IMPORTANCES = 100, 4, 10


def model_report(context: ViewContext, width: int) -> PaneContent:
    """Give a tree as an outline with a row for each node, and any other model as in the app."""
    layout, predictor = context.text_layout(width), context.model.predictor
    if isinstance(predictor, HasTree):
        title, rows = "Tree", _tree_rows(TreeReader(context, predictor), layout)
    else:
        weights = context.model.own_weights
        if weights and is_regression_model(context.model.settings):  # the report has the table
            content = bars_pane(context, weights, width, HEIGHT, context.options.selected)
        else:
            content = model_pane(context, width, HEIGHT)
        # Of the captions, only these two say anything where there are no keys to press.
        is_printed = content.caption.startswith("page") or content.caption.endswith("scores")
        title = f"{content.title}, {content.caption}" if is_printed else content.title
        rows = [
            tuple((t, s.replace("reverse", "").strip()) for t, s in row) for row in content.rows
        ]
    return PaneContent(layout.text(title), tuple(crop(row, width) for row in rows))


def _tree_rows(reader: TreeReader, layout: TextLayout) -> list[Row]:
    root, (name, unit) = reader.node(0), reader.impurity_name()
    n_counts = len(root.counts) * (len(root.counts) <= MAX_CLASS_COLUMNS and layout.width >= 60)
    header = ["node", "rows"]
    header += [
        reader.short_label(i, max(7, (layout.width - 44) // n_counts)) for i in range(n_counts)
    ]
    max_depth, lines = _depth_that_fits(reader), list[list[Span]]()
    stack = [(0, 0, "", "")]
    while stack:
        index, depth, indent, branch = stack.pop()
        node = reader.node(index)
        text, style = (reader.question(node.split), "") if node.split else reader.prediction(node)
        is_folded = node.split and depth == max_depth
        if is_folded:
            text += f" (+{reader.n_leaves(index, 10**9):,} leaves)"
        figures = [
            number(node.rows),
            *map(number, node.counts[:n_counts]),
            impurity_text(node.impurity),
        ]
        figures.append(impurity_text(node.split.gain) if node.split else "")
        lines.append(
            [((indent + branch)[-layout.width // 3 :] + text, style), *((f, "") for f in figures)]
        )
        if node.split and not is_folded:
            indent += {"├": "│ ", "└": "  ", "": ""}[branch[:1]]
            last = len(node.children) - 1
            stack += [
                (
                    child,
                    depth + 1,
                    indent,
                    f"{'└' if i == last else '├'} {reader.branch(node.split, i)}: ",
                )
                for i, child in reversed(list(enumerate(node.children)))
            ]
    importances = importance_bars(reader.context)[:MAX_IMPORTANCES]
    return spaced(
        [
            layout.table([*header, name, "gain"], lines),
            _table(
                layout,
                ("Best splits at the root", f"gain ({unit})" if unit else "gain"),
                candidate_bars(reader, 0),
            ),
            _table(layout, ("Feature importance", "share of the gain"), importances),
        ]
    )


def _depth_that_fits(reader: TreeReader) -> int:
    """Return how many levels can be listed within `MAX_NODES`, which is at least one."""
    level, depth, total = [0], 0, 1
    while level := [child for index in level for child in reader.node(index).children]:
        total += len(level)
        if total > MAX_NODES:
            break
        depth += 1
    return max(depth, 1)


def _table(layout: TextLayout, header: tuple[str, str], bars: list[Bar]) -> list[Row]:
    return (
        layout.table(header, [[(bar.name + bar.suffix, ""), (bar.value, "")] for bar in bars])
        if bars
        else []
    )
