"""The headless report. It ends with the verdict, which is what stays on the screen."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from fitscope.presets.data.names import format_names
from fitscope.presets.export.command import set_flags
from fitscope.presets.preparation import PreparedExperiment
from fitscope.presets.result import Result
from fitscope.solvers.common.formatting import count, duration, number
from fitscope.solvers.core.settings import NAMED_SECTIONS, Settings

from ...plots.content import Row, Span, TerminalStyle
from ...plots.text_layout import LABEL_WIDTH, TextLayout, spaced
from .panes import plots, scene_of, study_rows, text_pane
from .parameters import parameter_rows, score_rows

if TYPE_CHECKING:
    from fitscope.presets.studies import StudyResult

STATUS_STYLES = {"converged": "green", "early-stopped": "green", "diverged": "red", "error": "red"}


def report(
    result: Result, study: "StudyResult | None", terminal: TerminalStyle, width: int
) -> list[Row]:
    page, prepared = TextLayout(terminal, width), result.prepared
    scene = scene_of(result, terminal)
    tab = prepared.view["tab"]
    blocks = [introduction(prepared, page), *plots(scene, page, tab)]
    if not result.diverged:
        # A fit with no coefficients is told by its tree, its support vectors or its members.
        if tab == "model" or result.model.coefficients is None:
            blocks.append(text_pane("model", scene, page))
        blocks += [parameter_rows(result, page), score_rows(result, page)]
    if tab in ("explain", "data"):
        blocks.append(text_pane(tab, scene, page))
    if study:
        blocks.append(study_rows(study, page))
    return spaced([*blocks, _verdict(result, page)])


def introduction(prepared: PreparedExperiment, page: TextLayout) -> list[Row]:
    experiment, settings = prepared.experiment, prepared.settings
    title = experiment.title or f"{settings.model['name']} on {prepared.source.title}"
    return spaced(
        [
            page.paragraph(title, "bold") + page.paragraph(experiment.about),
            page.labelled(("Data", "bold"), _data(prepared))
            + page.labelled(("Model", "bold"), _choices(settings)),
        ]
    )


def _data(prepared: PreparedExperiment) -> Iterator[Span]:
    source, data = prepared.source, prepared.source.data
    split = ", ".join(f"{len(rows):,} {name}" for name, rows in prepared.sets.items())
    yield f"{source.title}: {count(len(data), 'row')} ({split})", ""
    classes = f" into {format_names(data.target.categories)}" if data.n_classes else ""
    yield f"Target: {data.target.name}, {data.task}{classes}", ""

    kinds: dict[str, list[str]] = {}
    for column in source.columns:
        if column.role == "feature":
            kinds.setdefault(column.kind, []).append(column.name)
    features = (f"{format_names(names, 10)} ({kind})" for kind, names in kinds.items())
    yield f"Features: {'; '.join(features)}", ""
    reasons: dict[str, list[str]] = {}
    for name, reason in source.ignored.items():
        reasons.setdefault(reason, []).append(name)
    if reasons:
        yield (
            "Left out: " + "; ".join(f"{format_names(n)} ({why})" for why, n in reasons.items()),
            "",
        )
    yield from ((note, "dim") for note in source.notes)


def _choices(settings: Settings) -> Iterator[Span]:
    tables = settings.tables()
    model, regularizer, optimizer = (_choice(settings, tables, s) for s in NAMED_SECTIONS)
    penalty = "" if settings.regularizer["name"] == "none" else f" with {regularizer}"
    method = "" if settings.optimizer["name"] == "direct" else f", by {optimizer}"
    yield model + penalty + method, ""
    degree, scale = settings.features["degree"], settings.features["scale"]
    terms = f"degree {degree}, " if degree > 1 else ""
    scaling = "no scaling" if scale == "none" else f"{scale} scaling"
    yield f"{terms}{scaling}, seed {settings.seed}", "dim"


def _choice(settings: Settings, tables: Mapping[str, Any], section: str) -> str:
    """The name, with the keys that matter: the main ones, and any other that was changed."""
    values = tables[section]
    keys = [
        f"{p.name} {_brief(values[p.name])}"
        for p in settings.applicable(section)
        if getattr(settings, section)[p.name] != p.default or not (p.advanced or p.kind == "bool")
    ]
    return f"{values['name']} ({', '.join(keys)})" if keys else str(values["name"])


def _brief(value: Any) -> str:
    if isinstance(value, Mapping):
        return str(value["name"])
    if isinstance(value, list):
        return " ".join(map(_brief, value))
    return number(value, 6) if isinstance(value, float) else str(value).lower()


def _verdict(result: Result, page: TextLayout) -> list[Row]:
    model, run, diagnosis = result.model, result.run, result.diagnosis
    steps = f"{count(model.steps, run.settings.steps.noun)}, " * run.settings.steps.iterative
    status = f"{model.status} ({steps}{duration(run.seconds)})"
    style = f"bold {STATUS_STYLES.get(model.status, 'yellow')}"
    rows = [page.heading("Outcome")]
    rows += page.labelled(("Status", "bold"), [(status, style), (model.message, "")])
    if diagnosis and diagnosis.message != model.message:
        rows += page.labelled(("Diagnosis", "bold yellow"), [(diagnosis.message, "")])
    if diagnosis and diagnosis.remedy:
        # Never wrapped, so that it can be copied.
        remedy = page.text(set_flags(diagnosis.remedy))
        rows.append((("Try".ljust(LABEL_WIDTH), "bold"), (remedy, "cyan")))
    said = (model.message, diagnosis and diagnosis.message)
    for warning in result.warnings:
        if warning not in said:
            rows += page.labelled(("Warning", "bold yellow"), [(warning, "")])
    return rows
