"""The figures that the captions of attacks quote."""

from collections.abc import Sequence

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.formatting import number, short_name

from ...plots.palette import palette
from ...plots.text_layout import TextLayout
from ..captions import BORDER_PADDING
from ..formatting import class_label
from ..images.evidence import Evidence
from ..study.axes import score_text

MAX_QUOTED = 5
MAX_CLASS_NAME = 16
Score = float | None


def figure(score: Score) -> str:
    return "–" if score is None else score_text(score)


def quoted(layout: TextLayout, figures: Sequence[str]) -> str:
    """Join the curves' figures: "0.910" for one curve, and "● 0.910 ▲ 0.850" for more."""
    if len(figures) == 1:
        return figures[0]
    marker = palette(layout.terminal).marker
    shown = [f"{marker(index)} {text}" for index, text in enumerate(figures[:MAX_QUOTED])]
    return " ".join([*shown, *["…"] * (len(figures) > MAX_QUOTED)])


def with_cost(layout: TextLayout, attacked: str, name: str, clean: str, cost: str) -> str:
    """Join a caption's parts. If room runs out, the cost replaces the clean scores after `name`."""
    whole = fitting(layout, attacked, f"{name} {clean}", cost)
    return whole if cost in whole else fitting(layout, attacked, f"{name} {cost}")


def cost_note(layout: TextLayout, clean: Sequence[Score], *, lower_is_better: bool = False) -> str:
    """Compare two models with no attack, which is a defence's cost: "▲ 0.03 worse"."""
    if len(clean) != 2 or clean[0] is None or clean[1] is None or clean[0] == clean[1]:
        return ""
    worse = int((clean[1] > clean[0]) == lower_is_better)
    gap = number(abs(clean[0] - clean[1]), 2)
    return f"{palette(layout.terminal).marker(worse)} {gap} worse"


def fitting(layout: TextLayout, *parts: str) -> str:
    """Join the parts of a caption, without the last ones if the border has no room for them."""
    kept = list(filter(None, parts))
    while len(kept) > 1 and len(layout.text(" · ".join(kept))) > layout.width - BORDER_PADDING:
        kept.pop()
    return " · ".join(kept)


def class_name(code: float, target: Column) -> str:
    return short_name(class_label(int(code), target), MAX_CLASS_NAME)


def answer(evidence: Evidence, index: int, target: Column) -> str:
    """Name the class that is predicted for a row, with its probability if it has one."""
    code = int(evidence.predicted[index])
    if evidence.by_class is None or evidence.name != "probability":
        return class_name(code, target)
    return f"{class_name(code, target)} ({evidence.text(evidence.by_class[index, code])})"
