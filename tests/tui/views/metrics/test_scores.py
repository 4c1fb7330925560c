from support.contexts import context_of

from fitscope.tui.views.panes import draw


def test_metrics_are_shown_beside_the_baseline_and_undefined_ones_say_so():
    text = draw("metrics", context_of("moons-svm"), 60, 30).text()
    precision = next(line for line in text.splitlines() if line.startswith("precision"))
    assert "baseline" in text
    assert precision.endswith("undefined")
