"""`model.inputs`: terms of the design, with their squares, products and sines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..common.data import Column, Floats
from ..common.errors import InputError
from ..common.formatting import name_list

_SINE = re.compile(r"sin\s*\(\s*(?:(\d{1,3}(?:\.\d{1,6})?)\s*[*·]\s*)?(.+)\)", re.IGNORECASE)
_SQUARE = re.compile(r"(.+?)(?:\^ ?2|\*\* ?2|²)")
_POSITION = re.compile(r"x([1-9]\d{0,5})")
MAX_LENGTH = 500


class NetworkInput(NamedTuple):
    factors: tuple[int, ...]
    """The terms whose product it is: (0, 0) is the square of the first."""
    frequency: float = 0.0
    """If not zero, the input is sin(frequency · term)."""

    def name(self, terms: Sequence[Column]) -> str:
        first, *others = (terms[factor].name for factor in self.factors)
        if self.frequency:
            return f"sin({first})" if self.frequency == 1 else f"sin({self.frequency:g}·{first})"
        if others and self.factors[0] == self.factors[1]:
            return f"{first}²"
        return "·".join([first, *others])

    def of(self, design: Floats) -> Floats:
        product: Floats = design[:, self.factors].prod(axis=1)
        return np.sin(self.frequency * product) if self.frequency else product


def read_inputs(texts: Sequence[str], terms: Sequence[Column]) -> tuple[NetworkInput, ...]:
    """Parse `model.inputs`. A term goes by its name, or else as x1, x2, … by its position."""
    if not texts:
        return ()
    positions = {term.name.casefold(): index for index, term in enumerate(terms)}
    positions |= {term.name: index for index, term in enumerate(terms)}

    def find(name: str) -> int:
        """The term's position, or −1."""
        name = name.strip()
        if (index := positions.get(name, positions.get(name.casefold()))) is not None:
            return index
        numbered = _POSITION.fullmatch(name.casefold())
        return int(numbered[1]) - 1 if numbered and int(numbered[1]) <= len(terms) else -1

    def parse(text: str) -> NetworkInput:
        readings = [NetworkInput((find(text),))]
        if len(text) <= MAX_LENGTH:
            if (sine := _SINE.fullmatch(text)) and (frequency := float(sine[1] or 1)):
                readings.append(NetworkInput((find(sine[2]),), frequency))
            if square := _SQUARE.fullmatch(text):
                readings.append(NetworkInput((find(square[1]),) * 2))
            for sign in re.finditer("[*·]", text):
                factors = find(text[: sign.start()]), find(text[sign.end() :])
                readings.append(NetworkInput(tuple(sorted(factors))))
        for reading in readings:
            if min(reading.factors) >= 0:
                return reading
        raise InputError(
            f"model.inputs has {text!r:.60}, which is no term A, square A^2, product A*B or sine "
            f"sin(A). The terms are {name_list([term.name for term in terms])}."
        )

    return tuple(dict.fromkeys(parse(text.strip()) for text in texts))


@np.errstate(all="ignore")
def input_values(inputs: Sequence[NetworkInput], design: Floats) -> Floats:
    """Rows by inputs. With no inputs chosen, they are the design itself."""
    return np.column_stack([each.of(design) for each in inputs]) if inputs else design


def design_gradient(inputs: Sequence[NetworkInput], design: Floats, by_input: Floats) -> Floats:
    """Take each row's gradient by the inputs back to one by the design."""
    if not inputs:
        return by_input
    gradient = np.zeros_like(design)
    for (factors, frequency), slope in zip(inputs, by_input.T, strict=True):
        if frequency:
            slope = slope * frequency * np.cos(frequency * design[:, factors[0]])
        for index, term in enumerate(factors):
            others = [*factors[:index], *factors[index + 1 :]]
            gradient[:, term] += slope * design[:, others].prod(axis=1)
    return gradient
