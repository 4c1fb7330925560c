"""The model, predictions, script or figure that the app asks for, as a file or a download."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from fitscope.presets.data.allowed_tables import check_tables
from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.training.loop import Run

from ..errors import describe_error
from ..figures.files import DrawPane, check_figure, figure_bytes, slide_content, write_figure
from .messages import Download, Export, Notification

FIGURE_WAIT_SECONDS = 1.0  # well within the time that the app gives a worker to take up a new run


def export(
    request: Export,
    prepared: PreparedExperiment,
    run: Run,
    draw_main: DrawPane,
    send: Callable[[Notification], None],
) -> str:
    """Write the file and return a sentence that says so. The app has asked about overwriting.

    A figure that takes long is finished in the background, and `send` gets its outcome.
    """
    if request.what == "figure":
        return _export_figure(Path(request.path), draw_main, send)
    from fitscope.presets.export.writing import write_atomically

    content, sentence = _file_content(request, prepared, run)
    write_atomically(request.path, content, force=True)
    return sentence


def download(
    request: Export, prepared: PreparedExperiment, run: Run, draw_main: DrawPane
) -> Download:
    """Make the file in memory, for a kiosk's visitor."""
    if request.what == "figure":
        check_figure(path := Path(request.path))
        content = figure_bytes(slide_content(draw_main), [path.suffix.removeprefix(".")])[0]
    else:
        content, _ = _file_content(request, prepared, run)
    return Download(request.path, content)


def _file_content(request: Export, prepared: PreparedExperiment, run: Run) -> tuple[bytes, str]:
    """Return a script, a model or its predictions, and the sentence to say once that is saved."""
    # These are imported only when needed, so that the first frame does not wait for them.
    from fitscope.presets.export.model_file import model_bytes
    from fitscope.presets.export.predictions import predict_table
    from fitscope.presets.export.script import script_for

    if request.what == "script":
        script = script_for(prepared).encode(errors="replace")
        return script, f"Wrote the scikit-learn script to {request.path}."
    unfinished = "" if run.ending else f", as it stood at {run.settings.steps.noun} {run.steps:,}"
    model = run.snapshot()
    if request.what == "model":
        return model_bytes(model, prepared), f"Saved the model to {request.path}{unfinished}."
    if model.status == "diverged":
        raise InputError(f"The run diverged, so there is nothing to predict. {model.message}")
    check_tables({"data.file": request.table})
    found = predict_table(model, prepared.source.reading, request.table)
    rows = count(len(found.prediction.values), "prediction")
    sentences = [f"Wrote {rows} of the model to {request.path}{unfinished}.", *found.warnings]
    return "".join(found.csv_parts(model.target.name)).encode(errors="replace"), " ".join(sentences)


def _export_figure(path: Path, draw_main: DrawPane, send: Callable[[Notification], None]) -> str:
    """Describe the pane now, and leave matplotlib to a thread: its first import can take long."""
    check_figure(path)
    content = slide_content(draw_main)

    def write() -> str:
        write_figure(path, content, force=True)
        return f"Saved the figure to {path}."

    def report(_: object) -> None:
        try:
            send(Notification(writing.result()))
        except Exception as error:
            send(Notification(describe_error(error), failed=True))

    executor = ThreadPoolExecutor(1)
    writing = executor.submit(write)
    executor.shutdown(wait=False)
    if wait([writing], FIGURE_WAIT_SECONDS).done:
        return writing.result()
    writing.add_done_callback(report)
    return f"Drawing the figure. It will be at {path} in a moment."
