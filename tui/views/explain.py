"""The objective, the update rule and the last step in its own numbers."""

from fitscope.solvers.capabilities import Explaining, Passage

from ..plots.page import Page, spaced
from ..plots.picture import Picture, Row
from ..plots.text import fitted
from .scene import Scene

INDENT = 2


def explain(scene: Scene, width: int, height: int) -> Picture:
    stepper, page = scene.run.stepper, scene.page(width)
    if isinstance(stepper, Explaining):
        passages = list(stepper.explain())
    else:
        passages = [Passage("The model", (scene.model.settings.model_spec.help,))]
    passages += scene.kept("equivalent", None, lambda: _equivalent(scene))
    blocks = [
        page.paragraph(passage.title, f"bold {scene.palette.accent}")
        + [row for line in passage.lines for row in _lines(line, page)]
        for passage in passages
    ]
    rows = spaced(blocks)
    return Picture("Explain", tuple(rows if len(rows) <= height else filter(None, rows)))


def _lines(line: str, page: Page) -> list[Row]:
    """A line that fits keeps its spacing, which may line up a table."""
    whole: Row = ((" " * INDENT + page.text(line), ""),)
    if fitted(whole, page.width) == whole:
        return [whole]
    parts = page.wrapped(line, page.width - 2 * INDENT)
    return [((" " * INDENT * (1 + (i > 0)) + part, ""),) for i, part in enumerate(parts)]


def _equivalent(scene: Scene) -> list[Passage]:
    settings = scene.run.settings
    if (equivalent := settings.model_spec.equivalent) is None:
        return []
    same = equivalent(scene.run.problem, settings)
    return [
        Passage("In scikit-learn", tuple(filter(None, (" ".join(same.call.split()), same.caveat))))
    ]
