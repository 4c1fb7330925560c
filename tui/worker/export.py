"""Writing the model or the script that the app asks for."""

from collections.abc import Callable

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.training.loop import Run

from ..plots.content import PaneContent, TerminalStyle
from .messages import Export


def export(
    request: Export,
    prepared: PreparedExperiment,
    run: Run,
    draw_main: Callable[[TerminalStyle, int, int], PaneContent] | None = None,
) -> str:
    """Write the file and return a sentence that says so. The app has asked about overwriting."""
    # These are imported only when needed, so that the first frame does not wait for them.
    from fitscope.presets.export.model_file import save_model
    from fitscope.presets.export.script import script_for
    from fitscope.presets.export.writing import write_atomically

    if request.what == "script":
        write_atomically(request.path, script_for(prepared), force=True)
        return f"Wrote the scikit-learn script to {request.path}."
    save_model(run.snapshot(), prepared, request.path, force=True)
    unfinished = "" if run.ending else f", as it stood at {run.settings.steps.noun} {run.steps:,}"
    return f"Saved the model to {request.path}{unfinished}."
