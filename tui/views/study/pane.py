"""A study's plot, chosen by its kind."""

from fitscope.solvers.studies import StudyResult

from ...plots.content import PaneContent, TerminalStyle
from ...plots.text_layout import TextLayout, notice
from .bias_variance import bias_and_variance
from .comparison import comparison_plot
from .paths import paths
from .scores import folds, scores_by_key

TITLES = {
    "cv": "Cross-validation",
    "search": "Search",
    "learning-curve": "Learning curve",
    "validation-curve": "Validation curve",
    "bias-variance": "Bias and variance",
    "path": "Coefficient path",
    "compare": "Comparison",
}
_DRAW = {"cv": folds, "bias-variance": bias_and_variance, "path": paths, "compare": comparison_plot}


def draw_study(
    result: StudyResult, terminal: TerminalStyle, width: int, height: int, pane: str = "study"
) -> PaneContent:
    """Draw a study at any stage of its progress, in exactly this size."""
    title, layout = TITLES[result.kind], TextLayout(terminal, width)
    if not (result.rows or result.histories):
        return notice(title, result.message, layout, height)
    return _DRAW.get(result.kind, scores_by_key)(result, title, layout, height)
