"""The objective, the update rule and the last step in its own numbers."""

from fitscope.solvers.core.capabilities import ExplanationSection, HasExplanation

from ...plots.content import PaneContent, Row
from ...plots.text import crop
from ...plots.text_layout import TextLayout, spaced
from ..context import ViewContext

INDENT = 2


def explain(scene: ViewContext, width: int, height: int) -> PaneContent:
    stepper, page = scene.run.stepper, scene.page(width)
    if isinstance(stepper, HasExplanation):
        passages = list(stepper.explain())
    else:
        passages = [ExplanationSection("The model", (scene.model.settings.model_spec.help,))]
    passages += scene.kept("equivalent", None, lambda: _equivalent(scene))
    blocks = [
        page.paragraph(passage.title, f"bold {scene.palette.accent}")
        + [row for line in passage.lines for row in _lines(line, page)]
        for passage in passages
    ]
    rows = spaced(blocks)
    return PaneContent("Explain", tuple(rows if len(rows) <= height else filter(None, rows)))


def _lines(line: str, page: TextLayout) -> list[Row]:
    """A line that fits keeps its spacing, which may line up a table."""
    whole: Row = ((" " * INDENT + page.text(line), ""),)
    if crop(whole, page.width) == whole:
        return [whole]
    parts = page.wrapped(line, page.width - 2 * INDENT)
    return [((" " * INDENT * (1 + (i > 0)) + part, ""),) for i, part in enumerate(parts)]


def _equivalent(scene: ViewContext) -> list[ExplanationSection]:
    settings = scene.run.settings
    if (equivalent := settings.model_spec.equivalent) is None:
        return []
    same = equivalent(scene.run.problem, settings)
    return [
        ExplanationSection(
            "In scikit-learn", tuple(filter(None, (" ".join(same.call.split()), same.caveat)))
        )
    ]
