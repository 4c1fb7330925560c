"""The typed settings of the kernel SVM."""

from dataclasses import dataclass
from typing import Literal

from ..common.config import Config, declare
from ..common.parameters import Parameter

KERNELS = ("linear", "poly", "rbf")
MAX_C = 1e15
MAX_ROWS = 200_000
MAX_CLASSES = 100
MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class SvmConfig(Config):
    kernel: str = declare(
        Parameter(
            "kernel", "choice", "rbf", "How the similarity of two rows is measured.", words=KERNELS
        )
    )
    C: float = declare(
        Parameter(
            "C",
            "float",
            1.0,
            "The penalty on a row on the wrong side of its margin; larger fits more tightly.",
            positive=True,
            high=MAX_C,
            usual=(0.01, 1000),
            log=True,
        )
    )
    gamma: float | Literal["scale"] = declare(
        Parameter(
            "gamma",
            "float",
            "scale",
            "The kernel's γ; larger is more flexible. scale is 1/(terms · variance).",
            positive=True,
            words=("scale",),
            usual=(0.01, 100),
            log=True,
            when={"model.kernel": ("poly", "rbf")},
        )
    )
    degree: int = declare(
        Parameter(
            "degree",
            "int",
            3,
            "The power in (coef0 + γ⟨x, z⟩)^degree.",
            low=1,
            high=50,
            usual=(1, 10),
            when={"model.kernel": ("poly",)},
        )
    )
    coef0: float = declare(
        Parameter(
            "coef0",
            "float",
            1.0,
            "The constant in (coef0 + γ⟨x, z⟩)^degree; 0 keeps only the highest power.",
            usual=(0, 10),
            when={"model.kernel": ("poly",)},
        )
    )
    epsilon: float = declare(
        Parameter(
            "epsilon",
            "float",
            0.1,
            "Errors up to this size cost nothing: the tube's half-width, in the target's units.",
            low=0,
            usual=(0.001, 10),
            log=True,
            when={"task": ("regression",)},
        )
    )
