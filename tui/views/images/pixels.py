"""From one value for each term of the design to the image that they make."""

from fitscope.solvers.common.data import Floats

from ..context import ViewContext


def as_image(context: ViewContext, values: Floats) -> Floats | None:
    """Arrange values, such as one neuron's weights, as rows of pixels, if that is what they are."""
    shape = context.prepared.source.image
    return values.reshape(shape) if shape and len(values) == shape[0] * shape[1] else None
