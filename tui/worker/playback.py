"""A run at a pace that a person can follow. Rewinding replays it, so it takes no memory."""

import math
from time import monotonic

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.training.history import History
from fitscope.solvers.training.model import Model

DURATION = 4.0  # seconds over which a small run unfolds
SLICE = 0.006
FIRST_SCOUTING, ALL_SCOUTING = 0.05, 1.0
SMALL = 200_000  # cells; a larger problem is slow enough by itself
NOTCHES = 20


class Playback:
    def __init__(self, prepared: PreparedExperiment, *, paused: bool = False) -> None:
        self.run = prepared.start()
        self.paused, self.speed = paused, 1.0
        self.goal: float | None = None
        """The step that is being sought."""
        self._position, self._ticked = 0.0, monotonic()
        self._small = self.run.problem.design.size <= SMALL and self.run.settings.steps.iterative
        # A second copy runs ahead unseen, to learn how long the run is and how far its curves go.
        self._scout = self.run.replay() if self._small else None
        self.ahead: History = (self._scout or self.run).history
        if self._scout:
            self._scout.advance(seconds=FIRST_SCOUTING)
        self._scouted = FIRST_SCOUTING
        self.length = self._scout.steps if self._scout and self._scout.ending else None

    @property
    def reach(self) -> int:
        return max(self.ahead.steps[-1], self.run.steps)

    @property
    def history(self) -> History:
        """The longest that is known."""
        return max(self.run.history, self.ahead, key=lambda history: len(history.steps))

    @property
    def moving(self) -> bool:
        return self.run.ending is None and (self.goal is not None or not self.paused)

    @property
    def flat_out(self) -> bool:
        return (
            self.goal is not None or self.speed == math.inf or (self.speed >= 1 and not self._small)
        )

    def furthest_model(self) -> Model:
        return max(self.run, self._scout or self.run, key=lambda run: run.steps).snapshot()

    def pause(self, paused: bool) -> None:
        """Playing a run that has ended plays it again."""
        if not paused and self.run.ending:
            self.seek(0)
        self.paused, self.goal, self._ticked = paused, None, monotonic()

    def seek(self, step: float) -> None:
        step = max(step, 0)
        if step < self.run.steps:
            self.ahead = self.history
            self.length = self.run.steps if self.run.ending else self.length
            self.run = self.run.replay()
        self._position = self.run.steps
        self.goal = step if step > self.run.steps and self.run.ending is None else None

    def step_at(self, steps: int, notches: int, fraction: float | None) -> float:
        if fraction is not None:
            return math.inf if fraction >= 1 else round(fraction * self.reach)
        here = self.run.steps if self.goal in (None, math.inf) else self.goal or 0
        return here + steps + notches * max(1, self.reach // NOTCHES)

    def advance(self) -> bool:
        """Work for a moment. True if a step was taken."""
        now, before = monotonic(), self.run.steps
        elapsed, self._ticked = min(now - self._ticked, 0.25), now
        if self.flat_out:
            self._position = math.inf if self.goal is None else self.goal
        else:
            self._scout_on()
            self._position += elapsed * self._rate()
        if self._position >= before + 1:
            wanted = None if self._position == math.inf else int(self._position) - before
            self.run.advance(wanted, seconds=SLICE)
        self._position = min(self._position, self.run.steps + 0.999)
        if self.run.ending or (self.goal is not None and self.run.steps >= self.goal):
            self.goal = None
        return self.run.steps > before

    def _scout_on(self) -> None:
        if self._scout and self._scout.ending is None and self._scouted < ALL_SCOUTING:
            began = monotonic()
            self._scout.advance(seconds=SLICE)
            self._scouted += monotonic() - began
            self.length = self._scout.steps if self._scout.ending else None

    def _rate(self) -> float:
        """Steps a second. They grow as the cube of time, since the first ones change the most."""
        length = self.length or 4 * max(self.reach, 1)
        cubic = 3 * math.cbrt(length * self._position**2) / DURATION
        return self.speed * max(2.5, min(length, 24) / DURATION, cubic)
