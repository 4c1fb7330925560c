"""The current step of a lesson, above the plots."""

from textual.content import Content
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Static

from fitscope.presets.lessons import Lesson

from ..state.lesson_progress import LessonProgress
from ..state.session import Session
from .text import literal, text_layout

BORDER_COLUMNS, BORDER_ROWS = 4, 2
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

    def open_lesson(self, lesson: Lesson | None, *, autoplay: bool = False) -> None:
        """Start a lesson at its first step, or with None, leave the current one."""
        progress = LessonProgress(lesson, self._session, autoplay) if lesson else None
        if progress:
            progress.go_to(0)
        self.progress = progress
        self._show_step()

    def next_step(self) -> None:
        if self.progress and not self.progress.advance():
            self.progress = None
            self._session.notify("That is the end of this lesson. Press g for another.")
        self._show_step()

    def previous_step(self) -> None:
        if self.progress:
            self.progress.go_to(max(self.progress.index - 1, 0))
        self._show_step()

    def _show_step(self) -> None:
        self.display = self.progress is not None
        self.update_text()
        self.restart_autoplay()
        self.post_message(self.Changed())

    def update_text(self) -> None:
        """Lay the step out again, for the screen's size and the learner's changes."""
        if (progress := self.progress) is None:
            return
        step, layout = progress.step, text_layout(self, self.app.size.width - BORDER_COLUMNS)
        before = layout.paragraph(step.text) + layout.paragraph(step.question, "bold $warning")
        after = layout.paragraph(step.question, "$muted") if step.question else before
        after = after + layout.paragraph(step.answer, "bold")
        # It is as high before the answer as after it, so that the plots keep still.
        height = max(len(before), len(after)) + BORDER_ROWS
        max_height = max(self.app.size.height // 3, BORDER_ROWS + 1)
        self.styles.height = min(height, max_height)

        hints = [_next_hint(progress)]
        hints += ["N previous"] if progress.index else []
        hints += ["i read all"] if height > max_height else []
        position = f"{progress.index + 1} of {len(progress.lesson.steps)}"
        self.border_title = literal(self, f"{progress.lesson.title} · {position}")
        self.border_subtitle = literal(self, " · ".join(hints))
        rows = after if progress.revealed else before
        self.update(Content("\n").join(literal(self, *row) for row in rows), layout=False)

    def restart_autoplay(self) -> None:
        """Give an unattended lesson's text its whole reading time again."""
        if self._autoplay_timer:
            self._autoplay_timer.stop()
        if self.progress and self.progress.autoplay:
            self._autoplay_timer = self.set_timer(self.progress.reading_seconds, self._await_run)

    def _await_run(self) -> None:
        session, is_playing = self._session, self.progress is not None and self.progress.revealed
        if session.progress or (is_playing and (session.is_running or session.is_studying)):
            self._autoplay_timer = self.set_timer(AUTOPLAY_POLL_SECONDS, self._await_run)
        else:
            with session.report_errors():
                self.next_step()


def _next_hint(progress: LessonProgress) -> str:
    if progress.is_modified:
        return "n back to the lesson"
    if progress.is_finished:
        return "n finish"
    return "n next" if progress.revealed else "n reveal"
