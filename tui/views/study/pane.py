"""A study's plot and table, at any stage of its progress."""

from fitscope.solvers.studies import StudyResult

from ...plots.content import PaneContent, TerminalStyle
from ...plots.text_layout import TextLayout, notice
from .bias_variance import bias_and_variance
from .comparison import race
from .paths import paths
from .scores import folds, scores_by_key
from .table import study_table

__all__ = ["draw_study", "study_table"]

TITLES = {
    "cv": "Cross-validation",
    "search": "Search",
    "learning-curve": "Learning curve",
    "validation-curve": "Validation curve",
    "bias-variance": "Bias and variance",
    "path": "Coefficient path",
    "compare": "Comparison",
}
_DRAW = {"cv": folds, "bias-variance": bias_and_variance, "path": paths, "compare": race}


def draw_study(
    result: StudyResult, terminal: TerminalStyle, width: int, height: int
) -> PaneContent:
    title, page = TITLES[result.kind], TextLayout(terminal, width)
    if not (result.rows or result.histories):
        return notice(title, result.message, page, height)
    return _DRAW.get(result.kind, scores_by_key)(result, title, page, height)
