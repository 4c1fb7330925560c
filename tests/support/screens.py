"""Every number that a lesson or a preset quotes is on an 80×24 screen, or is a setting."""

import math
import re
from collections.abc import Mapping

from support.pilot import run_app
from support.worker import AppStandIn

from fitscope.presets.files import load_preset
from fitscope.presets.lessons import load_lesson
from fitscope.presets.preparation import prepare
from fitscope.presets.view_section import read_view
from fitscope.tui.app.state.attempt import Attempt
from fitscope.tui.app.widgets import step_text
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text_layout import TextLayout
from fitscope.tui.views.options import options_of
from fitscope.tui.worker import messages

_NUMBER = re.compile(r"(?<![\w.])(?<!\d,)(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-+]?\d+)?%?")
_TICKS = re.compile(r"\S+┤|(?<=┬)(.*\n).*")


def numbers_in(text):
    return _NUMBER.findall(text)


def unsupported(text, screen, known=()):
    """Return the numbers in a text that nothing on the screen, and no known value, rounds to."""
    values = [*map(_value, numbers_in(screen)), *known]
    return [n for n in numbers_in(text) if not any(_rounds_to(value, n) for value in values)]


def _value(quoted):
    return float(quoted.replace(",", "").rstrip("%")) / (100 if quoted.endswith("%") else 1)


def _rounds_to(value, quoted):
    if "e" in quoted:
        return math.isclose(abs(value), _value(quoted), rel_tol=0.05)
    decimals = len(quoted.rstrip("%").partition(".")[2]) + 2 * quoted.endswith("%")
    return abs(abs(value) - _value(quoted)) <= 0.5001 * 10.0**-decimals


def settings_of(experiment):
    """Return the numbers that describe an experiment: its settings and the sizes of its data."""
    prepared = prepare(experiment)
    data = prepared.source.data
    sizes = len(data), len(data.columns), data.n_classes, *map(len, prepared.rows.values())
    return [*sizes, *_leaves(experiment.tables), *_leaves(prepared.settings.tables())]


def _leaves(value):
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield value


def check_five_rows(name):
    """Check that every state of each step leaves the plots their room at 80 columns."""
    layout, unmet = TextLayout(TerminalStyle(), 78), Attempt(False, "Not yet.")
    for step in load_lesson(name).steps:
        states = [step_text.answer_text(step, i, layout) for i in (None, *range(len(step.choices)))]
        if step.question:
            states.append(step_text.question_text(step, layout))
        if step.goal:
            states = [
                step_text.goal_text(step, step.goal, unmet, layout, in_form=False),
                step_text.solved_text(step, step.goal, unmet, layout),
            ]
        assert max(state.height for state in states) <= 5, step.text


async def check_lesson(name, given=()):
    """Take a lesson in the app. `given` are the constants of its formulas, which no run gives."""
    lesson = load_lesson(name)
    async with run_app(lesson=lesson) as user:
        user.app.main_screen.speed = math.inf
        for number, step in enumerate(lesson.steps, 1):
            known = [*given, *settings_of(step.experiment), *settings_of(step.revealed)]
            asked = f"{step.text} {step.question}"
            if step.goal:
                known += map(_value, numbers_in(step.goal.text))
            before = after = await _settled_screen(user)
            if step.question or step.goal:
                assert not user.app.main_screen.lesson.revealed, f"Step {number} is met at once."
                await user.press("n")
                after = await _settled_screen(user)
            if step.goal:
                assert user.app.main_screen.lesson.attempt.is_met, f"Step {number} has no solution."
            told = " ".join([step.answer, *(choice.feedback for choice in step.choices)])
            told += "".join(f" {choice.text}" for choice in step.choices if choice.correct)
            for text, screen in ((asked, before), (told, after)):
                assert not (missing := unsupported(text, screen, known)), (number, missing, screen)
            if step.question:
                # Short numbers are on any axis, so only longer ones can give an answer away.
                news = unsupported(told, asked, known)
                long = " ".join(n for n in news if len(re.sub(r"\D", "", n).strip("0")) > 2)
                shown = set(numbers_in(long)) - set(unsupported(long, _TICKS.sub("", before)))
                assert not shown, f"Step {number} shows its answer, {shown}, too soon:\n{before}"
            await user.press("n")


async def _settled_screen(user):
    """Wait until nothing more happens, and return the screen below the lesson's text."""
    session, screen = user.session, user.app.main_screen

    def is_settled():
        assert not session.failure, session.failure
        if session.progress or session.frame.view != user.workspace.requested_view:
            return False
        if session.frame.is_provisional:
            return False
        status = session.run_status.status
        is_over = status != "running" and (status != "paused" or screen.lesson.is_waiting)
        return is_over and not session.is_studying

    for _ in range(2):  # the answer's layout may ask for another size
        await user.pilot.pause(0.02)
        await user.wait_for(is_settled)
    await user.pilot.pause(0)
    assert "read all" not in user.text, user.text
    box, content = session.frame.panes[0]
    assert content.region is None or content.region.height >= 8, user.text
    assert box.height >= 14, user.text
    return "\n".join(user.text.splitlines()[screen.lesson_panel.region.bottom :])


def check_preset(name, given=()):
    """Run a preset to its end, and look for the numbers of its sentence on its opening view."""
    experiment, app = load_preset(name), AppStandIn()
    view = read_view(experiment.section("view"))
    options, zoom = options_of(view, TerminalStyle()), 0 if view["zoom"] else None
    shown = messages.View(view["tab"], 80, 18, zoom, options, None, view["pane"], view["compare"])
    frame = app.ask(shown, messages.Speed(math.inf), messages.Start(1, experiment))
    status = frame.run_status
    screen = [
        str(status.step),
        status.summary,
        status.diagnosis.message if status.diagnosis else "",
    ]
    for box, content in frame.panes:
        screen += content.title, content.caption, *content.text().splitlines()[: box.height - 2]
    text, known = f"{experiment.title} {experiment.about}", [*given, *settings_of(experiment)]
    assert not (missing := unsupported(text, "\n".join(screen), known)), (missing, screen)
