"""The keys of the [attack] section. Each attack reads its own."""

from dataclasses import dataclass, replace
from typing import Literal

from ..common.config import Config, declare
from ..common.norms import NORM, UNITS
from ..common.parameters import Parameter

Auto = Literal["auto"]


def _method(help: str, *methods: str) -> Parameter:
    return Parameter("method", "choice", "auto", help, words=("auto", *methods))


_FRACTION = Parameter(
    "fraction",
    "float",
    "auto",
    "The fraction of the training rows that the attacker changes. auto tries several.",
    low=0,
    high=1,
    words=("auto",),
    usual=(0, 0.4),
)
_TARGET = Parameter(
    "target", "text", "auto", "The class that the attacker wants. auto is the rarest one."
)


@dataclass(frozen=True)
class EvasionConfig(Config):
    epsilon: float | Auto = declare(
        Parameter(
            "epsilon",
            "float",
            "auto",
            "ε: how far the attacker may move an input. auto tries several.",
            low=0,
            high=1e100,
            words=("auto",),
            usual=(0.001, 100),
            log=True,
        )
    )
    norm: str = declare(NORM)
    units: str = declare(UNITS)
    method: str = declare(
        _method(
            "How the attack searches. auto is the first of exact, pgd and query that applies.",
            *("fgsm", "pgd", "exact", "query", "transfer"),
        )
    )
    steps: int | Auto = declare(
        Parameter(
            "steps",
            "int",
            "auto",
            "The steps of a search. auto is 20 for pgd and transfer, and 300 for query.",
            low=1,
            high=100_000,
            words=("auto",),
            usual=(1, 1000),
            log=True,
            when={"attack.method": ("auto", "pgd", "query", "transfer")},
            advanced=True,
        )
    )
    bounds: str = declare(
        Parameter(
            "bounds",
            "choice",
            "auto",
            "range keeps each feature within its training range. auto bounds only pixels.",
            words=("auto", "none", "range"),
            advanced=True,
        )
    )
    substitute: str = declare(
        Parameter(
            "substitute",
            "choice",
            "mlp",
            "The model that the attacker trains, and attacks in place of yours.",
            words=("mlp", "svm", "logistic"),
            when={"attack.method": ("transfer",)},
        )
    )
    rows: int | Literal["auto", "all"] = declare(
        Parameter(
            "rows",
            "int",
            "auto",
            "The most held-out rows to attack. auto is 500 for a slow search, and else all.",
            low=1,
            words=("auto", "all"),
            usual=(10, 10_000),
            log=True,
            advanced=True,
        )
    )


@dataclass(frozen=True)
class TrimConfig(Config):
    defence: str = declare(
        Parameter(
            "defence",
            "choice",
            "none",
            "trim leaves the rows of highest loss out of training.",
            words=("none", "trim"),
        )
    )
    trim: float | Auto = declare(
        Parameter(
            "trim",
            "float",
            "auto",
            "The fraction of the rows to leave out. auto is the poisoned fraction, up to a half.",
            low=0,
            high=0.5,
            words=("auto",),
            usual=(0, 0.5),
            when={"attack.defence": ("trim",)},
        )
    )


@dataclass(frozen=True)
class PoisoningConfig(TrimConfig):
    fraction: float | Auto = declare(_FRACTION)
    method: str = declare(
        _method(
            "How the rows are changed. auto is targeted-flip.",
            *("random-flip", "targeted-flip", "gradient"),
        )
    )
    target: str = declare(
        replace(_TARGET, when={"attack.method": ("auto", "targeted-flip", "gradient")})
    )
    steps: int = declare(
        Parameter(
            "steps",
            "int",
            30,
            "The steps by which the poisoned rows move.",
            low=1,
            high=1000,
            usual=(1, 200),
            log=True,
            when={"attack.method": ("gradient",)},
            advanced=True,
        )
    )


@dataclass(frozen=True)
class BackdoorConfig(TrimConfig):
    fraction: float | Auto = declare(_FRACTION)
    target: str = declare(_TARGET)
    trigger: str = declare(
        Parameter(
            "trigger",
            "text",
            "auto",
            "COLUMN=VALUE; or for images a corner and a size in pixels, such as top-left 2.",
        )
    )


@dataclass(frozen=True)
class MembershipConfig(Config):
    method: str = declare(
        _method("What the attacker judges a row by. auto tries both.", "loss", "shadow")
    )
    shadows: int = declare(
        Parameter(
            "shadows",
            "int",
            8,
            "How many shadow models the attacker trains.",
            low=2,
            high=256,
            usual=(2, 64),
            log=True,
            when={"attack.method": ("auto", "shadow")},
        )
    )


@dataclass(frozen=True)
class ExtractionConfig(Config):
    queries: int | Auto = declare(
        Parameter(
            "queries",
            "int",
            "auto",
            "How many inputs the attacker asks the model about. auto tries several.",
            low=1,
            high=1_000_000,
            words=("auto",),
            usual=(1, 10_000),
            log=True,
        )
    )
    method: str = declare(
        _method(
            "equations solves for a linear model's weights; retrain needs only its predictions.",
            *("equations", "retrain"),
        )
    )


CONFIGS: dict[str, type[Config]] = {
    "evasion": EvasionConfig,
    "poisoning": PoisoningConfig,
    "backdoor": BackdoorConfig,
    "membership": MembershipConfig,
    "extraction": ExtractionConfig,
}
