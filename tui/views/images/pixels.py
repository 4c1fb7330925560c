"""The data's pixels: their range, their strokes, and the image that a design's terms make."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.core.capabilities import HasLayers

from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..context import ViewContext
from ..sampling import sample_rows
from .image_chart import Tone

SAMPLE_ROWS = 300
MIN_BACKGROUND = 0.3  # of the pixels, for the images to be strokes and not photographs
MIN_DEVIATION = 0.4  # of the largest, below which a pixel is rarely lit
MAX_OFF_CENTRE = 0.02  # of a side: the deviation of the centres of mass of images that were centred


def as_image(context: ViewContext, values: Floats) -> Floats | None:
    """Arrange one value for each input of the model as rows of pixels, if it has any.

    The values of powers, products and sines are left out, and a pixel that is no input gets 0.
    """
    if (shape := context.prepared.source.image) is None:
        return None
    n_inputs, inputs, pixels = context.cached("pixel inputs", None, lambda: _pixel_inputs(context))
    if len(values) != n_inputs or not len(pixels):
        return None
    image = np.zeros(shape[0] * shape[1])
    image[pixels] = values[inputs]
    return image.reshape(shape)


def _pixel_inputs(context: ViewContext) -> tuple[int, Ints, Ints]:
    """Count the model's inputs, and return those that are plain pixels, and which pixels."""
    model, predictor = context.model, context.model.predictor
    columns, terms = model.preprocessor.columns, model.preprocessor.terms
    if not (isinstance(predictor, HasLayers) and model.settings.model.get("inputs")):
        return len(terms), np.arange(len(columns)), np.arange(len(columns))  # powers come later
    pixel_of = {column.name: index for index, column in enumerate(columns)}
    n_inputs = len(predictor.layers()[0].weights)
    names = (predictor.unit_name(0, unit, terms, model.target) for unit in range(n_inputs))
    pixels = np.array([pixel_of.get(name, -1) for name in names])
    return n_inputs, np.flatnonzero(pixels >= 0), pixels[pixels >= 0]


@dataclass(frozen=True, eq=False)
class PixelRange:
    """How the training images use their values. Ink runs from 0 at `blank` to 1 at `full`."""

    shape: tuple[int, int]
    blank: float
    full: float
    has_background: bool
    stroke_width: float
    """In pixels."""
    mean_ink: Floats
    centre: Floats | None
    """The row and the column of every image's centre of mass, if they were centred like MNIST."""
    varies: NDArray[np.bool_]
    """Which pixels differ much from one image to another."""

    def tone(self, is_mistake: bool = False) -> Tone:
        """Choose the shades. A photograph must not become its negative in the light theme."""
        if not self.has_background:
            return "brightness"
        return "mistake" if is_mistake else "ink"

    def ink(self, rows: Floats) -> Floats:
        """Turn rows of features into images of ink. A missing pixel is blank."""
        return _ink(rows, self.shape, self.blank, self.full)

    def values(self, ink: Floats) -> Floats:
        """Turn an image of ink into a row of features."""
        return self.blank + (self.full - self.blank) * ink.ravel()


def _ink(rows: Floats, shape: tuple[int, int], blank: float, full: float) -> Floats:
    ink = np.clip(np.nan_to_num((rows - blank) / (full - blank)), 0, 1)
    return ink.reshape(*rows.shape[:-1], *shape)


def pixel_range(context: ViewContext) -> PixelRange:
    """Measure a sample of the training images."""
    return context.cached("pixel range", None, lambda: _measure(context))


def _measure(context: ViewContext) -> PixelRange:
    train, shape = context.prepared.train, context.prepared.source.image
    assert shape is not None
    rows = train.X[sample_rows(len(train), SAMPLE_ROWS)]
    known = np.append(rows[~np.isnan(rows)], [0.0] * bool(np.isnan(rows).all()))
    low, high = np.quantile(known, [0.002, 0.998], method="nearest")  # a wild cell dims no image
    if low == high:
        low, high = known.min(), max(known.max(), known.min() + max(abs(low), 1))
    margin = (high - low) / 10
    near_low, near_high = np.mean(known <= low + margin), np.mean(known >= high - margin)
    has_background = bool(max(near_low, near_high) >= MIN_BACKGROUND)
    blank, full = (high, low) if has_background and near_high > near_low else (low, high)
    ink = _ink(rows, shape, blank, full)
    # A stroke of width w and length l has the area w·l, and an outline of about 2·l.
    padded = np.pad(ink, ((0, 0), (1, 1), (1, 1)))
    outline = np.hypot(np.diff(padded, axis=1)[:, :, 1:], np.diff(padded, axis=2)[:, 1:]).sum()
    width = np.clip(2 * ink.sum() / max(outline, 1e-9), 1, max(min(shape) / 4, 1))
    centres = centre_of_mass(ink)
    is_centred = has_background and (centres.std(axis=0) < MAX_OFF_CENTRE * np.array(shape)).all()
    centre = centres.mean(axis=0) if is_centred else None
    ends, deviations = (float(blank), float(full)), ink.std(axis=0)
    varies = deviations >= MIN_DEVIATION * deviations.max()
    return PixelRange(shape, *ends, has_background, float(width), ink.mean(axis=0), centre, varies)


def centre_of_mass(ink: Floats) -> Floats:
    """Return the row and the column of the centre of an image's ink, or of each of several."""
    moments = np.einsum("...ij,kij->...k", ink, np.indices(ink.shape[-2:]))
    centres: Floats = moments / np.maximum(ink.sum(axis=(-2, -1)), 1e-9)[..., None]
    return centres


def without_images(context: ViewContext, title: str, width: int, height: int) -> PaneContent:
    """Say that a pane is for images, and how to get some."""
    message = (
        "This picture is for images. Choose the data set digits, or if the features of your "
        "table are pixels, set data.image to their height and width, such as 28x28."
    )
    return notice(title, message, context.text_layout(width), height)
