import pytest

from fitscope.presets.view_section import read_view
from fitscope.solvers.common.errors import InputError


@pytest.mark.parametrize(
    ("given", "tab"),
    [
        ({"pane": "ROC"}, "metrics"),
        ({"pane": "study-fits", "tab": "model"}, "study"),
        ({"pane": "fit", "tab": "model"}, "model"),
        ({"pane": "loss", "tab": "study"}, "fit"),
    ],
)
def test_a_pane_picks_its_view(given, tab):
    assert read_view(given)["tab"] == tab


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"overlays": ["residual"]}, "residuals"),
        ({"select": [0.5]}, "whole numbers"),
        ({"query": [1, 2, 3]}, "one number for each axis"),
        ({"compare": [{}] * 5}, "at most 4"),
    ],
)
def test_a_bad_value_gets_its_remedy(given, message):
    with pytest.raises(InputError, match=message):
        read_view(given)
