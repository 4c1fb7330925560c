from datetime import datetime

import numpy as np
import pytest

from fitscope.solvers.common.data import EPOCH
from fitscope.tui.plots.axis import Axis, of_categories
from fitscope.tui.plots.ticks import with_ticks


def days(*date):
    return (datetime(*date) - EPOCH).days


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis(-0.13, 1.07), "0.0 0.5 1.0"),
        (Axis(0, 267, whole=True), "0 100 200"),
        (Axis(0, 2, whole=True), "0 1 2"),
        (Axis(2000, 2020), "2000 2005 2010 2015 2020"),
        (Axis(0, 3e-9), "0 1e-9 2e-9 3e-9"),
        (Axis(-3, 1, log=True), "0.001 0.01 0.1 1 10"),
        (of_categories("", ("a", "b")), "a b"),
        (Axis(days(2019, 6, 1), days(2023, 6, 1), dates=True), "2020 2021 2022 2023"),
        (Axis(days(2024, 1, 20), days(2024, 5, 9), dates=True), "2024-02 2024-03 2024-04 2024-05"),
    ],
)
def test_ticks_are_round(axis, labels):
    assert " ".join(label for _, label in with_ticks(axis, 41, 9, 5).ticks) == labels


@pytest.mark.parametrize("log", [False, True])
def test_ticks_are_evenly_spaced_true_and_waste_little(log):
    random, wastes = np.random.default_rng(0), []
    for _ in range(400):
        span = 10 ** random.uniform(-0.15, 1.5) if log else 10 ** random.uniform(-8, 8)
        low, cells = span * random.uniform(-3, 3), int(random.integers(8, 40))
        fitted = with_ticks(Axis(low, low + span, log=log), cells, 2, 7)
        size = (fitted.high - fitted.low) / (cells - 1)
        assert fitted.low - size / 2 < low < low + span < fitted.high + size / 2
        positions, labels = zip(*fitted.ticks, strict=True)
        at = (np.array(positions) - fitted.low) / size
        assert len(at) > 1
        assert at == pytest.approx(at.round(), abs=1e-6)
        assert len(set(np.diff(at).round())) == 1
        values = np.array([float(label.replace(",", "")) for label in labels])
        assert (np.log10(values) if log else values) == pytest.approx(positions, abs=size / 2)
        wastes.append(1 - span / (fitted.high - fitted.low))
    assert np.mean(wastes) < 0.1


def test_a_log_axis_too_short_for_round_ticks_becomes_linear():
    fitted = with_ticks(Axis(0, np.log10(2), log=True), 11, 2, 7)
    assert (fitted.log, fitted.low, fitted.high) == (False, 1, pytest.approx(2))
