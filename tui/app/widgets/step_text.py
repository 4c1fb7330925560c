"""A lesson step's text, question, choices, goal and answer, laid out as rows."""

from collections.abc import Sequence
from typing import NamedTuple

from fitscope.presets.lessons.goal import Goal
from fitscope.presets.lessons.step import LETTERS, Step

from ...plots.content import Row, Span
from ...plots.text import width_of
from ...plots.text_layout import TextLayout
from ..state.attempt import Attempt

PROMPT_STYLE, KEY_STYLE = "bold $warning", "bold $primary"
CHOICE_GAP, LETTER_WIDTH = 4, 3
_SETTING_NAMES = {
    "stop": "when to stop",
    "stop.patience": "early stop",
    "model.hidden": "the hidden layers",
}
_MARKS = {True: ("✓", "bold $success"), False: ("✗", "bold $error")}


class ChoiceArea(NamedTuple):
    """The cells of one row that show a choice."""

    choice: int
    row: int
    columns: range


class StepText(NamedTuple):
    """The rows of a step in one state. The context above the body is cut first."""

    context: Sequence[Row]
    body: Sequence[Row]
    areas: Sequence[ChoiceArea] = ()
    """Where the choices are. Their rows count from the start of the body."""
    needs_context: bool = True

    @property
    def height(self) -> int:
        return len(self.body) + len(self.context) * self.needs_context


def question_text(step: Step, layout: TextLayout) -> StepText:
    question = layout.paragraph(step.question, PROMPT_STYLE)
    rows, areas = _choice_rows(step, layout, len(question))
    return StepText(layout.paragraph(step.text), question + rows, areas)


def answer_text(step: Step, choice: int | None, layout: TextLayout) -> StepText:
    """Lay out the answer, under the feedback on a choice. The question shows if there is room."""
    answer: list[Span] = [(step.answer, "bold")]
    if not step.question:
        return StepText(layout.paragraph(step.text), flow(answer, layout))
    feedback: list[Row] = []
    if choice is not None:
        feedback = flow([*_marked(step, choice), (step.choices[choice].feedback, "")], layout)
        if not step.choices[choice].correct:
            correct = next(index for index, each in enumerate(step.choices) if each.correct)
            answer = [*_marked(step, correct), *answer]
    question = layout.paragraph(step.question, "$muted")
    return StepText(question, feedback + flow(answer, layout), needs_context=False)


def goal_text(
    step: Step, goal: Goal, attempt: Attempt, layout: TextLayout, *, in_form: bool
) -> StepText:
    """Lay out an open goal: what to achieve, how to go about it, and how the run stands."""
    names = [_setting_name(name) for name in goal.free]
    free = " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    if goal.free == Goal.free:
        free = "anything but the data"
    how = "↑ ↓ choose, ← → adjust." if in_form else "tab opens the settings."
    rows = layout.paragraph(f"Goal: {goal.text}", PROMPT_STYLE)
    rows += flow([(f"Change {free}:", ""), (how, KEY_STYLE)], layout)
    return StepText(layout.paragraph(step.text), rows + _attempt_rows(attempt, layout))


def solved_text(step: Step, goal: Goal, attempt: Attempt, layout: TextLayout) -> StepText:
    body = _attempt_rows(attempt, layout) + layout.paragraph(step.answer, "bold")
    return StepText(layout.paragraph(f"Goal: {goal.text}", "$muted"), body, needs_context=False)


def flow(spans: Sequence[Span], layout: TextLayout) -> list[Row]:
    """Wrap texts of several styles as one paragraph, with a space between them."""
    texts = [(layout.text(" ".join(text.split())), style) for text, style in spans]
    styles = iter([style for text, style in texts for character in text if character != " "])
    rows = []
    for line in layout.wrapped(" ".join(text for text, _ in texts), layout.width):
        row: list[Span] = []
        for character in line:
            style = row[-1][1] if row and character == " " else next(styles, "")
            text = row.pop()[0] if row and row[-1][1] == style else ""
            row.append((text + character, style))
        rows.append(tuple(row))
    return rows


def _choice_rows(step: Step, layout: TextLayout, top: int) -> tuple[list[Row], list[ChoiceArea]]:
    """Put as many choices on a row as fit. A longer one wraps, and has its rows to itself."""
    rows: list[Row] = []
    areas, used = [], layout.width
    for index, choice in enumerate(step.choices):
        lines = layout.labelled(
            (f"{LETTERS[index]})", KEY_STYLE), [(choice.text, "")], LETTER_WIDTH
        )
        left = used + CHOICE_GAP
        if len(lines) == 1 and left + width_of(lines[0]) <= layout.width:
            rows[-1] += ((" " * CHOICE_GAP, ""), *lines[0])
        else:
            rows, left = rows + lines, 0
        for row, line in enumerate(lines, top + len(rows) - len(lines)):
            areas.append(ChoiceArea(index, row, range(left, left + width_of(line))))
        used = left + width_of(lines[0]) if len(lines) == 1 else layout.width
    return rows, areas


def _marked(step: Step, index: int) -> list[Span]:
    choice = step.choices[index]
    mark, style = _MARKS[choice.correct]
    stop = "" if choice.text.endswith((".", "?", "!")) else "."
    return [(f"{mark} {LETTERS[index]}) {choice.text}{stop}", style)]


def _attempt_rows(attempt: Attempt, layout: TextLayout) -> list[Row]:
    if attempt.is_met is None:
        return layout.paragraph(attempt.text, "$muted")
    return flow([_MARKS[attempt.is_met], (attempt.text, "")], layout)


def _setting_name(name: str) -> str:
    """Name a section or a key as the form does."""
    label = name.removesuffix(".name").rpartition(".")[2].replace("_", " ")
    return _SETTING_NAMES.get(name) or (label if len(label) == 1 else f"the {label}")
