import pytest

from fitscope.presets.files import BUILTIN, load_preset
from fitscope.presets.preparation import prepare
from fitscope.solvers.core.registry import registry

NAMES = sorted(
    path.stem for path in BUILTIN.glob("*.toml") if path.stem != "paint"
)  # it has no rows


@pytest.mark.parametrize("name", NAMES)
def test_a_preset_runs_and_its_resolved_form_gives_the_same_numbers(name):
    prepared = prepare(load_preset(name))
    assert prepared.experiment.title
    assert prepared.experiment.about
    assert prepared.warnings == []
    model = prepared.start(history=False).finish()
    assert (model.status == "diverged") == (name == "line-diverges")
    again = prepare(prepared.resolved()).start().finish()
    assert (again.steps, again.objective) == (model.steps, model.objective)


def test_every_model_and_tunable_optimizer_has_a_preset():
    shown = [prepare(load_preset(name)).settings for name in NAMES]
    assert {settings.model["name"] for settings in shown} == set(registry().models)
    tunable = {name for name, spec in registry().optimizers.items() if spec.parameters}
    assert tunable <= {settings.optimizer["name"] for settings in shown}
