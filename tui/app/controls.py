"""What each key does."""

import asyncio
import math
import signal
from collections.abc import Mapping
from dataclasses import replace
from time import monotonic
from typing import Any, Literal

from textual import events
from textual.driver import Driver
from textual.timer import Timer

from fitscope.solvers.common.errors import InputError

from ..views.layout import panes_of
from ..worker import messages
from . import exports, pickers
from .form.editing import edit
from .form.widget import MORE, Gesture
from .playground import Playground

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, math.inf)
THRESHOLD_STEP = 0.05
LAST_ANSWER_SECONDS = 2.0
TERMINATED = 143
RIGHT_BUTTON = 3


class Fitscope(Playground):
    _autoplay: Timer | None = None

    def get_driver_class(self) -> type[Driver]:
        link, usual = self.link, super().get_driver_class()

        class Counting(usual):  # type: ignore[valid-type,misc]
            def write(self, data: str) -> None:
                link.wrote(data)
                super().write(data)

        return Counting

    def on_mount(self) -> None:
        self.begin()
        self._play_on()
        if not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(
                signal.SIGTERM, self.exit, None, TERMINATED
            )

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            self.link.answered()
        pressed = isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded
        if pressed:
            self.message_shown = None
            self._play_on()
        await super().on_event(event)
        # Left to the widgets' own queues, a click would take effect after the keys typed next.
        if pressed and isinstance(event, events.MouseDown) and self.screen is self.frontage:
            with self.telling_refusals():
                self._click(event)
            await self.open_next_dialog()

    async def run_action(
        self,
        action: Any,
        default_namespace: Any = None,
        namespaces: Mapping[str, Any] | None = None,
    ) -> bool:
        """A dialog is open before the next key is read, so that typing ahead loses nothing."""
        handled = True
        with self.telling_refusals():
            handled = await super().run_action(action, default_namespace, namespaces)
        await self.open_next_dialog()
        self.frontage.redraw()
        return handled

    async def action_quit(self) -> None:
        self.session.close()
        self._quit_by(monotonic() + LAST_ANSWER_SECONDS)

    def _quit_by(self, deadline: float) -> None:
        """An answer that is still on its way from the terminal would be typed into the shell."""
        if self.link.awaits_answer and monotonic() < deadline:
            self.set_timer(0.02, lambda: self._quit_by(deadline))
        else:
            self.exit()

    # Running --------------------------------------------------------------------------------------

    def action_play(self) -> None:
        if self.course and not self.course.revealed:
            self.action_lesson_step(1)
        else:
            self.request(messages.Pause(None))

    def action_step(self, steps: int) -> None:
        self.request(messages.Seek(steps=steps))

    def action_scrub(self, notches: int) -> None:
        self.request(messages.Seek(notches=notches))

    def action_jump(self, share: int) -> None:
        self.request(messages.Seek(fraction=share))

    def action_restart(self) -> None:
        self.session.start()
        self.restarted()

    def action_reseed(self) -> None:
        self.change({"seed": (self.session.experiment.seed + 1) % 2**32})

    def action_speed(self, direction: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + direction, 0), len(SPEEDS) - 1)]
        self.request(messages.Speed(self.speed))

    # Choosing -------------------------------------------------------------------------------------

    def action_form(self) -> None:
        self.form.display = True
        self.frontage.set_focus(self.stage if self.frontage.focused is self.form else self.form)

    def action_move(self, across: int, down: int) -> None:
        if self.frontage.focused is not self.form:
            self.stage.move(across, down)
        elif down:
            self.form.move(down)
        else:
            self._use(self.form.current, "left" if across < 0 else "right")

    def action_enter(self) -> None:
        if self.frontage.focused is self.form:
            self._use(self.form.current, "enter")
        elif self.tab == "study":
            self.action_mend() if self.remedy else pickers.pick_study(self)
        elif self.stage.first_pane == "surface":
            self.action_touch("start")

    def action_clear(self) -> None:
        if self.frontage.focused is self.form:
            self._use(self.form.current, "clear")
        elif self.stage.cursor:
            self.action_touch("remove")

    def _use(self, key: str, gesture: Gesture) -> None:
        if key == MORE:
            self.form.everything = not self.form.everything
            self.reflect()
        elif key in self.form.fields:
            edit(self, self.form.fields[key], gesture)

    def action_pick(self, what: str) -> None:
        {**pickers.PICKERS, "command": exports.copy_command, "export": exports.pick_export}[what](
            self
        )

    def action_mend(self) -> None:
        if not self.remedy:
            raise InputError("There is no remedy or winner to apply.")
        adopting = self.tab == "study"
        self.change(self.remedy)
        if adopting:
            self.show_tab("fit")

    def action_threshold(self, direction: int) -> None:
        if self.session.target.classes != 2:
            raise InputError("A threshold needs two classes. Set data.positive to one class.")
        moved = round(self.settings.model["threshold"] + direction * THRESHOLD_STEP, 6)
        self.change({"model.threshold": min(max(moved, 0.0), 1.0)})
        self.say(f"The threshold is {self.settings.model['threshold']:g}.")

    def action_undo(self) -> None:
        self.session.undo()
        self.restarted()

    # Looking --------------------------------------------------------------------------------------

    def action_tab(self, tab: str) -> None:
        self.show_tab(tab)

    def action_zoom(self) -> None:
        panes = panes_of(self.tab, bool(self.session.target.classes))
        self.zoom = (
            0 if self.zoom is None else self.zoom + 1 if self.zoom + 1 < len(panes) else None
        )
        self.stage.reset()
        self.frontage.set_focus(self.stage)
        self.reflect()

    def action_log_loss(self) -> None:
        self.look_at({"view.log_loss": None if self.options.log_loss else True})

    def action_objective(self) -> None:
        self.options = replace(self.options, show_objective=not self.options.show_objective)
        self.reflect()

    def action_pin(self, keep: bool) -> None:
        self.request(messages.Pin(keep))
        self.say(
            "Pinned. Change a setting to compare with it." if keep else "Cleared the other runs."
        )

    def action_light(self) -> None:
        self.wear(replace(self.look, dark=not self.look.dark))
        self.reflect()

    def action_cancel(self) -> None:
        if self.frontage.focused is self.form:
            self.action_form()
        elif self.run_status and self.run_status.study_progress:
            self.request(messages.CancelStudy())
        elif self.stage.cursor is None:
            self.zoom = None
        self.stage.cursor = None
        self.stage.redraw()
        self.reflect()

    # At the cursor --------------------------------------------------------------------------------

    def action_touch(self, action: Literal["add", "remove", "relabel", "start"]) -> None:
        placed = self.stage.cursor
        if self.stage.first_pane != ("surface" if action == "start" else "fit"):
            raise InputError("Points are edited on the fit. Press 1 to see it.")
        self.frontage.set_focus(self.stage)
        if placed:
            self.request(messages.PlotAction(action, placed, self.brush))
        elif self.stage.place_cursor():
            self.say("Move the cursor with the arrows, then press that key again.")

    def action_brush(self) -> None:
        self.brush += 1

    def _click(self, event: events.MouseDown) -> None:
        at, form, stage = event.screen_offset, self.form.region, self.stage.region
        if stage.contains(*at):
            self._click_plot(*(at - stage.offset), removing=event.button == RIGHT_BUTTON)
        elif form.contains(*at) and (gesture := self.form.click_at(*(at - form.offset))):
            self._use(self.form.current, gesture)

    def _click_plot(self, x: int, y: int, *, removing: bool) -> None:
        before = self.stage.cursor
        if not self.stage.click_at(x, y):
            return
        self.on_stage_moved()
        if self.stage.first_pane == "surface":
            self.action_touch("start")
        elif self.stage.first_pane == "fit" and (removing or self.stage.cursor == before):
            self.action_touch("remove" if removing else "add")

    # Lessons --------------------------------------------------------------------------------------

    def action_lesson_step(self, direction: int) -> None:
        if (course := self.course) is None:
            pickers.pick_lesson(self)
        elif direction < 0:
            self.turn_to(max(course.place - 1, 0))
        elif course.wandered(self.session.experiment):
            self.turn_to(course.place)
        elif not course.revealed:
            course.revealed = True
            self.request(messages.Pause(False))
        elif course.at_the_end and not course.autoplay:
            self.teach(None)
            self.say("That is the end of this lesson. Press g for another.")
        else:
            self.turn_to(course.place + 1)
        self.frontage.redraw()
        self._play_on()

    def _play_on(self) -> None:
        """An unattended lesson waits for its text to be read, and anew after any key."""
        if self._autoplay:
            self._autoplay.stop()
        if self.course and self.course.autoplay:
            self._autoplay = self.set_timer(self.course.reading_seconds, self._autoplay_step)

    def _autoplay_step(self) -> None:
        run_status, revealed = self.run_status, self.course and self.course.revealed
        if self.working or (
            revealed
            and run_status
            and (run_status.status == "running" or run_status.study_progress)
        ):
            self._autoplay = self.set_timer(1, self._autoplay_step)
            return
        with self.telling_refusals():
            self.action_lesson_step(1)
