"""What happens around a lesson's steps: the form follows a goal, and the end offers more."""

from fitscope.presets.experiment import Experiment
from fitscope.presets.lessons import Lesson, Step, load_lesson
from fitscope.presets.lessons.finished import next_lesson
from fitscope.presets.setting_keys import is_within

from .form.settings_form import SettingsForm
from .state.lesson_progress import LessonProgress
from .state.session import Session


class LessonGuide:
    """Follows the learner from step to step, and out of the lesson."""

    def __init__(self, session: Session, form: SettingsForm) -> None:
        self._session, self._form = session, form
        self._progress: LessonProgress | None = None
        self._step: Step | None = None
        self._offer: tuple[Lesson, Experiment] | None = None

    @property
    def offered_lesson(self) -> Lesson | None:
        """The lesson after the one just finished, until the learner turns to something else."""
        if self._offer and self._offer[1] is self._session.experiment:
            return self._offer[0]
        return None

    def follow(self, progress: LessonProgress | None) -> None:
        step = progress.step if progress else None
        if step is not self._step:
            if self._step and self._step.goal and self._form.has_focus_within:
                self._form.field_list.action_leave()
            if step and step.goal:
                highlight_setting(self._form, step.goal.free[0])
        elif step and step.goal and self._session.view["compare"] and self._form.has_focus_within:
            self._form.field_list.action_leave()  # the answer needs the whole width
        if progress is None and self._progress and self._progress.is_finished:
            self._offer_next(self._progress.lesson)
        self._progress, self._step = progress, step

    def _offer_next(self, finished: Lesson) -> None:
        text = "Press g for another."
        with self._session.report_errors():
            if finished.name and (name := next_lesson(finished.name)):
                lesson = load_lesson(name)
                self._offer = lesson, self._session.experiment
                text = f"Press n for the next, “{lesson.title}”, or g for the list."
            self._session.notify(f"That is the end of this lesson. {text}")


def highlight_setting(form: SettingsForm, name: str) -> None:
    """Put the form's highlight on a key, or on the first key of a section."""
    field_list, was_advanced = form.field_list, form.show_advanced
    for show_advanced in (was_advanced, True):
        form.show_advanced = show_advanced
        form.update_fields()
        if key := next((key for key in field_list.fields if is_within(key, name)), None):
            field_list.highlighted = field_list.get_option_index(key)
            return
    form.show_advanced = was_advanced
