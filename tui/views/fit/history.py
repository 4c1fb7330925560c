"""The model at earlier steps of its run, from the recorded weights or by running it again."""

from dataclasses import replace

from fitscope.solvers.core.capabilities import HasObjective
from fitscope.solvers.training.model import Model

from ..context import ViewContext

MAX_REPLAYED_CELLS = 20_000
MAX_REPLAYED_SECONDS = 0.5


def why_no_history(context: ViewContext) -> str:
    """Return the reason that earlier steps cannot be shown, or "" if they can."""
    run = context.run
    if not run.settings.steps.iterative:
        return "the model is not iterative"
    if not run.history.positions and run.problem.design.size > MAX_REPLAYED_CELLS:
        return "the run is too large"
    return ""


def starting_model(context: ViewContext) -> Model | None:
    """Return the model at step 0, if earlier steps can be shown."""
    return (
        None if why_no_history(context) or not context.run.history.steps else model_at(context, 0)
    )


def earlier_steps(context: ViewContext, consecutive: int) -> list[int]:
    """Choose each of the first few steps, and then powers of two. Later ones only add to them."""
    history = context.run.history
    return [
        step
        for step, seconds in zip(history.steps, history.seconds, strict=False)
        if step < context.model.steps
        and (step <= consecutive or step.bit_count() == 1)
        and (history.positions or seconds <= MAX_REPLAYED_SECONDS or not step)
    ]


def model_at(context: ViewContext, step: int) -> Model:
    """Return the model at a step that the history recorded."""
    run, known = context.run, context.cached("earlier models", None, dict[int, Model])
    if step in known:
        return known[step]
    if run.history.positions and isinstance(run.stepper, HasObjective):
        theta = run.history.positions[run.history.steps.index(step)]
        predictor = run.stepper.landscape().predictor(theta)
        known[step] = replace(context.model, predictor=predictor, steps=step)
    else:
        replay = context.cached("replay", None, lambda: [run.replay()])
        if replay[0].steps > step:
            replay[0] = run.replay()
        replay[0].advance(step - replay[0].steps)
        known[step] = replay[0].snapshot()
    return known[step]
