"""A run that advances at a pace that a person can follow, and can be paused and rewound."""

import math
from time import monotonic

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.runtime.clock import solver_time
from fitscope.solvers.training.history import History
from fitscope.solvers.training.model import Model
from fitscope.solvers.training.streamed_history import finest, step_reached

PLAY_SECONDS = 4.0  # how long a small run takes to play
SLICE_SECONDS = 0.006
FIRST_LOOKAHEAD_SECONDS, MAX_LOOKAHEAD_SECONDS = 0.025, 1.0
MAX_PACED_CELLS = 200_000  # a larger problem is slow enough by itself
NOTCHES = 20


class Playback:
    """Paces a run. Rewinding replays it from the start, so past steps take no memory.

    A small run has a copy that runs ahead unseen, to find how long it is and how far its curves go.
    """

    def __init__(self, prepared: PreparedExperiment, *, paused: bool = False) -> None:
        self.run = run = prepared.start()
        self.paused, self.speed = paused, 1.0
        self.target_step: float | None = None
        """The step that is being sought; infinity for the end."""
        self.final_step: int | None = None
        """The step at which the run ends, once that is known."""
        self._due_step, self._last_tick = 0.0, monotonic()
        is_small = run.problem.design.size <= MAX_PACED_CELLS and not run.within_step
        is_small = is_small and finest(run.history)[1] is run.history  # not a long file's sample
        self._is_paced = is_small and run.settings.steps.iterative
        self._lookahead_run = run.replay() if self._is_paced else None
        self._lookahead_seconds = 0.0
        self.lookahead: History = (self._lookahead_run or run).history
        # The first frame waits for this. A run that plays goes on looking ahead between frames.
        self._look_ahead(FIRST_LOOKAHEAD_SECONDS * (2 if paused else 1))

    @property
    def history(self) -> History:
        """The history that reaches furthest."""
        return max(self.run.history, self.lookahead, key=lambda history: history.steps[-1])

    @property
    def furthest_step(self) -> int:
        return max(self.lookahead.steps[-1], self.run.steps)

    @property
    def position(self) -> float:
        """The step to seek so as to return here; infinity if the run has ended."""
        return math.inf if self.run.ending else self.run.steps

    @property
    def is_playing(self) -> bool:
        """Whether the run is to advance, in play or towards a step that is being sought."""
        return self.run.ending is None and (self.target_step is not None or not self.paused)

    @property
    def at_full_speed(self) -> bool:
        """Whether the run advances as fast as it can."""
        unpaced = self.speed == math.inf or (self.speed >= 1 and not self._is_paced)
        return unpaced or self.target_step is not None

    def furthest_model(self) -> Model:
        return max(self.run, self._lookahead_run or self.run, key=lambda run: run.steps).snapshot()

    def pause(self, paused: bool) -> None:
        """Pause or play. Playing a run that has ended plays it again."""
        if not paused and self.run.ending:
            self._rewind()
        self.paused, self.target_step, self._last_tick = paused, None, monotonic()

    def seek(self, step: float) -> None:
        """Make `advance` go to this step at full speed."""
        step = max(step, 0)
        if step < max(self.run.steps, step_reached(self.run.history)):
            self._rewind()
        self._due_step = self.run.steps
        self.target_step = step if step > self.run.steps and self.run.ending is None else None

    def step_at(self, steps: int, notches: int, fraction: float | None) -> float:
        """Return the step at a fraction of the timeline, or so many steps and notches away."""
        if fraction is not None:
            return math.inf if fraction >= 1 else round(fraction * self.furthest_step)
        start = self.run.steps if self.target_step in (None, math.inf) else self.target_step or 0
        return start + steps + notches * max(1, self.furthest_step // NOTCHES)

    def advance(self) -> bool:
        """Work for a few milliseconds, and return whether there is more of the run to show."""
        run, now, steps_before = self.run, monotonic(), self.run.steps
        recorded = step_reached(run.history)
        elapsed, self._last_tick = min(now - self._last_tick, 0.25), now
        if self.at_full_speed:
            self._due_step = math.inf if self.target_step is None else self.target_step
        elif run.within_step:
            self._due_step = steps_before + 1
        else:
            self._look_ahead(SLICE_SECONDS)
            self._due_step += elapsed * self._steps_per_second()
        if self._due_step >= steps_before + 1:
            n_steps = None if self._due_step == math.inf else int(self._due_step) - steps_before
            run.advance(n_steps, seconds=SLICE_SECONDS)
        self._due_step = min(self._due_step, run.steps + 0.999)
        if run.ending or (self.target_step is not None and run.steps >= self.target_step):
            self.target_step = None
        if run.ending:
            self._stop_looking_ahead()
        return run.steps > steps_before or step_reached(run.history) > recorded

    def close(self) -> None:
        """End the run and its copy, with any work that they have in the background."""
        self.run.interrupt()
        self._stop_looking_ahead()

    def _rewind(self) -> None:
        if self.run.ending:
            self.final_step = self.run.steps
        self.run.interrupt()
        self.lookahead = self.history
        self.run, self._due_step = self.run.replay(), 0.0

    def _look_ahead(self, seconds: float) -> None:
        if (copy := self._lookahead_run) is None or copy.ending:
            return
        began = solver_time()
        copy.advance(seconds=seconds)
        self._lookahead_seconds += solver_time() - began
        if copy.status != "running":
            self.final_step = copy.steps
        elif self._lookahead_seconds >= MAX_LOOKAHEAD_SECONDS:
            self._stop_looking_ahead()

    def _stop_looking_ahead(self) -> None:
        if self._lookahead_run:
            self._lookahead_run.interrupt()

    def _steps_per_second(self) -> float:
        """Let the step number grow as the cube of time, since the first steps change the most."""
        n_steps = self.final_step or 4 * max(self.furthest_step, 1)
        cubic = 3 * math.cbrt(n_steps * self._due_step**2) / PLAY_SECONDS
        return self.speed * max(2.5, min(n_steps, 24) / PLAY_SECONDS, cubic)
