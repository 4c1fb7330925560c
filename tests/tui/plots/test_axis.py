import pytest

from fitscope.tui.plots.axis import Axis, of_categories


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
    ],
)
def test_ticks_are_round(axis, labels):
    assert " ".join(label for _, label in axis.ticks(5)) == labels
