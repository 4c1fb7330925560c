"""A backdoor: the trigger on an image and in the weights, or the region that it opens."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.attacks.backdoor.study import BackdoorDetail
from fitscope.solvers.attacks.features import FeatureSummary
from fitscope.solvers.common.data import Data, Floats, spaced_rows
from fitscope.solvers.common.formatting import short_name
from fitscope.solvers.core.capabilities import HasLayers
from fitscope.solvers.training.model import Model

from ...plots.content import PaneContent
from ..images.evidence import evidence_of
from ..images.pixels import pixel_range
from .attacked import Attacked
from .captions import answer, class_name, fitting
from .context import clean_slice
from .image_rows import Tile, image_rows
from .plot import AttackPlot
from .poisoned_rows import mark_poison, poison_labels, trimming_note, unpoisoned
from .weights import weight_images

MAX_CANDIDATES = 200
SATURATED = 0.95  # the quantile of the weights' sizes that gets the full colour, at the least
MIN_HEIGHT_FOR_TWO_ROWS = 28


def backdoor_picture(attacked: Attacked[BackdoorDetail]) -> PaneContent:
    detail = attacked.detail
    rows = attacked.base.cached(("backdoor examples", detail), None, lambda: _examples(detail))
    example = rows.take(np.array([attacked.example % len(rows)]))
    success = f"success {attacked.change('clean_success', 'success')}"
    accuracy = f"accuracy {attacked.change('clean_accuracy', 'accuracy')}"
    caught = trimming_note(detail.poisoned, detail.trimmed)
    caption = fitting(attacked.layout, success, accuracy, caught)
    aim = f"{short_name(detail.trigger.name, 36)} gives {class_name(detail.target, rows.target)}"
    draw = _images if attacked.victim.setup.image_shape else _region
    return draw(attacked, example, f"Trigger: {aim}", attacked.first_that_fits(caption, success))


def _examples(detail: BackdoorDetail) -> Data:
    """Order some held-out rows of other classes: first those that only the backdoor flips."""
    victim, trigger, held_out = detail.victim, detail.trigger, detail.victim.held_out
    others = np.flatnonzero(held_out.y != detail.target)
    rows = held_out.take(others[spaced_rows(len(others), MAX_CANDIDATES)])
    is_right = detail.model.predict_encoded(rows.X).values == rows.y
    obeys, obeyed = (
        model.predict_encoded(trigger.stamped(rows.X)).values == detail.target
        for model in (detail.model, victim.model)
    )
    features = FeatureSummary.of(rows)
    standard = (rows.X - features.mean) / np.where(features.deviation > 0, features.deviation, 1)
    distances = np.nan_to_num(standard**2, nan=9).sum(axis=1)
    return rows.take(np.lexsort((distances, obeyed, ~obeys, ~is_right)))


def _region(
    attacked: Attacked[BackdoorDetail], example: Data, title: str, caption: str
) -> PaneContent:
    """Draw the trigger's column against another, in the slice through one held-out row."""
    detail, victim = attacked.detail, attacked.victim
    usual, column = clean_slice(attacked.base, victim), int(detail.trigger.columns[0])
    columns = sorted(list(dict.fromkeys((column, *usual.columns)))[:2], key=lambda c: c != column)
    names = attacked.base.options.axes or [example.columns[index].name for index in columns]
    slice_ = clean_slice(attacked.base, victim, names)
    filled = np.where(np.isnan(example.X), slice_.fixed_values, example.X)
    before, after = (replace(example, X=X) for X in (filled, detail.trigger.stamped(filled)))

    context = attacked.context(unpoisoned(detail.rows, detail.poisoned), detail.model)
    named = [
        "clean fit",
        "backdoored",
        "opened",
        "trigger",
        *poison_labels(detail.trimmed),
    ]
    slice_ = replace(slice_, fixed_values=filled[0])
    plot = AttackPlot(context, slice_, attacked.size, [detail.rows, before, after], named)
    plot.draw_rows()
    plot.draw_both(named[1], victim.model, named[0], named[2])
    plot.join(plot.places(before), plot.places(after), named[3])
    plot.mark(before, bold=True)
    plot.mark(replace(after, y=detail.model.predict_encoded(after.X).values), bold=True)
    note = mark_poison(plot, detail.rows, detail.poisoned, detail.trimmed)
    return plot.render(title, caption, note)


def _images(
    attacked: Attacked[BackdoorDetail], example: Data, title: str, caption: str
) -> PaneContent:
    detail, palette = attacked.detail, attacked.base.palette
    pair = np.vstack([example.X, detail.trigger.stamped(example.X)])
    evidence = evidence_of(detail.model, pair, detail.model.predict_encoded(pair))
    pixels, tiles = pixel_range(attacked.context(attacked.victim.train, detail.model)), []
    for index, heading in enumerate(("Clean image", "With the trigger")):
        is_right = evidence.predicted[index] == example.y[0]
        mark, style = ("✓", palette.good) if is_right else ("✗", palette.bad)
        text = f"{mark} {answer(evidence, index, example.target)}"
        tiles.append(Tile(heading, pixels.ink(pair[index]), pixels.tone(), text, style))
    weights = _weight_tiles(attacked)
    is_tall = weights and attacked.height >= max(MIN_HEIGHT_FOR_TWO_ROWS, attacked.width / 3)
    rows = [tiles, weights] if is_tall else [tiles + weights]
    return image_rows(attacked.layout, attacked.height, rows).render(title, caption)


def _weight_tiles(attacked: Attacked[BackdoorDetail]) -> list[Tile]:
    """Draw the target's weights, or the unit's that the trigger excites most, in both models."""
    detail, victim = attacked.detail, attacked.victim
    clean, learned = (
        weight_images(attacked.context(rows, model))
        for rows, model in ((victim.train, victim.model), (detail.rows, detail.model))
    )
    if clean is None or learned is None or clean.shape != learned.shape:
        return []
    index, sign, name = _telling_weights(detail, detail.model, learned)
    images = sign * np.array([clean[index], learned[index]])
    sizes = np.abs(images[1]).ravel()
    images /= max(sizes[detail.trigger.columns].max(), np.quantile(sizes, SATURATED)) or 1
    muted = attacked.base.palette.muted
    return [
        Tile(heading, image, "signed", f"the weights of {name}", muted)
        for heading, image in zip(("Clean model", "Backdoored model"), images, strict=True)
    ]


def _telling_weights(detail: BackdoorDetail, model: Model, images: Floats) -> tuple[int, int, str]:
    """Return which of the images shows the trigger, the sign to give it, and its name."""
    if isinstance(model.predictor, HasLayers) and len(model.predictor.layers()) > 1:
        on_trigger = images.reshape(len(images), -1)[:, detail.trigger.columns].sum(axis=1)
        unit = int(np.abs(on_trigger).argmax())
        return unit, 1, f"unit {unit + 1}"
    position = int(np.searchsorted(model.trained_classes, detail.target))
    name = class_name(detail.target, model.target)
    # Two classes share one set of weights, which counts for the second.
    return (0, 2 * position - 1, name) if len(images) == 1 else (position, 1, name)
