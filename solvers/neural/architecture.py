"""The shape of a network, and where each weight lies in the flat vector θ."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self, overload

from ..common.data import Column, Floats
from ..common.errors import InputError
from .config import NetworkConfig
from .inputs import NetworkInput, read_inputs

MAX_WEIGHTS = 10_000_000
MAX_LAYERS = 1000


@dataclass(frozen=True)
class Architecture:
    """θ holds one layer after another: its biases, and then a row of weights for each input."""

    widths: tuple[int, ...]
    """The inputs, each hidden layer and the outputs."""
    activation: str
    n_classes: int
    inputs: tuple[NetworkInput, ...]
    """Empty if the inputs are the design's terms."""

    @classmethod
    def of(cls, config: NetworkConfig, terms: Sequence[Column], n_classes: int) -> Self:
        if len(config.hidden) > MAX_LAYERS:
            raise InputError(
                f"This network has {len(config.hidden):,} hidden layers, and the limit is "
                f"{MAX_LAYERS:,}. Shorten model.hidden."
            )
        inputs = read_inputs(config.inputs, terms)
        widths = len(inputs or terms), *config.hidden, n_classes if n_classes > 2 else 1
        architecture = cls(widths, config.activation, n_classes, inputs)
        if architecture.size > MAX_WEIGHTS:
            raise InputError(
                f"This network ({architecture}) has {architecture.size:,} weights, and the limit "
                f"is {MAX_WEIGHTS:,}. Make the layers of model.hidden narrower or fewer."
            )
        return architecture

    def __str__(self) -> str:
        widths = list(map(str, self.widths))
        return "-".join(widths if len(widths) <= 8 else [*widths[:4], "…", *widths[-2:]])

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """Where each layer begins in θ, and where the last one ends."""
        sizes = ((1 + fan_in) * fan_out for fan_in, fan_out in pairwise(self.widths))
        return tuple(accumulate(sizes, initial=0))

    @property
    def size(self) -> int:
        return self.starts[-1]

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.widths[1:-1]

    def split(self, theta: Floats) -> list[tuple[Floats, Floats]]:
        """Views of each layer's weights (inputs by units) and biases."""
        layers = zip(pairwise(self.starts), self.widths[1:], strict=True)
        blocks = (theta[start:stop].reshape(-1, width) for (start, stop), width in layers)
        return [(block[1:], block[0]) for block in blocks]

    def unit_name(self, layer: int, unit: int, terms: Sequence[Column], target: Column) -> str:
        """Layer 0 is the inputs, and "h2.1" is the first unit of the second hidden layer."""
        if layer == 0:
            return self.inputs[unit].name(terms) if self.inputs else terms[unit].name
        if layer <= len(self.hidden):
            return f"h{layer}.{unit + 1}"
        return f"out {target.categories[unit]}" if self.widths[-1] > 1 else "out"


class WeightNames(Sequence[str]):
    """The name of each entry of θ, such as "x1→h1.2". There may be millions, so none is kept."""

    def __init__(self, architecture: Architecture, terms: Sequence[Column], target: Column) -> None:
        self._architecture, self._columns = architecture, (terms, target)

    def __len__(self) -> int:
        return self._architecture.size

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        shape, index = self._architecture, range(len(self))[index]
        layer = bisect_right(shape.starts, index)
        row, unit = divmod(index - shape.starts[layer - 1], shape.widths[layer])
        name = shape.unit_name(layer, unit, *self._columns)
        if row == 0:
            return f"{name} bias"
        return f"{shape.unit_name(layer - 1, row - 1, *self._columns)}→{name}"
