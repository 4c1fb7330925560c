"""The report of one run. It ends with the outcome, which is what stays on the screen."""

from dataclasses import replace
from typing import TYPE_CHECKING

from fitscope.presets.export.command import set_flags
from fitscope.presets.result import Result
from fitscope.solvers.common.formatting import count, duration
from fitscope.solvers.core.capabilities import HasLayers
from fitscope.solvers.core.contract import STALLED

from ...plots.content import Row, TerminalStyle
from ...plots.text_layout import LABEL_WIDTH, TextLayout, spaced
from .introduction import introduction
from .panes import context_of, plots, text_pane
from .parameters import parameter_rows
from .scores import score_rows

if TYPE_CHECKING:
    from fitscope.presets.studies import StudyResult

STATUS_STYLES = {"converged": "green", "early-stopped": "green", "diverged": "red", "error": "red"}


def report(
    result: Result, study: "StudyResult | None", terminal: TerminalStyle, width: int
) -> list[Row]:
    """Lay out the whole report in rows of this width."""
    layout, prepared = TextLayout(terminal, width), result.prepared
    context = context_of(result, terminal)
    tab = prepared.view["tab"]
    blocks = [introduction(prepared, layout), *plots(context, layout, tab)]
    if not result.diverged:
        # A model with no coefficients is shown by its tree, its support vectors or its members.
        is_drawn = isinstance(result.model.predictor, HasLayers)  # among the plots
        if (tab == "model" or result.model.coefficients is None) and not is_drawn:
            blocks.append(text_pane("model", context, layout))
        blocks += [parameter_rows(result, layout), score_rows(result, layout)]
    if tab in ("explain", "data"):
        blocks.append(text_pane(tab, context, layout))
    if study:
        from .study import StudyPanes

        own = tuple(text for text in study.warnings if text not in result.warnings)
        blocks.append(StudyPanes(replace(study, warnings=own), result.experiment).report(layout))
    return spaced([*blocks, _outcome_rows(result, layout)])


def _outcome_rows(result: Result, layout: TextLayout) -> list[Row]:
    model, run, diagnosis = result.model, result.run, result.diagnosis
    steps = (
        f"{count(model.steps, run.settings.steps.noun)}, " if run.settings.steps.iterative else ""
    )
    status = f"{model.status} ({steps}{duration(run.seconds)})"
    style = f"bold {STATUS_STYLES.get(model.status, 'yellow')}"
    rows = [layout.heading("Outcome")]
    rows += layout.labelled(("Status", "bold"), [(status, style), (_status_text(result), "")])
    if diagnosis and diagnosis.message != model.message:
        rows += layout.labelled(("Diagnosis", "bold yellow"), [(diagnosis.message, "")])
    if diagnosis and diagnosis.remedy:
        # Never wrapped, so that it can be copied.
        remedy = layout.text(set_flags(diagnosis.remedy))
        rows.append((("Try".ljust(LABEL_WIDTH), "bold"), (remedy, "cyan")))
    already_shown = (model.message, diagnosis and diagnosis.message)
    for warning in result.warnings:
        if warning not in already_shown and not warning.startswith(STALLED):
            rows += layout.labelled(("Warning", "bold yellow"), [(warning, "")])
    return rows


def _status_text(result: Result) -> str:
    """The run's message, less a cause and a remedy that the next rows give."""
    message = result.model.message
    if not result.diagnosis:
        return message
    ending, cause, rest = message.partition(f". {result.diagnosis.message.rstrip('.')}")
    _, separator, best_model = rest.partition("; ")
    return f"{ending}{separator}{best_model or '.'}" if cause else message
