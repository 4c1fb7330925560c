"""A model beside its stolen copy: their boundaries, their weights or their answers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitscope.solvers.attacks.extraction.study import ExtractionDetail
from fitscope.solvers.common.data import Floats, spaced_rows
from fitscope.solvers.common.formatting import count
from fitscope.solvers.core.capabilities import Linear
from fitscope.solvers.training.model import Model

from ...plots.axis import Axis, of_categories, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..fit.feature_slice import JITTER
from ..images.weights import SATURATED
from ..sampling import sample_rows
from .attacked import Attacked
from .captions import class_name, figure
from .context import clean_slice
from .image_rows import Tile, image_rows
from .plot import AttackPlot
from .weights import weight_images

MAX_POINTS = 400
MIN_IMAGE_WIDTH = 15
HEADING_ROWS = 4


def extraction_picture(attacked: Attacked[ExtractionDetail]) -> PaneContent:
    detail, model = attacked.detail, attacked.victim.model
    agreement = f"agreement {figure(attacked.row.get('agreement'))}"
    caption = attacked.first_that_fits(
        f"{count(len(detail.queries), 'query')}: {agreement} on held-out rows", agreement
    )
    train = attacked.victim.train
    if len(train.columns) <= (2 if train.n_classes else 1) or attacked.base.options.axes:
        return _boundaries(attacked, caption)
    own, copied = _weights(model), _weights(detail.copy)
    # A retrained copy scales its terms in its own way, so its weights are in other units.
    if own is None or copied is None or detail.copy.preprocessor is not model.preprocessor:
        return _answers(attacked, caption)
    if content := _weight_images(attacked, caption):
        return content
    chart = _diagonal(attacked, spanning("weight", own, copied, pad=0.03), ["a weight"])
    shown = sample_rows(own.size, MAX_POINTS)
    marker, style = chart.palette.marker(0), chart.palette.colour(0)
    chart.points(own.ravel()[shown], copied.ravel()[shown], marker, style, "a weight")
    return chart.render("The copy's weights against the model's", caption)


def _boundaries(attacked: Attacked[ExtractionDetail], caption: str) -> PaneContent:
    detail, victim = attacked.detail, attacked.victim
    named = ["model", "copy", "they disagree", "queries"]
    context, slice_ = (
        attacked.context(detail.queries, victim.model),
        clean_slice(attacked.base, victim),
    )
    plot = AttackPlot(context, slice_, attacked.size, [detail.queries], named)
    plot.draw_rows("queries")
    plot.draw_both(named[0], detail.copy, named[1], named[2])
    return plot.render("The model, the queries to it, and its copy", caption)


def _weights(model: Model) -> Floats | None:
    """Return classes by terms, less their mean over the classes, which changes no answer."""
    weights = model.predictor.weights() if isinstance(model.predictor, Linear) else None
    if weights is None:
        return None
    coefficients = weights.coefficients
    centred: Floats = coefficients - coefficients.mean(axis=0) * (len(coefficients) > 1)
    return centred


def _weight_images(attacked: Attacked[ExtractionDetail], caption: str) -> PaneContent | None:
    """Draw the weights of a few classes, with the copy's under the model's."""
    victim, model = attacked.victim, attacked.victim.model
    both = [weight_images(attacked.context(victim.train, m)) for m in (model, attacked.detail.copy)]
    if both[0] is None or both[1] is None:
        return None
    images = np.array(both)
    n_images = images.shape[1]
    images -= images.mean(axis=1, keepdims=True) * (n_images > 1)
    images /= np.quantile(np.abs(images[0]), SATURATED) or 1
    # Two square images, one above the other, are each about as many columns wide as both are tall.
    each_width = max(MIN_IMAGE_WIDTH, attacked.height - HEADING_ROWS)
    n_shown = min(n_images, max(attacked.width // each_width, 1))
    shown = (attacked.example + np.arange(n_shown)) % n_images
    names = [f": {model.target.categories[c]}" for c in model.trained_classes if n_images > 1]
    rows = [
        [Tile(whose + (names[i] if names else ""), own[i], "signed") for i in shown]
        for whose, own in zip(("Model", "Copy"), images, strict=True)
    ]
    rows = rows if n_images > 1 else [rows[0] + rows[1]]
    some = f", for {n_shown} of {n_images} classes" * (n_shown < n_images)
    chart = image_rows(attacked.layout, attacked.height, rows)
    return chart.render(f"The model's weights and the copy's{some}", caption)


def _answers(attacked: Attacked[ExtractionDetail], caption: str) -> PaneContent:
    """Place held-out rows by what the model and the copy say of them."""
    victim, target = attacked.victim, attacked.victim.model.target
    X = victim.held_out.X[spaced_rows(len(victim.held_out), MAX_POINTS)]
    own, copied = (model.predict_encoded(X) for model in (victim.model, attacked.detail.copy))
    x, y, agrees = own.values, copied.values, own.values == copied.values
    if not target.categories:
        axis, agrees = spanning(target.name, x, y, pad=0.03), np.ones(len(x), bool)
    elif len(target.categories) > 2 or own.probabilities is None or copied.probabilities is None:
        axis = of_categories("class", target.categories)
        x, y = np.array([x, y]) + JITTER * np.random.default_rng(0).uniform(-0.5, 0.5, (2, len(x)))
    else:
        axis = Axis(0, 1, f"P({class_name(1, target)})")
        x, y = own.probabilities[:, 1], copied.probabilities[:, 1]
    labels = "a held-out row", "they disagree"
    chart = _diagonal(attacked, axis, labels)
    palette = chart.palette
    chart.points(x[agrees], y[agrees], palette.symbol("•", "o"), palette.colour(0), labels[0])
    if not agrees.all():
        chart.points(x[~agrees], y[~agrees], palette.symbol("×", "x"), palette.bad, labels[1])
    return chart.render("The copy's answers against the model's", caption)


def _diagonal(attacked: Attacked[ExtractionDetail], axis: Axis, labels: Sequence[str]) -> Chart:
    """Start a chart of the copy's values against the model's, with the line of equality."""
    x, y = (replace(axis, name=f"{whose} {axis.name}") for whose in ("model's", "copy's"))
    chart = attacked.base.chart(*attacked.size, x, y, [*labels, "equal"])
    ends = [axis.low, axis.high]
    chart.line(ends, ends, chart.palette.faint, "equal")
    return chart
