"""The fit's caption: the training and the validation score, in as many words as will fit."""

import math
from collections.abc import Sequence

from rich.cells import cell_len

from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import score

from ..context import ViewContext
from ..metrics.evaluation import MAX_SAMPLE_ROWS, sample_note, scores_by_set
from ..sampling import sample_rows

QUICK_SAMPLE_ROWS = 250
"""How many rows of each set are scored for a large table, until its result has been scored."""
BORDER = 4  # the cells of a pane's width that its lower border keeps


def caption(context: ViewContext, notes: Sequence[str], width: int) -> str:
    """Return the longest wording of the scores that fits, with the notes if they fit too."""
    wordings = [""] if context.is_untrained else _wordings(context)
    room = width if context.options.is_panel else width - BORDER
    brief = [note.partition(":")[0] for note in notes]
    # The reason for a missing overlay comes before the scores, which other panes show too.
    alone = [""] * (bool(notes) and not context.options.is_panel)
    candidates = [
        " · ".join(filter(None, [wording, *extra]))
        for extra, choices in ((notes, wordings + alone), (brief, wordings), ((), wordings))
        for wording in choices
    ]
    text = context.text_layout(width).text
    return next((c for c in candidates if cell_len(text(c)) <= room), candidates[-1])


def _wordings(context: ViewContext) -> list[str]:
    """Word the scores in several ways, the longest first."""
    has_classes = bool(context.model.target.categories)
    metric, word = ("accuracy", "accuracy") if has_classes else ("mse", "MSE")
    scores, is_sampled = _scores(context, metric)

    def listed(train: str, validation: str, joint: str, digits: int = 4) -> str:
        texts = (_score_text(value, has_classes, digits) for value in scores)
        pairs = zip((train, validation), texts, strict=False)
        return joint.join(f"{name} {'≈' * is_sampled}{text}" for name, text in pairs)

    short = [listed("train", "valid", "  ", digits) for digits in (4, 3, 2)]
    short.append(listed("tr", "val", " ", 2))
    if context.options.is_panel:
        short = short if has_classes else short[1:]  # the same digits in every panel
        return short if len(scores) > 1 else [listed(f"train {word}", "", ""), *short]
    full = listed(f"training {word}", f"validation {word}", " · ")
    return [
        *[f"{full} (on a sample)"] * is_sampled,
        full,
        f"{word}: {listed('training', 'validation', ', ')}",
        f"{word}: {listed('train', 'valid', ', ')}",
        *short,
    ]


def _scores(context: ViewContext, metric: str) -> tuple[list[float | None], bool]:
    """Return the score of the training and any validation rows, and whether it is a sample's."""
    sets = context.prepared.sets
    names = [name for name in ("train", "validation") if name in sets]
    if context.result or len(context.prepared.train) <= MAX_SAMPLE_ROWS:
        scores = scores_by_set(context)
        return [scores[name].get(metric) for name in names], bool(sample_note(context, *names))

    def quick_score(name: str) -> float | None:
        key, whole = f"quick {name}", sets[name]
        data = context.cached(
            key, None, lambda: whole.take(sample_rows(len(whole), QUICK_SAMPLE_ROWS))
        )
        prediction = context.predict(key, None, lambda: data.X)
        return score(data.y, prediction, data.n_classes, data.sample_weight).get(metric)

    return context.cached_for_step("quick scores", lambda: list(map(quick_score, names))), True


def _score_text(value: float | None, is_fraction: bool, digits: int) -> str:
    """Format a score. With four digits it reads as in the Metrics view."""
    if value is None or not math.isfinite(value):
        return "undefined" if digits == 4 else "n/a"
    return f"{value:.{max(digits - 1, 2)}f}" if is_fraction else number(value, digits)
