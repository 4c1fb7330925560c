"""The weights of a model of images."""

import numpy as np

from fitscope.solvers.common.data import Floats

from ..context import ViewContext
from ..images.pixels import as_image
from ..images.weights import has_weight_images, input_weights
from ..sampling import sample_rows

MAX_ROWS = 2000
MIN_DEVIATION = 0.15  # of the largest


def weight_images(context: ViewContext) -> Floats | None:
    """Return an image for each class or unit, if the model has a weight for each pixel.

    A pixel that hardly varies in the context's rows is left blank. Its weight decides little, and
    without a penalty it can be so large that no other would show.
    """
    if not has_weight_images(context) or (weights := input_weights(context)) is None:
        return None
    rows = context.prepared.source.data.X
    images = np.array([as_image(context, each) for each in weights])
    deviations = np.nan_to_num(rows[sample_rows(len(rows), MAX_ROWS)]).std(axis=0)
    varies = deviations >= MIN_DEVIATION * deviations.max()
    return np.where(varies.reshape(images.shape[1:]), images, 0.0)
