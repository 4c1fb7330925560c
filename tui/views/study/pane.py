"""A study's plot, chosen by its kind."""

from dataclasses import replace

from fitscope.solvers.studies import StudyResult

from ...plots.content import PaneContent, TerminalStyle
from ...plots.text_layout import TextLayout, notice
from .bias_variance import bias_and_variance
from .clouds import clouds
from .comparison import comparison_plot
from .folds import folds
from .importance import importances
from .paths import paths
from .scores import scores_by_key

TITLES = {
    "cv": "Cross-validation",
    "search": "Search",
    "learning-curve": "Learning curve",
    "validation-curve": "Validation curve",
    "bias-variance": "Bias and variance",
    "path": "Coefficient path",
    "compare": "Comparison",
    "importance": "Permutation importance",
    "evasion": "Evasion",
    "poisoning": "Poisoning",
    "backdoor": "Backdoor",
    "membership": "Membership inference",
    "extraction": "Extraction",
}
_DRAW = {
    "cv": folds,
    "bias-variance": bias_and_variance,
    "path": paths,
    "compare": comparison_plot,
    "importance": importances,
}


def draw_study(
    result: StudyResult, terminal: TerminalStyle, width: int, height: int, pane: str = "study"
) -> PaneContent:
    """Draw a study at any stage of its progress, in exactly this size.

    The pane is "study", or "study-fits" for a bias-variance study's fits to many samples.
    """
    title, layout = TITLES[result.kind], TextLayout(terminal, width)
    if pane == "study-fits":
        return clouds(result, layout, height)
    if not (result.rows or result.histories):
        return notice(title, result.message, layout, height)
    drawn = _DRAW.get(result.kind, scores_by_key)(result, title, layout, height)
    return replace(drawn, title=layout.text(drawn.title), caption=layout.text(drawn.caption))
