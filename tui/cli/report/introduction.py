"""The start of a report: the data as it was read, and the model's settings."""

from collections.abc import Iterator, Mapping
from typing import Any

from fitscope.presets.data.names import format_names
from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.settings import NAMED_SECTIONS, Settings

from ...plots.content import Row, Span
from ...plots.text_layout import TextLayout, spaced


def introduction(prepared: PreparedExperiment, layout: TextLayout) -> list[Row]:
    """Lay out the title, the description of the data and the chosen model."""
    experiment, settings = prepared.experiment, prepared.settings
    title = experiment.title or f"{settings.model_spec.name} on {prepared.source.title}"
    return spaced(
        [
            layout.paragraph(title, "bold") + layout.paragraph(experiment.about),
            layout.labelled(("Data", "bold"), _data(prepared))
            + layout.labelled(("Model", "bold"), _choices(settings)),
        ]
    )


def _data(prepared: PreparedExperiment) -> Iterator[Span]:
    source, data = prepared.source, prepared.source.data
    split = ", ".join(f"{size:,} {name}" for name, size in prepared.sizes.items() if size)
    yield f"{source.title}: {count(source.n_rows, 'row')} ({split})", ""
    classes = f" into {format_names(data.target.categories)}" if data.n_classes else ""
    yield f"Target: {data.target.name}, {data.task}{classes}", ""
    if source.weights_name and (weights := data.sample_weight) is not None:
        total = weights.sum()
        if streamed := source.streamed:
            total += streamed.train.statistics.total_weight - weights[streamed.sample].sum()
        yield f"Sample weights: {source.weights_name}, summing to {number(total, 6)}", ""

    kinds: dict[str, list[str]] = {}
    for column in source.columns:
        if column.role in ("feature", "text"):
            kinds.setdefault(column.kind, []).append(column.name)
    features = [f"{format_names(names, 10)} ({kind})" for kind, names in kinds.items()]
    if source.image:
        first, last = data.columns[0].name, data.columns[-1].name
        features = [f"{count(len(data.columns), 'pixel')}, from {first} to {last}"]
    yield f"Features: {'; '.join(features)}", ""
    reasons: dict[str, list[str]] = {}
    for name, reason in source.ignored.items():
        reasons.setdefault(reason, []).append(name)
    if reasons:
        ignored = (f"{format_names(names)} ({reason})" for reason, names in reasons.items())
        yield f"Left out: {'; '.join(ignored)}", ""
    yield from ((note, "dim") for note in source.notes)


def _choices(settings: Settings) -> Iterator[Span]:
    tables = settings.tables()
    model, regularizer, optimizer = (_choice(settings, tables, s) for s in NAMED_SECTIONS)
    penalty = "" if settings.regularizer["name"] == "none" else f" with {regularizer}"
    method = "" if settings.optimizer["name"] == "direct" else f", by {optimizer}"
    yield model + penalty + method, ""
    degree, scale = settings.feature_config.degree, settings.feature_config.scale
    terms = f"degree {degree}, " if degree > 1 else ""
    scaling = "no scaling" if scale == "none" else f"{scale} scaling"
    yield f"{terms}{scaling}, seed {settings.seed}", "dim"


def _choice(settings: Settings, tables: Mapping[str, Any], section: str) -> str:
    """Return a section's choice, with its main keys and any other that was changed."""
    values = tables[section]
    keys = [
        f"{p.name} {_format_setting(values[p.name])}"
        for p in settings.applicable(section)
        if getattr(settings, section)[p.name] != p.default or not (p.advanced or p.kind == "bool")
    ]
    return f"{values['name']} ({', '.join(keys)})" if keys else str(values["name"])


def _format_setting(value: Any) -> str:
    if isinstance(value, Mapping):
        return str(value["name"])
    if isinstance(value, list):
        return " ".join(map(_format_setting, value))
    return number(value, 6) if isinstance(value, float) else str(value).lower()
