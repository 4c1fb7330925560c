"""Random numbers from an explicit state, which costs a kernel nothing to receive."""

import numpy as np
from numpy.typing import NDArray

from .jit import kernel

State = NDArray[np.uint64]


def new_state(seed: int, stream: int = 0) -> State:
    """Different streams of one seed are independent, so each member or start can have its own."""
    return np.array([(seed * 0xD1342543DE82EF95 + stream * 0xDA942042E4DD58B5) % 2**64], np.uint64)


@kernel(inline=True)
def next_bits(state: State) -> np.uint64:
    """SplitMix64: a counter, scrambled."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    return scrambled(state[0])


@kernel(inner=True)
def scrambled(bits: np.uint64) -> np.uint64:
    """A hash in which each bit depends on every bit given."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def below(state: State, bound: int) -> np.int64:
    """A whole number from 0 up to a bound under 2³², scaled rather than divided."""
    return np.int64(((next_bits(state) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@kernel
def shuffle(state: State, order: NDArray[np.int64]) -> None:
    """Fisher and Yates: each place takes a random one of the entries not yet placed."""
    for i in range(len(order) - 1, 0, -1):
        j = below(state, i + 1)
        order[i], order[j] = order[j], order[i]
