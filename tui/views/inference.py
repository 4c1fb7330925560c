"""The standard errors of the run that is shown."""

from fitscope.presets.result import Result, inference_obstacle
from fitscope.solvers.linear.inference.table import Inference
from fitscope.solvers.linear.inference.validity import NoInferenceError

from .context import ViewContext


def expects_inference(context: ViewContext) -> bool:
    """Return whether the settings allow standard errors once the run has ended."""
    return inference_obstacle(context.prepared, context.run) is None


def inference_of(context: ViewContext) -> Inference | NoInferenceError:
    """Return them, or the reason that there are none. Nothing is computed while the run goes on."""
    if obstacle := inference_obstacle(context.prepared, context.run):
        return obstacle
    if context.model.status == "running":
        return NoInferenceError("the run has not ended", "")
    if context.is_hurried:
        return NoInferenceError("the run was interrupted", "")
    result = context.result or Result(context.prepared, context.run)
    state = context.model.steps, context.model.status
    return context.cached("inference", state, lambda: result.inference)
