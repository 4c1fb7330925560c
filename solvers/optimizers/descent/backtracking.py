"""Gradient descent whose learning rate is found by backtracking."""

from .gradient_descent import MAX_NORM, GradientDescent
from .proximal import soft_threshold
from .state import DescentState


class BacktrackingGradientDescent(GradientDescent):
    """Try twice the last rate, and halve it until the objective falls enough.

    The test is that of the proximal gradient method (Beck and Teboulle, 2009).
    """

    def _prepare(self) -> None:
        super()._prepare()
        self._rate = self.config.schedule.rate
        self.value = self.risk.value(self.theta)

    def _update(self, first: int, stop: int) -> None:
        risk, before, value = self.risk, self.position(), self.objective()
        gradient = risk.gradient(before)
        rate = min(2 * self._rate, MAX_NORM) if first else self._rate
        while rate > 0:
            after = before - rate * gradient
            if risk.has_l1:
                after = soft_threshold(after, rate * risk.l1)
            change, reached = after - before, risk.value(after)
            if reached <= value - (change @ change) / (2 * rate):
                self.theta[:], self._rate, self.value = after, rate, reached
                break
            rate /= 2
        self.state.before[:], self.state.gradient[:] = before, gradient
        self._stop_if_separated()

    def _last_rate(self) -> float:
        return self._rate


class SafeguardedGradientDescent(GradientDescent):
    """Gradient descent at a rate that rests on an estimated curvature, which may be too low.

    An epoch that ends above the starting objective is undone, and the rate is halved. One that
    makes progress doubles it again, up to the estimate. Once the start is left behind, a rate that
    fails is not tried again, or the run would go round in a circle.
    """

    def _prepare(self) -> None:
        super()._prepare()
        self._value_at_start = self._last_value = self._evaluate_start()
        self._full_rate = self.config.schedule.rate
        self.value = None

    def _end_epoch(self, moved: float, norm: float) -> None:
        value, rate = self.risk.value(self.theta), self.config.schedule.rate
        if not value <= self._value_at_start:
            self._undo_epoch()
            return
        if rate < self._full_rate and value < self._last_value:
            self._set_rate(2 * rate)
        else:
            super()._end_epoch(moved, norm)
        self._last_value = value

    def _test_divergence(self, norm: float) -> None:
        if not norm < MAX_NORM:
            self._undo_epoch()

    def _undo_epoch(self) -> None:
        self.state = DescentState.at(self._epoch_start)
        self.theta = self.state.theta
        self._set_rate(self.config.schedule.rate / 2)
        if self._last_value < self._value_at_start:
            self._full_rate = self.config.schedule.rate

    def _set_rate(self, rate: float) -> None:
        self.config = self.config.with_rate(rate)
        self._run_updates = self._epoch_loop()
