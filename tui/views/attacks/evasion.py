"""The rows that an evasion attack flips: all of their moves on a plane, or one of them in full."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.attacks.evasion.study import EvasionDetail
from fitscope.solvers.attacks.features import FeatureSummary
from fitscope.solvers.common.data import Column, Floats, Ints
from fitscope.solvers.common.formatting import count, number, short_name
from fitscope.solvers.common.norms import norm_name

from ...plots.axis import spanning
from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..formatting import cell_text
from ..images.before_and_after import before_and_after
from ..images.evidence import Evidence, evidence_of
from ..images.pixels import pixel_range
from ..row_chart import RowChart, plot_rows
from .attacked import Attacked
from .captions import answer, fitting
from .context import clean_slice
from .plot import AttackPlot

CELLS_PER_MOVE = 80
MAX_NAME_WIDTH = 24


def shows_one_row(attacked: Attacked[EvasionDetail]) -> bool:
    """A move in many columns cannot be followed on a plane, unless the user asks for one."""
    return len(attacked.victim.train.columns) > 2 and not attacked.base.options.axes


def evasion_picture(attacked: Attacked[EvasionDetail]) -> PaneContent:
    distances = attacked.detail.distances
    flipped = np.flatnonzero((distances > 0) & (distances <= attacked.result.shown))
    if not shows_one_row(attacked):
        return _moves(attacked, flipped)
    # The first example is a typical one. If ε flips none, the nearest show how far it falls short.
    rows = flipped if len(flipped) else np.flatnonzero((distances > 0) & (distances < np.inf))
    if not len(rows):
        message = "The attack changed the class of no row that the model gets right."
        return notice("Evasion", message, attacked.layout, attacked.height)
    rows = rows[np.argsort(distances[rows], kind="stable")]
    return _one_row(attacked, rows[(len(flipped) // 2 + attacked.example) % len(rows)], flipped)


def _summary(attacked: Attacked[EvasionDetail], flipped: Ints) -> str:
    n_right = np.count_nonzero(attacked.detail.distances)
    epsilon = f"ε = {_length(attacked, attacked.result.shown)}"
    flips = f"{epsilon} flips {len(flipped):,} of {n_right:,}"
    accuracy = f"accuracy {attacked.change('clean_accuracy', 'accuracy')}" * bool(attacked.row)
    return attacked.first_that_fits(
        ": ".join(
            filter(None, (flips + " correct rows" * (not shows_one_row(attacked)), accuracy))
        ),
        accuracy or flips,
    )


def _length(attacked: Attacked[EvasionDetail], length: float) -> str:
    return number(length, 3) + " sd" * (attacked.detail.victim.config.units == "sd")


def _moves(attacked: Attacked[EvasionDetail], flipped: Ints) -> PaneContent:
    detail, victim = attacked.detail, attacked.victim
    moved = replace(detail.rows, X=detail.adversarial).take(flipped)
    context, label = attacked.context(detail.rows, victim.model), "flipped to here"
    slice_ = clean_slice(attacked.base, victim)
    plot = AttackPlot(context, slice_, attacked.size, [detail.rows, moved], ["move", label])
    plot.draw_rows()
    plot.draw_model()

    chosen = plot.some(
        np.arange(len(flipped)), plot.chart.rows * plot.chart.columns // CELLS_PER_MOVE
    )
    rows, moved = detail.rows.take(flipped[chosen]), moved.take(chosen)
    starts, ends = plot.places(rows), plot.places(moved)
    if len(slice_.columns) == 1:  # moves along one line would cover each other
        heights = np.linspace(0.1, 0.9, len(rows))
        starts, ends = (starts[0], heights), (ends[0], heights)
    if len(rows):
        plot.join(starts, ends, "move")
    plot.mark(moved, ends, plot.palette.symbol("×", "*"), label, bold=True)
    plot.mark(rows, starts)
    some = f", {len(rows)} of {len(flipped):,} drawn" * (len(rows) < len(flipped))
    title = f"The nearest flips in {norm_name(detail.attacker.threat.norm)}"
    return plot.render(title, _summary(attacked, flipped), some)


def _one_row(attacked: Attacked[EvasionDetail], index: int, flipped: Ints) -> PaneContent:
    detail, model = attacked.detail, attacked.victim.model
    pair = np.array([detail.rows.X[index], detail.adversarial[index]])
    evidence = evidence_of(model, pair, model.predict_encoded(pair))
    norm = norm_name(detail.attacker.threat.norm)
    size = f"{_length(attacked, detail.distances[index])} in {norm}"
    size += ", beyond ε" * (not len(flipped))
    if not attacked.victim.setup.image_shape:
        return _changes(attacked, pair, evidence, size, _summary(attacked, flipped))
    pixels = pixel_range(attacked.context(attacked.victim.train, model))
    before, after = pixels.ink(pair)
    return before_and_after(
        attacked.layout,
        attacked.height,
        before,
        after,
        evidence,
        model.target.categories,
        true_class=int(detail.rows.y[index]),
        notes=[size],
        tone=pixels.tone(),
        title="The smallest change found that flips an image",
        caption=_summary(attacked, flipped),
    )


def _changes(
    attacked: Attacked[EvasionDetail], pair: Floats, evidence: Evidence, size: str, caption: str
) -> PaneContent:
    """Draw a bar for each of the columns that moved furthest, in standard deviations."""
    layout, train = attacked.layout, attacked.victim.train
    deviations = attacked.base.cached(
        ("deviations", attacked.victim), None, lambda: FeatureSummary.of(train).deviation
    )
    changes = np.nan_to_num(pair[1] - pair[0]) / np.where(deviations > 0, deviations, 1)
    n_changed = int(np.count_nonzero(changes))
    n_shown = min(len(changes), plot_rows(layout, attacked.height))
    columns = np.argsort(-np.abs(changes), kind="stable")[:n_shown]
    names = [train.columns[column].name for column in columns]
    bars = RowChart(
        layout,
        attacked.height,
        spanning("change in standard deviations", [0], np.abs(changes)),
        [layout.truncate(name, min(MAX_NAME_WIDTH, layout.width // 3)) for name in names],
        f"{n_shown} of {n_changed:,} changes"
        if n_shown < n_changed
        else count(n_changed, "change"),
        texts=[_from_to(pair[0, c], pair[1, c], train.columns[c]) for c in columns],
    )
    for colour, (sign, label) in enumerate(((-1, "lowered"), (1, "raised"))):
        own = np.flatnonzero(np.sign(changes[columns]) == sign)
        bars.bars(own, 0, np.abs(changes[columns[own]]), bars.chart.palette.colour(colour), label)
    for row, column in enumerate(columns):
        bars.write(row, abs(changes[column]))
    answers = " → ".join(answer(evidence, index, train.target) for index in range(2))
    return bars.chart.render(fitting(layout, f"One row: {answers}", f"moved {size}"), caption)


def _from_to(before: float, after: float, column: Column) -> str:
    """Write two values with enough digits to tell them apart."""
    if before == after or np.isnan(before):
        return f"{short_name(cell_text(before, column), MAX_NAME_WIDTH // 2)}, unchanged"
    digits = next((n for n in range(3, 9) if number(before, n) != number(after, n)), 3)
    return f"{number(before, digits)} → {number(after, digits)}"
