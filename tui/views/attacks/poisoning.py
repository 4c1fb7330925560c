"""The poisoned rows, and the model that they bend beside the clean one."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.attacks.poisoning.study import PoisoningDetail, PoisoningStep
from fitscope.solvers.common.formatting import count, number, short_name
from fitscope.solvers.evaluation.metrics import metric_name

from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..images.grid import grid_for
from ..images.image_chart import ImageChart
from ..images.pixels import pixel_range
from ..images.tiles import MIN_SIDE_FOR_PAGES, draw_tiles
from .attacked import Attacked
from .captions import figure, fitting
from .context import clean_slice
from .plot import MOVE_COLOUR, AttackPlot
from .poisoned_rows import mark_poison, poison_labels, trimming_note, unpoisoned

MAX_TRAILS = 12
N_IMAGES = 12
MAX_NAME = 6
TITLES = {
    "random-flip": "Labels changed at random",
    "targeted-flip": "Labels changed where it hurts most",
    "gradient": "Poison moved by gradient",
}


def poisoning_picture(attacked: Attacked[PoisoningDetail]) -> PaneContent:
    detail, victim = attacked.detail, attacked.victim
    if victim.setup.image_shape and not attacked.base.options.axes:
        return _images(attacked)
    is_replay = attacked.replayed < 1 and bool(detail.steps)
    steps = _steps_until(detail.steps, attacked.replayed)
    model = steps[-1].model if is_replay else detail.model
    context = attacked.context(unpoisoned(detail.rows, detail.poisoned), model)
    is_poisoned = bool(len(detail.poisoned))
    fit = "poisoned fit" if is_poisoned else "this fit"
    named = ["clean fit", fit, "changed", *poison_labels(detail.trimmed)]
    plot = AttackPlot(
        context, clean_slice(attacked.base, victim), attacked.size, [detail.rows], named
    )
    plot.draw_rows()
    if is_replay:
        poison, none = steps[-1].poison, detail.trimmed[:0]
        note = mark_poison(plot, poison, np.arange(len(poison)), none)
        progress = f"step {len(steps) - 1} of {len(detail.steps) - 1}"
        caption = fitting(attacked.layout, progress, "the poison climbs the loss of the clean rows")
    else:
        note = mark_poison(plot, detail.rows, detail.poisoned, detail.trimmed)
        caption = _caption(attacked)
    plot.draw_both(named[1], victim.model, named[0], named[2])
    _draw_trails(plot, steps)
    return plot.render(
        TITLES[detail.method] if is_poisoned else "No row is poisoned", caption, note
    )


def _steps_until(steps: tuple[PoisoningStep, ...], fraction: float) -> tuple[PoisoningStep, ...]:
    """Return the steps so far. The rows of the last are on their way, and its fit is the nearer."""
    index, part = divmod(fraction * (len(steps) - 1), 1)
    if fraction >= 1 or len(steps) < 2:
        return steps
    start, end = steps[int(index) : int(index) + 2]
    poison = start.poison
    X = poison.X + part * (end.poison.X - poison.X)
    y = poison.y if poison.n_classes else poison.y + part * (end.poison.y - poison.y)
    moving = PoisoningStep(replace(poison, X=X, y=y), (start, end)[round(part)].model)
    return *steps[: int(index) + 1], moving


def _draw_trails(plot: AttackPlot, steps: tuple[PoisoningStep, ...]) -> None:
    if len(steps) < 2 or not plot.slice.columns:
        return
    rows = plot.some(np.arange(len(steps[0].poison)), MAX_TRAILS)
    places = np.array([plot.places(step.poison.take(rows)) for step in steps])
    # NaN after each row's last place breaks the line there.
    x, y = (np.vstack([places[:, axis], np.full(len(rows), np.nan)]).T.ravel() for axis in (0, 1))
    plot.chart.line(x, y, plot.palette.faded(MOVE_COLOUR, 0.75), "trail", behind=True)


def _caption(attacked: Attacked[PoisoningDetail]) -> str:
    detail, metric = attacked.detail, attacked.result.metric
    if not len(detail.poisoned):
        return f"{metric_name(metric)} {figure(attacked.row.get(f'validation.{metric}'))}"
    score = f"{metric_name(metric)} {attacked.change(f'clean.{metric}', f'validation.{metric}')}"
    whole = f"{count(len(detail.poisoned), 'poisoned row')}: {score}"
    trimmed = trimming_note(detail.poisoned, detail.trimmed)
    return attacked.first_that_fits(fitting(attacked.layout, whole, trimmed), score)


def _images(attacked: Attacked[PoisoningDetail]) -> PaneContent:
    """Draw some of the poisoned images, each with its true label and its false one."""
    detail, train = attacked.detail, attacked.victim.train
    if not len(detail.poisoned):
        message = "No row is poisoned. Raise attack.fraction."
        return notice("Poisoned images", message, attacked.layout, attacked.height)
    context, names = attacked.context(train, detail.model), train.target.categories

    def name(y: float) -> str:
        return short_name(names[int(y)], MAX_NAME) if names else number(y, 3)

    pixels, label_size = pixel_range(context), (2 * max(len(name(y)) for y in set(train.y)) + 5, 1)
    grid = grid_for(pixels.shape, *attacked.size, N_IMAGES, label_size, MIN_SIDE_FOR_PAGES)
    first = attacked.example * grid.capacity
    rows = np.roll(detail.poisoned, -first)[: grid.capacity]
    mark = context.palette.symbol(" ⊗", " @")
    labels = [
        f"{name(train.y[row])} → {name(detail.rows.y[row])}" + mark * (row in detail.trimmed)
        for row in rows
    ]
    chart = ImageChart(context.options.terminal, *attacked.size)
    images = pixels.ink(detail.rows.X[rows])
    draw_tiles(chart, context, images, labels, pixels.tone(), (), attacked.height)
    title = f"{len(rows)} of the poisoned images: true → false label"
    return chart.render(title + f",{mark} trimmed" * bool(len(detail.trimmed)), _caption(attacked))
