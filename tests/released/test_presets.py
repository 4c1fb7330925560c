"""Every released preset gives the released result, apart from wording and times."""

import pytest
from support.released import differences, preset_result, recorded

RESULTS = recorded("presets")["results"]
TOLERANCE = 1e-6


@pytest.mark.parametrize("name", RESULTS)
def test_a_preset_gives_its_released_result(name):
    assert list(differences(RESULTS[name], preset_result(name), TOLERANCE)) == []


def test_a_changed_or_missing_value_is_noticed():
    old = {"rows": [{"mse": 1.0, "steps": 3}], "status": "converged"}
    new = {"rows": [{"mse": 1.00001, "steps": 4, "added": 0}]}
    assert len(list(differences(old, new, TOLERANCE))) == 3
