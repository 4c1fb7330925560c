"""The inside of a model: whichever of weights, vectors, a tree, densities and members it holds."""

import numpy as np

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core import capabilities as can

from ...plots.axis import of_categories, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent, Row
from ...plots.text_layout import BLANK, TextLayout, spaced
from ..context import ViewContext
from .tree import outline
from .weights import bar_rows, importance_rows, weight_blocks

MOST_VECTORS = 200
MOST_DENSITIES = 8
MEMBERS_AROUND = 50


def model(scene: ViewContext, width: int, height: int) -> PaneContent:
    predictor, page = scene.model.predictor, scene.page(width)
    if isinstance(predictor, can.HasTree):
        return _tree(scene, page, predictor)
    if isinstance(predictor, can.Ensemble):
        return _members(scene, page, predictor)
    if isinstance(predictor, can.Generative):
        return _densities(scene, predictor, width, height)
    blocks, title = weight_blocks(scene, page), "Weights"
    if isinstance(predictor, can.HasSupportVectors):
        blocks, title = [*blocks, _vectors(scene, page, predictor.support())], "Support vectors"
    if not blocks:
        blocks, title = [page.paragraph(scene.model.settings.model_spec.help)], "Model"
        blocks.append(page.paragraph(summary(scene), "bold"))
    return PaneContent(title, tuple(spaced(blocks)))


def summary(scene: ViewContext) -> str:
    """The model's few plain figures, on one line."""
    predictor = scene.model.predictor
    facts = predictor.summary() if isinstance(predictor, can.HasSummary) else {}
    return ", ".join(
        f"{key.replace('_', ' ')} {number(value) if isinstance(value, float) else value}"
        for key, value in facts.items()
        if isinstance(value, int | float | str)
    )


def _tree(scene: ViewContext, page: TextLayout, tree: can.HasTree) -> PaneContent:
    stepper = scene.run.stepper
    # After early stopping the model is an earlier tree than the stepper's.
    current = isinstance(stepper, can.HasSplitCandidates) and scene.run.best_step is None
    rivals = stepper.candidates if current and isinstance(stepper, can.HasSplitCandidates) else None
    found = outline(scene, page, tree, scene.options.selected, rivals)
    rows = spaced([found.rows, importance_rows(scene, page)])
    return PaneContent("Tree", tuple(rows), None, found.focus_row, tuple(found.routes))


def _members(scene: ViewContext, page: TextLayout, ensemble: can.Ensemble) -> PaneContent:
    members, palette = ensemble.members(), scene.palette
    rows = spaced([importance_rows(scene, page), [(("Members and their weights", palette.muted),)]])
    if not members:
        return PaneContent("Ensemble", (*rows, (("None yet.", ""),)))
    chosen = min((*scene.options.selected, 0)[0], len(members) - 1)
    first = max(0, chosen - MEMBERS_AROUND)
    shown = range(len(members))[first : first + 2 * MEMBERS_AROUND]
    entries = [
        (f"{i + 1:>3} {members[i].label}", number(members[i].weight, 3), abs(members[i].weight))
        for i in shown
    ]
    focus = 0
    for index, (head, bar) in zip(shown, bar_rows(page, entries, palette.colour(2)), strict=True):
        rows.append(((head[0], "reverse" if index == chosen else ""), bar))
        if index == chosen:
            if isinstance(member := ensemble.member(index), can.HasTree):
                inside = outline(scene, scene.page(page.width - 4), member, None).rows
                rows += [(("    ", ""), *row) for row in inside[:7]]
                rows += [((page.text("    …"), palette.muted),)] * (len(inside) > 7)
            focus = len(rows) - 1
    title = f"Ensemble of {len(members):,}"
    return PaneContent(
        title, tuple(rows), None, focus if chosen else 0, tuple((index,) for index in shown)
    )


def _vectors(scene: ViewContext, page: TextLayout, support: can.Support) -> list[Row]:
    train, palette = scene.prepared.train, scene.palette
    bounded = int(np.count_nonzero(support.multipliers >= support.box))
    note = (
        f"{len(support.rows):,} of {count(len(train), 'row')} hold the model up, and {bounded:,} "
        f"have their multiplier α at the bound C = {number(support.box)}."
    )
    columns = train.columns[: max(0, (page.width - 36) // 11)]
    order = np.argsort(-support.multipliers, kind="stable")[:MOST_VECTORS]
    lines = [
        [
            (
                cell_text(train.y[row], train.target),
                palette.colour(int(train.y[row]) * bool(train.n_classes)),
            ),
            (str(scene.prepared.rows["train"][row]), palette.muted),
            *(
                (page.truncate(cell_text(x, c), 9), "")
                for x, c in zip(train.X[row], columns, strict=False)
            ),
            (number(alpha), "bold"),
            (page.bar(alpha / support.multipliers.max(), 8).ljust(8), palette.accent),
        ]
        for row, alpha in zip(support.rows[order], support.multipliers[order], strict=True)
    ]
    header = [
        train.target.name,
        "row",
        *(page.truncate(column.name, 9) for column in columns),
        "α",
        "",
    ]
    return [*page.paragraph(note), BLANK, *page.table(header, lines)]


def cell_text(value: float, column: Column) -> str:
    if np.isnan(value):
        return "missing"
    return column.categories[int(value)] if column.categories else number(value)


def _densities(scene: ViewContext, classes: can.Generative, width: int, height: int) -> PaneContent:
    preprocessor, palette = scene.model.preprocessor, scene.palette
    terms, codes = preprocessor.terms, scene.model.trained_classes[:MOST_DENSITIES]
    index = min((*scene.options.selected, 0)[0], len(terms) - 1)
    term, cells = terms[index], scene.run.problem.design[:, index]
    if term.categories:
        x = values = np.arange(len(term.categories), dtype=np.float64)
        axis, densities = of_categories(term.name, term.categories), classes.density(index, values)
    else:
        reach = spanning("", cells, pad=0.15)
        values = np.linspace(reach.low, reach.high, max(width, 2))
        x = np.array([preprocessor.unscale(index, value) for value in values])
        axis = spanning(term.name, x)
        with np.errstate(all="ignore"):
            densities = classes.density(index, values) * (values[-1] - values[0]) / (x[-1] - x[0])
    name = "probability" if term.categories else "density"
    names, priors = scene.model.target.categories, classes.priors()
    labels = [f"{names[code]} {prior:.0%}" for code, prior in zip(codes, priors, strict=False)]
    chart = Chart(
        scene.options.terminal, width, height, axis, spanning(name, densities, [0]), labels
    )
    for place, (code, label) in enumerate(zip(codes.tolist(), labels, strict=True)):
        style, heights = palette.colour(code), densities[place]
        if term.categories:
            beside = x + 0.6 * ((place + 0.5) / len(codes) - 0.5)
            stems = np.column_stack([0 * heights, heights, np.nan * heights]).ravel()
            chart.line(np.repeat(beside, 3), stems, style)
            chart.points(beside, heights, palette.marker(code), style, label)
        else:
            chart.line(x, heights, style)
            chart.points(x[heights.argmax()], heights.max(), palette.marker(code), style, label)
    drawn = chart.picture(f"Each class on feature {index + 1} of {len(terms):,}")
    return PaneContent(drawn.title, drawn.rows, items=tuple((i,) for i in range(len(terms))))
