"""Which attack the [attack] section is read for, and which changes need no new run."""

from collections.abc import Mapping
from typing import Any

from fitscope.presets.attack_section import applicable, evasion_config, read_attack
from fitscope.presets.experiment import Experiment
from fitscope.presets.lessons.step import run_settings
from fitscope.solvers.attacks.config import CONFIGS, EvasionConfig
from fitscope.solvers.common.config import Config
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter


def _shows_attack(experiment: Experiment) -> bool:
    return str(experiment.get("view.pane")).strip().lower() == "attack"


def attack_config(experiment: Experiment) -> Config:
    """Read the section for the attack on the fit if that is shown, and else for the study."""
    given, kind = experiment.section("attack"), experiment.study_kind
    if _shows_attack(experiment) or kind not in CONFIGS:
        return evasion_config(given, kind)
    return read_attack(CONFIGS[kind], given)


def attack_settings(experiment: Experiment) -> list[tuple[Parameter, Any]]:
    """List the keys that have an effect, with their values. With no attack there are none."""
    kind, on_fit = experiment.study_kind, _shows_attack(experiment)
    if not (on_fit or kind in CONFIGS):
        return []
    refused = refused_keys(experiment)
    config = attack_config(experiment.with_values(dict.fromkeys(refused)))
    # Another attack's study keeps its method to itself.
    hidden = ("method", "steps") * (on_fit and kind in CONFIGS and kind != "evasion")
    return [(p, getattr(config, p.name)) for p in applicable(config) if p.name not in hidden]


def refused_keys(experiment: Experiment) -> list[str]:
    """Name the keys whose values were for another attack, such as its method."""
    given, refused = experiment.section("attack"), []
    for parameter in CONFIGS.get(experiment.study_kind, EvasionConfig).parameters():
        try:
            parameter.read(given.get(parameter.name, parameter.default))
        except InputError:
            refused.append(f"attack.{parameter.name}")
    return refused


def unread_keys(experiment: Experiment) -> list[str]:
    """Name the keys that an attack study does not have, and so would warn about."""
    if (config := CONFIGS.get(experiment.study_kind)) is None:
        return []
    own = {parameter.name for parameter in config.parameters()}
    return [f"attack.{name}" for name in experiment.section("attack") if name not in own]


def training_settings(experiment: Experiment) -> Mapping[str, Any]:
    """Return the keys that decide what is run. An attack only acts on the model that results."""
    return {k: v for k, v in run_settings(experiment).items() if not k.startswith("attack.")}
