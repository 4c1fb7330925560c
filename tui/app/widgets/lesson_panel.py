"""The current step of a lesson, above the plots."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Static

from fitscope.presets.lessons import Lesson
from fitscope.presets.lessons.step import LETTERS

from ...plots.content import Row
from ...plots.text import crop, width_of
from ...plots.text_layout import BLANK, TextLayout
from ..state.lesson_progress import LessonProgress
from ..state.session import Session
from .message_line import StatusMessage, wrap_message
from .step_text import ChoiceArea, StepText, answer_text, goal_text, question_text, solved_text
from .text import literal, text_layout

MIN_ROOMY_HEIGHT = 30  # on a lower screen a lesson takes the title bar's and the messages' rows
PADDING_COLUMNS, BORDER_CELLS = 2, 2
MESSAGE_ROWS, MAX_MESSAGE_ROWS = 2, 3
# The heading, the tabs, a plot of 13 rows in its border, the timeline and the footer.
ROWS_BESIDE_TEXT = 19
AUTOPLAY_POLL_SECONDS = 1.0


class LessonPanel(Static):
    """Shows a step's text and question, then its answer. It is hidden outside a lesson."""

    class Changed(Message):
        """A lesson was opened or left, or has moved on."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.progress: LessonProgress | None = None
        self._session = session
        self._autoplay_timer: Timer | None = None
        self._areas: Sequence[ChoiceArea] = ()
        self._shown: object = None
        self._sized_for: object = None
        self._n_rows = 0

    @property
    def is_compact(self) -> bool:
        """Whether the panel has a heading in place of its box, and shows the run's message too."""
        return self.progress is not None and self.app.size.height < MIN_ROOMY_HEIGHT

    def open_lesson(self, lesson: Lesson | None, *, autoplay: bool = False) -> None:
        """Start a lesson at its first step, or with None, leave the current one."""
        progress = LessonProgress(lesson, self._session, autoplay) if lesson else None
        if progress:
            progress.begin()
        elif self.progress:
            self.progress.leave()
        self.progress = progress
        self._announce()

    def next_step(self) -> None:
        if self.progress and not self.progress.advance():
            self.open_lesson(None)
        else:
            self._announce()

    def previous_step(self) -> None:
        if self.progress:
            self.progress.go_to(max(self.progress.index - 1, 0))
        self._announce()

    def choose(self, choice: int) -> None:
        if self.progress:
            self.progress.choose(choice)
        self._announce()

    def check_goal(self) -> None:
        if self.progress and self.progress.check_goal():
            self._announce()

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            for area in self._areas:
                if offset.y == area.row and offset.x in area.columns:
                    self.choose(area.choice)

    def _announce(self) -> None:
        self._areas = ()
        self.restart_autoplay()
        self.post_message(self.Changed())

    def show_step(self, message: StatusMessage, *, in_form: bool) -> None:
        """Lay the step out, with the run's message in the rows that the answer leaves free."""
        if self.display != (self.progress is not None):
            self.display = self.progress is not None
        if (progress := self.progress) is None:
            return
        border = 0 if self.is_compact else BORDER_CELLS
        layout = text_layout(self, self.app.size.width - PADDING_COLUMNS - border)
        text, *later = _states(progress, layout, in_form)
        most = MAX_MESSAGE_ROWS
        if progress.step.question:  # its answer should not move the plots without good reason
            most = MESSAGE_ROWS if message.is_warning else 0
        n_notes = len(wrap_message(message, layout, most))
        n_rows = self._fit_height(progress, text, later, n_notes)
        notes = wrap_message(message, layout, min(n_rows - text.height, MAX_MESSAGE_ROWS))
        rows, n_context = _fitted(text, n_rows - len(notes), layout)
        rows += notes

        is_cut = text.height > n_rows or bool(message.text and not notes)
        title = progress.lesson.title, f" · {progress.index + 1} of {len(progress.lesson.steps)}"
        hints = " · ".join(_hints(progress) + ["i read all"] * is_cut)
        if self.is_compact:
            rows.insert(0, _heading(*title, hints, layout))
        top = n_context + self.is_compact
        self._areas = [area._replace(row=area.row + top) for area in text.areas]
        if (rows, title, hints) != self._shown:
            self._shown = rows, title, hints
            self.styles.height = len(rows) + border
            self.border_title, self.border_subtitle = literal(self, *title), literal(self, hints)
            self.update(Content("\n").join(literal(self, *row) for row in rows), layout=False)

    def _fit_height(
        self, progress: LessonProgress, text: StepText, later: Sequence[StepText], n_notes: int
    ) -> int:
        """Return rows enough for every state of the step, so that the plots keep still."""
        size = self.app.size
        if (key := (id(progress), progress.index, size)) != self._sized_for:
            self._sized_for, self._n_rows = key, 0
        heights = [text.height + n_notes, self._n_rows, *(state.height for state in later)]
        if self.is_compact and later:  # keep rows for a diagnosis, while the plot can spare them
            with_message = max(state.height for state in later) + MESSAGE_ROWS
            heights.append(min(with_message, size.height - ROWS_BESIDE_TEXT))
        self._n_rows = max(min(max(heights), size.height // 3), 1)
        return self._n_rows

    def restart_autoplay(self) -> None:
        """Give an unattended lesson's text its whole reading time again."""
        if self._autoplay_timer:
            self._autoplay_timer.stop()
        if self.progress and self.progress.autoplay:
            self._autoplay_timer = self.set_timer(self.progress.reading_seconds, self._await_run)

    def _await_run(self) -> None:
        session = self._session
        is_playing = self.progress is not None and not self.progress.is_waiting
        if session.progress or (is_playing and (session.is_running or session.is_studying)):
            self._autoplay_timer = self.set_timer(AUTOPLAY_POLL_SECONDS, self._await_run)
        else:
            with session.report_errors():
                self.next_step()


def _states(progress: LessonProgress, layout: TextLayout, in_form: bool) -> list[StepText]:
    """Lay out the step as it is now and, until it is revealed, each answer that may follow."""
    step = progress.step
    if (goal := step.goal) and (attempt := progress.attempt):
        solved = solved_text(step, goal, attempt, layout)
        if progress.revealed:
            return [solved]
        return [goal_text(step, goal, attempt, layout, in_form=in_form), solved]
    if progress.revealed:
        return [answer_text(step, progress.choice, layout)]
    choices = [*range(len(step.choices))] or [None]
    return [question_text(step, layout), *(answer_text(step, each, layout) for each in choices)]


def _fitted(text: StepText, n_rows: int, layout: TextLayout) -> tuple[list[Row], int]:
    """Return exactly so many rows, and how many of them are context."""
    room = max(n_rows - len(text.body), 0)
    is_shown = text.needs_context or len(text.context) <= room
    context = cut_rows(text.context, room, layout) if is_shown else []
    rows = [*context, *cut_rows(text.body, n_rows, layout), *[BLANK] * n_rows]
    return rows[:n_rows], len(context)


def cut_rows(rows: Sequence[Row], n_rows: int, layout: TextLayout) -> list[Row]:
    kept, ellipsis = list(rows[:n_rows]), layout.text(" …")
    if 0 < n_rows < len(rows):
        kept[-1] = (*crop(kept[-1], layout.width - len(ellipsis)), (ellipsis, ""))
    return kept


def _heading(title: str, position: str, hints: str, layout: TextLayout) -> Row:
    """The title gives way to the hints when the row is too short for both."""
    right: Row = ((layout.text(f" {hints}"), "$primary"),)
    position = layout.text(position) + " "
    title = layout.truncate(title, layout.width - width_of(right) - len(position))
    left: Row = ((title, "bold"), (position, "$muted"))
    rule = "─" * (layout.width - width_of(left) - width_of(right))
    return crop((*left, (rule, "$faint"), *right), layout.width)


def _hints(progress: LessonProgress) -> list[str]:
    step, back = progress.step, ["N back"] * bool(progress.index)
    letters = f"a-{LETTERS[len(step.choices) - 1]}"
    if progress.is_modified:
        return ["n back to the lesson"]
    if not progress.revealed:
        reveal = "n show a solution" if step.goal else "n reveal"
        return [f"{letters} choose"] * bool(step.choices) + [reveal, *back]
    onward = "n finish" if progress.is_finished else "n next"
    return [f"{letters} feedback"] * bool(step.choices) + [onward, *back]
