"""The Explain pane: the objective, the update rule and the last step with its numbers."""

import re

from fitscope.solvers.core.capabilities import ExplanationSection, HasExplanation

from ...plots.content import PaneContent, Row
from ...plots.text import crop
from ...plots.text_layout import TextLayout, spaced
from ..context import ViewContext

INDENT = 2


def explain_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the solver's explanation, and the equivalent call in scikit-learn."""
    stepper, layout = context.run.stepper, context.text_layout(width)
    if isinstance(stepper, HasExplanation):
        sections = list(stepper.explain())
    else:
        sections = [ExplanationSection("The model", (context.model.settings.model_spec.help,))]
    if (target := context.model.target).fit_log:
        scale = f"Here y, the target and the predictions are all of {target.as_fitted.name}."
        sections.insert(0, ExplanationSection("Log target", (scale,)))
    sections += context.cached("equivalent", None, lambda: _equivalent(context))
    blocks = [
        layout.paragraph(section.title, f"bold {context.palette.accent}")
        + [row for line in section.lines for row in _lines(line, layout)]
        for section in sections
    ]
    rows = spaced(blocks)
    return PaneContent("Explain", tuple(rows if len(rows) <= height else filter(None, rows)))


def _lines(line: str, layout: TextLayout) -> list[Row]:
    """Wrap a line. One that fits keeps its spacing, which may align a table."""
    whole: Row = ((" " * INDENT + layout.text(line), ""),)
    if crop(whole, layout.width) == whole:
        return [whole]
    # Two spaces after a comma separate formulas, which read better whole.
    room, formulas = layout.width - 2 * INDENT, re.split("(?<=,)  +", line)
    parts = [part for formula in formulas for part in layout.wrapped(formula, room)]
    if len(parts) > len(whole_parts := layout.wrapped(line, room)):
        parts = whole_parts
    return [((" " * INDENT * (1 + (i > 0)) + part, ""),) for i, part in enumerate(parts)]


def _equivalent(context: ViewContext) -> list[ExplanationSection]:
    settings = context.run.settings
    if (equivalent := settings.model_spec.equivalent) is None:
        return []
    same = equivalent(context.run.problem, settings)
    return [
        ExplanationSection(
            "In scikit-learn", tuple(filter(None, (" ".join(same.call.split()), same.caveat)))
        )
    ]
