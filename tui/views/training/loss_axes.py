"""The scales of a loss plot: linear, logarithmic or clipped, whichever shows the change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitscope.solvers.common.data import Floats

from ...plots.axis import Axis, spanning

Curve = tuple[Floats, Floats]
"""Steps, and the loss at each."""

ENOUGH_SPREAD = 0.2
MIN_LOG_STEPS = 20
MIN_LOG_RATIO = 8
MAX_DECADES = 8
MAX_RISE = 100  # times the first loss: another run that climbs past it goes off the top
STEP_ZERO = -0.5  # where step 0 lies on a log axis, as an exponent of ten
_COLUMNS = 60


@dataclass(frozen=True)
class LossAxes:
    x: Axis
    y: Axis
    is_clipped: bool = False

    @property
    def note(self) -> str:
        """What is unusual about the scales, for a title."""
        logs = {(1, 1): "log-log scale", (1, 0): "log steps", (0, 1): "log scale", (0, 0): ""}
        return ", ".join(filter(None, (logs[self.x.log, self.y.log], "clipped" * self.is_clipped)))


def choose_axes(
    own: Sequence[Curve], others: Sequence[Curve], noun: str, name: str, *, log_loss: bool
) -> LossAxes:
    """Take the plainest axes that spread the change over the width, or else those that do best."""
    curves = [*own, *others]
    last = max(max(steps[-1] for steps, _ in curves), 1)
    across = [Axis(0, last, noun, whole=True)]
    if last >= MIN_LOG_STEPS:
        across.append(Axis(STEP_ZERO, float(np.log10(last)), noun, log=True))
    up = list(_loss_axes(own, curves, name, log_loss=log_loss))
    candidates = [LossAxes(x, y, bool(is_clipped)) for x in across for y, is_clipped in up]
    # Clipping hides the first steps, to which a log axis would give most of its length.
    candidates = [a for a in candidates if a.y.log or not (a.x.log and a.is_clipped)]
    if last < MIN_LOG_STEPS / 2 and not _rises_far(own):
        return candidates[0]
    return max(
        candidates,
        key=lambda axes: (_shows_turns(axes, own), min(_spread(axes, curves), ENOUGH_SPREAD)),
    )


def _shows_turns(axes: LossAxes, curves: Sequence[Curve]) -> bool:
    """Return whether each curve that falls and then clearly rises turns well inside the plot."""
    for steps, values in curves:
        lowest = int(np.nan_to_num(values, nan=np.inf).argmin())
        turns = 0 < 1.2 * values[lowest] < min(values[0], values[-1])
        if turns and axes.x.fraction(steps[lowest])[0] < 0.1:
            return False
    return True


def _loss_axes(
    own: Sequence[Curve], curves: Sequence[Curve], name: str, *, log_loss: bool
) -> Iterator[tuple[Axis, bool]]:
    """Yield each loss axis that suits the curves, and whether it clips them, plainest first."""
    losses = _finite(curves)
    first = np.nan_to_num([values[0] for _, values in curves], posinf=0).max()
    ceiling = max(MAX_RISE * first, _finite(own).max()) if first > 0 else np.inf
    shown = np.minimum(losses, ceiling)
    is_clipped, low, high = bool(losses.max() > ceiling), shown.min(), shown.max()

    floor = min(high, first or high) / 10**MAX_DECADES
    logarithmic = spanning(name, np.maximum(shown, floor)[shown > 0], log=True)
    if low >= 0 and (log_loss or (low > 0 and (is_clipped or _rises_far(own)))):
        yield logarithmic, is_clipped or 0 < low < floor
        return
    yield spanning(name, shown, [0]), is_clipped
    if low > 0 and high > MIN_LOG_RATIO * low:
        yield logarithmic, is_clipped or low < floor
    later = _finite([(steps, values[steps >= max(1, steps[-1] / 30)]) for steps, values in curves])
    top = low + 1.4 * (later.max() - low)
    if 0.02 * abs(low) < top - low < (high - low) / 3:
        yield spanning(name, [low - (top - low) / 20 * (low != 0), top]), True


def _finite(curves: Sequence[Curve]) -> Floats:
    values = np.concatenate([values for _, values in curves])
    return values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)


def _rises_far(curves: Sequence[Curve]) -> bool:
    return any(_finite([curve]).max() > MAX_RISE * curve[1][0] > 0 for curve in curves)


def _spread(axes: LossAxes, curves: Sequence[Curve]) -> float:
    """Return the fraction of the columns in which the curves make 80% of their rises and falls."""
    change, columns = np.zeros(_COLUMNS), np.linspace(0, 1, _COLUMNS + 1)
    for steps, values in curves:
        across = np.clip(np.nan_to_num(axes.x.fraction(steps)), 0, 1)
        up = np.clip(np.nan_to_num(axes.y.fraction(values), nan=1), 0, 1)
        change += np.abs(np.diff(np.interp(columns, across, up)))
    # A log axis makes the first step wide, which helps only if no other axis shows more.
    first = max(1, round(_COLUMNS * axes.x.fraction(1)[0])) if axes.x.log else 1
    largest_first = np.sort([change[:first].sum(), *change[first:]])[::-1].cumsum()
    return (int(np.sum(largest_first < 0.8 * change.sum())) + axes.x.log) / _COLUMNS


def with_step_zero(x: Axis, columns: int) -> Axis:
    """Label the left end of a log axis as step 0, which has no logarithm."""
    if not x.log:
        return x
    needed = 1 + max((len(label) for _, label in x.ticks), default=0)
    first = max(x.low + needed * (x.high - x.low) / (columns - 1), 0) - 1e-6
    return replace(x, ticks=((x.low, "0"), *(tick for tick in x.ticks if tick[0] > first)))
