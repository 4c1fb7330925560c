"""Other runs, drawn beside the current one for comparison."""

from collections.abc import Collection

from .context import Trace, ViewContext

FIRST_PIN_COLOUR = 2


def comparable_traces(context: ViewContext) -> list[Trace]:
    """Return the runs whose curves show the same loss as this run's."""
    name = context.run.history.loss_name
    return [trace for trace in context.traces if trace.history.loss_name == name]


def mixes_updates(nouns: Collection[str]) -> bool:
    """Return whether some runs count updates while others count passes over the rows."""
    return "update" in nouns and len(set(nouns)) > 1


def styled_traces(context: ViewContext, traces: list[Trace]) -> list[tuple[str, Trace]]:
    """Pair runs with their styles, in drawing order. A pinned run keeps its colour."""
    pinned, palette = [trace for trace in context.traces if trace.pinned], context.palette
    return [
        (palette.colour(FIRST_PIN_COLOUR + pinned.index(t)) if t.pinned else palette.faint, t)
        for t in sorted(traces, key=lambda trace: trace.pinned)
    ]


def trace_marker(context: ViewContext, trace: Trace) -> str:
    """Return the marker of a pinned run, which it keeps, or the hollow one of the previous run."""
    if not trace.pinned:
        return context.palette.marker(1, hollow=True)
    pinned = [each for each in context.traces if each.pinned]
    return context.palette.marker(1 + pinned.index(trace) % 4)
