"""The main screen: its parts, which of them show at each size, and what each says."""

from collections.abc import Iterator
from time import monotonic
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count

from ..plots.content import Span
from ..plots.palette import palette
from ..plots.text_layout import TextLayout
from ..worker.messages import Seek
from . import bars
from .form.fields import spelled
from .keys import ACTIONS
from .sheet import Sheet

if TYPE_CHECKING:
    from .playground import Playground

FORM_STAYS = 110  # from this width the form does not fold away
FORM_WIDTH = 31
QUIET_START = 0.2  # seconds of work that go unmentioned


class Frontage(Screen[None]):
    AUTO_FOCUS = ""
    # With priority, each key is dealt with before the next is read.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key.replace(",", "comma"), f"app.{action}", priority=True)
        for key, action in ACTIONS.items()
    ]

    def __init__(self, playground: "Playground") -> None:
        super().__init__()
        self._playground = playground
        names = ("title", "lesson", "tabs", "timeline", "message", "keys")
        self._sheets = {name: Sheet(name) for name in names}

    def compose(self) -> ComposeResult:
        sheets, app = self._sheets, self._playground
        app.form.styles.width = FORM_WIDTH
        yield from (sheets["title"], sheets["lesson"])
        plots = Vertical(sheets["tabs"], app.stage, sheets["timeline"], id="plots")
        yield Horizontal(app.form, plots, id="body")
        yield from (sheets["message"], sheets["keys"])

    @property
    def wide(self) -> bool:
        return self._playground.size.width >= FORM_STAYS

    def on_resize(self) -> None:
        app = self._playground
        if self.focused is None:
            self.set_focus(app.form if self.wide else app.stage)
        self.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        app, tabs = self._playground, self._sheets["tabs"]
        if event.widget is tabs and (tab := bars.tab_at(tabs.rows[0], event.x)):
            app.show_tab(tab)
        self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        region = self._sheets["timeline"].region
        along, length = event.screen_x - region.x - 1, bars.track_width(region.width)
        if event.button and event.screen_y == region.y and 0 <= along < length:
            self._playground.request(Seek(fraction=along / (length - 1)))

    def redraw(self) -> None:
        app, sheets = self._playground, self._sheets
        if not self.is_attached:
            return
        page = TextLayout(app.look, app.size.width)
        app.form.display = self.focused is app.form or (self.wide and app.zoom is None)
        beside = TextLayout(app.look, page.width - FORM_WIDTH * app.form.display)
        sheets["title"].show([bars.title_bar(page, app.data_name, app.settings, self._state(page))])
        sheets["tabs"].show([bars.tab_bar(beside, app.tab)])
        sheets["timeline"].show([bars.timeline(beside, app.run_status)] if app.run_status else [])
        sheets["keys"].show(
            [bars.key_bar(page, list(self._keys()), [("?", "help"), ("q", "quit")])]
        )

        lesson = sheets["lesson"]
        lesson.display = app.course is not None
        if app.course:
            lesson.show(
                app.course.panel(page, app.session.experiment, max(app.size.height // 3, 3))
            )
            lesson.styles.height = len(lesson.rows)
        height = 1 if app.course and app.size.height < 30 else 2
        sheets["message"].styles.height = height
        lines, ending = self._message()
        sheets["message"].show(bars.message_rows(page, lines, height, ending))

    def details(self) -> list[str]:
        """All that the message line may have had to cut short."""
        app, run_status = self._playground, self._playground.run_status
        texts = [app.last_said, app.session.experiment.title, app.session.experiment.about]
        if course := app.course:
            texts = [course.step.text, course.step.question, course.step.answer * course.revealed]
        if run_status:
            texts += [
                run_status.message,
                run_status.diagnosis.message if run_status.diagnosis else "",
            ]
            texts += run_status.warnings
        if not any(texts):
            raise InputError("There is nothing more to say about this run yet.")
        return list(dict.fromkeys(filter(None, texts)))

    def _state(self, page: TextLayout) -> Span:
        app = self._playground
        if app.working and (not app.run_status or monotonic() - app.working_since > QUIET_START):
            return bars.busy(page, app.working, monotonic() - app.working_since)
        if app.run_status:
            return bars.state_of(page, app.run_status, app.speed)
        return "✗ cannot run", f"bold {palette(app.look).bad}"

    def _message(self) -> tuple[list[Span], Span]:
        app, colours, nothing = self._playground, palette(self._playground.look), ("", "")
        run_status, about = app.run_status, app.session.experiment.about
        if app.message_shown:
            return [
                (app.message_shown[0], colours.warning if app.message_shown[1] else colours.good)
            ], nothing
        if app.stage.reading:
            return [(app.stage.reading, "")], nothing
        if run_status is None or (app.course and not app.course.revealed):
            return [], nothing
        remedy = ", ".join(
            f"{key.removesuffix('.name').rpartition('.')[2]} {spelled(value)}"
            for key, value in app.remedy.items()
        )
        offer = f"m: set {remedy}" * bool(remedy), f"bold {colours.accent}"
        if run_status.diagnosis:
            ink = colours.bad if run_status.status == "diverged" else colours.warning
            return [(run_status.diagnosis.message, ink)], offer
        if (
            run_status.warnings and app.tab == "study"
        ):  # one cell's warning must not hide the verdict
            aside = f"i: {count(len(run_status.warnings), 'warning')}"
            ending = " · ".join(filter(None, (offer[0], aside)))
            return [(run_status.message, colours.muted)], (ending, offer[1])
        if run_status.warnings:
            more = f"i: all {len(run_status.warnings)}" * (len(run_status.warnings) > 1)
            return [(run_status.warnings[0], colours.warning)], offer if remedy else (
                more,
                offer[1],
            )
        text = (
            run_status.message if app.tab == "study" or app.course else about or run_status.message
        )
        return [(text or about * (not app.course), colours.muted)], offer

    def _keys(self) -> Iterator[tuple[str, str]]:
        """The most useful first."""
        app = self._playground
        moving = app.run_status is not None and app.run_status.status == "running"
        play = "space", "pause" if moving else "play"
        if self.focused is app.form:
            yield from (("←→", "nudge"), ("enter", "edit"), ("tab", "plots"), play)
        elif app.stage.cursor and app.stage.first_pane == "fit":
            classes = app.session.loaded.target.categories if app.session.loaded else ()
            added = f" {classes[app.brush % len(classes)]:.12}" if classes else ""
            yield from (("a", f"add{added}"), ("d", "remove"), ("t", "relabel"))
            yield from [("b", "class")] * bool(classes)
            yield from (("u", "undo"), ("esc", "done"))
        elif app.stage.cursor:
            yield from [("enter", "start here")] * (app.stage.first_pane == "surface")
            yield "esc", "done"
        else:
            yield from (("tab", "settings"), play)
        if app.run_status is None:
            yield "u", "undo"
        by_tab = {"study": [("s", "studies")], "surface": [("k", "pin"), ("x", "axes")]}
        by_tab["metrics"] = [("[ ]", "threshold")] * (app.session.target.classes == 2)
        by_tab["data"] = [("o", "open a table"), ("x", "axes")]
        yield from by_tab.get(app.tab, ())
        yield from ((", .", "step"), ("p", "presets"), ("g", "lessons"), ("r", "restart"))
        yield from (("z", "zoom"), ("c", "copy"), ("e", "save"), (":", "commands"))
