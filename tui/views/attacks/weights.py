"""The weights of a model of images."""

import numpy as np

from fitscope.solvers.common.data import Floats

from ..context import ViewContext
from ..images.pixels import as_image
from ..images.weights import has_weight_images, input_weights


def weight_images(context: ViewContext) -> Floats | None:
    """Return an image for each class or unit, if the model has a weight for each pixel."""
    if not has_weight_images(context) or (weights := input_weights(context)) is None:
        return None
    return np.array([as_image(context, each) for each in weights])
