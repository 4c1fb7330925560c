"""The [attack] section. The five attacks share it, and each reads its own keys."""

from dataclasses import replace
from typing import TypeVar

from fitscope.solvers.attacks.config import CONFIGS, EvasionConfig
from fitscope.solvers.common.config import Config
from fitscope.solvers.common.parameters import Parameter, Section, read_section

ConfigT = TypeVar("ConfigT", bound=Config)


def _merged() -> tuple[Parameter, ...]:
    """Declare each key once, with the attacks that read it and all of their words."""
    merged: dict[str, Parameter] = {}
    for kind, config in CONFIGS.items():
        for own in config.parameters():
            first = merged.get(own.name, replace(own, when={"study.kind": ()}))
            words = tuple(dict.fromkeys(first.words + own.words))
            kinds = (*first.when["study.kind"], kind)
            merged[own.name] = replace(first, words=words, when={"study.kind": kinds})
    return tuple(merged.values())


ATTACK = _merged()


def read_attack(config: type[ConfigT], given: Section) -> ConfigT:
    """Check the section, and read one attack's keys from it."""
    read_section("attack", ATTACK, given)
    own = {p.name: given[p.name] for p in config.parameters() if p.name in given}
    return config.read(read_section("attack", config.parameters(), own))


def applicable(config: Config) -> tuple[Parameter, ...]:
    """The keys that have an effect on this attack."""
    facts = {f"attack.{name}": value for name, value in vars(config).items()}
    return tuple(parameter for parameter in config.parameters() if parameter.applies(facts))


def evasion_config(given: Section, study_kind: str | None) -> EvasionConfig:
    """The keys of an attack on the fit. Another attack's study keeps its method to itself."""
    if study_kind in CONFIGS and study_kind != "evasion":
        given = {key: value for key, value in given.items() if key not in ("method", "steps")}
    return read_attack(EvasionConfig, given)
