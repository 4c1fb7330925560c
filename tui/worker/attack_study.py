"""An attack study in the app, with the curves of earlier runs and the replay of its steps."""

import math
import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

from fitscope.solvers.attacks.poisoning.study import PoisoningDetail
from fitscope.solvers.attacks.result import AttackResult

from ..plots.content import PaneContent
from ..views.attacks.pane import draw_curves, draw_picture
from ..views.attacks.series import EarlierAttack, row_at, series_of
from ..views.context import ViewContext
from .kept_attacks import AttackRun, KeptAttacks
from .study import LiveStudy

REPLAY_SECONDS = 2.5
REPLAY_FRAMES = 40
TICK_SECONDS, MAX_TICK_SECONDS = 0.01, 0.25


class LiveAttack(LiveStudy):
    """After its own study, it runs those of pinned runs that were replaced before they finished."""

    def __init__(self, run: AttackRun, kept: KeptAttacks, speed: Callable[[], float]) -> None:
        super().__init__(run.experiment)
        self._attack_run, self._kept, self._speed = run, kept, speed
        self._pinned_study: LiveAttack | None = None
        self._is_cancelled = False
        self._replayed: float | None = None
        """The fraction of the replay that is over. It starts when the picture is first drawn."""
        self._last_tick = 0.0
        self._contents: dict[str, tuple[Hashable, PaneContent]] = {}

    @property
    def has_work(self) -> bool:
        is_replaying = self._replayed is not None and self._replayed < 1
        return self.running or is_replaying or self._unfinished_pin() is not None

    def _unfinished_pin(self) -> AttackRun | None:
        if self._is_cancelled or self._error:
            return None
        runs = (each.run for each in self._kept.beside(self._attack_run))
        return next((run for run in runs if run.series is None), None)

    def advance(self) -> None:
        """Work on this study, or else on a pinned one, and move the replay on."""
        if self.running:
            super().advance()
            if not self.running:
                result = None if self._error else self.result
                series = series_of(result) if isinstance(result, AttackResult) else []
                self._attack_run.series = series
        elif pin := self._unfinished_pin():
            if not (self._pinned_study and self._pinned_study.running):
                self._pinned_study = LiveAttack(pin, self._kept, self._speed)
            self._pinned_study.advance()
        else:
            time.sleep(TICK_SECONDS)
        now = time.monotonic()
        if self._replayed is not None:
            seconds = min(max(now - self._last_tick, TICK_SECONDS), MAX_TICK_SECONDS)
            self._replayed = min(self._replayed + self._speed() * seconds / REPLAY_SECONDS, 1)
        self._last_tick = now

    def cancel(self) -> None:
        super().cancel()
        self._is_cancelled, self._replayed = True, 1.0
        if self._pinned_study:
            self._pinned_study.cancel()

    def draw(self, pane: str, context: ViewContext, width: int, height: int) -> PaneContent:
        """Draw a pane again only when something in it has changed."""
        result, options = self.result, replace(context.options, attack=None)
        if self._error or not isinstance(result, AttackResult) or pane == "study-table":
            return super().draw(pane, context, width, height)
        key: Hashable
        if pane == "study-attack":
            replayed = 1.0 if options.terminal.is_figure else self._replay_position(result)
            key = _pictured(result), options, replayed, width, height
            draw = partial(draw_picture, result, context, width, height, replayed)
        else:
            kept = self._kept.beside(self._attack_run)
            earlier = [EarlierAttack(k.label, k.current_label, k.run.series or ()) for k in kept]
            n_curves = sum(len(each.series) for each in earlier)
            key = result, *kept, n_curves, options.terminal, width, height
            draw = partial(draw_curves, result, context.text_layout(width), height, earlier)
        if pane not in self._contents or self._contents[pane][0] != key:
            self._contents[pane] = key, draw()
        return self._contents[pane][1]

    def _replay_position(self, result: AttackResult) -> float:
        """Start the replay, once there are steps to show, and return how far it has come."""
        if self._replayed is None:
            details = (curve.detail for curve in result.curves)
            if not any(isinstance(each, PoisoningDetail) and each.steps for each in details):
                return 1.0
            self._replayed, self._last_tick = float(self._speed() == math.inf), time.monotonic()
        return math.floor(self._replayed * REPLAY_FRAMES) / REPLAY_FRAMES


def _pictured(result: AttackResult) -> Hashable:
    """Return what the picture depends on. The rows at other strengths change nothing in it."""
    if not any(curve.detail for curve in result.curves):
        return result.message
    shown = result.key, result.shown
    return shown, *((curve.detail, bool(row_at(curve.rows, *shown))) for curve in result.curves)
