"""Sequential minimal optimisation, compiled. One dual serves both tasks:

    minimise  ½ Σᵢ Σⱼ βᵢ βⱼ K(xᵢ, xⱼ) − Σ yᵢ βᵢ + ε Σ |βᵢ|    with  Σ βᵢ = 0,  lowᵢ ≤ βᵢ ≤ highᵢ

For classes y = ±1, ε = 0, and βᵢ = yᵢαᵢ lies between 0 and yᵢC. For numbers βᵢ lies within ±C.

With the residual rᵢ = yᵢ − Σⱼ βⱼ K(xᵢ, xⱼ), raising βᵢ gains rᵢ ∓ ε a unit, and lowering βⱼ costs
rⱼ ∓ ε. The optimum is reached when no gain exceeds any cost. Pairs are chosen by second-order
information, after Fan, Chen and Lin (2005).
"""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from .gram import Formula, kernel_row
from .ranking import INDEX_BITS, LOWEST_RANK, index_of, rank

# The rows of `table`, which has a column for each multiplier. RISE and FALL turn a residual into
# a gain and a cost: they hold ∓ε, or an infinity where a bound forbids the move.
BETA, RESIDUAL, RISE, FALL, LOW, HIGH, DIAGONAL = range(7)

# The entries of `state`: where the machine stands, then the record of its last step.
STEPS, OBJECTIVE, BEST_ROW, BEST_GAIN, LEAST_COST, OPEN_SLOTS = range(6)
LAST_I, LAST_J, LAST_GAIN, LAST_COST, LAST_CURVATURE, LAST_STEP, OLD_I, OLD_J = range(6, 14)
STATE_SIZE = 14

# The rows of `ledger`: each multiplier's slot in the cache; each slot's owner and last use.
SLOT, OWNER, LAST_USE = range(3)
NONE, EVICTED = -1, -2

FLAT = 1e-12  # stands in for a curvature that is not positive


@kernel(allocates=False)
def update_pairs(
    formula: Formula,
    points: Floats,
    columns: Floats,
    table: Floats,
    state: Floats,
    cache: Floats,
    ledger: Ints,
    epsilon: float,
    tolerance: float,
    until: int,
) -> None:
    """Step until the count reaches `until`, or the largest violation is within the tolerance."""
    beta, residual, diagonal = table[BETA], table[RESIDUAL], table[DIAGONAL]
    while state[STEPS] < until and state[BEST_GAIN] - state[LEAST_COST] > tolerance:
        now = 2 * int(state[STEPS])
        i, gain = int(state[BEST_ROW]), state[BEST_GAIN]
        slot, stale = _claim_slot(i, now, len(cache), state, ledger)
        row_i = cache[slot]
        if stale:
            kernel_row(formula, points[i], columns, row_i)
        j = _best_partner(table, gain, diagonal[i], row_i)
        slot, stale = _claim_slot(j, now + 1, len(cache), state, ledger)
        row_j = cache[slot]
        if stale:
            kernel_row(formula, points[j], columns, row_j)

        # Along βᵢ + λ, βⱼ − λ the objective is a parabola, as far as a bound or the kink at 0.
        cost = residual[j] + table[FALL, j]
        curvature = diagonal[i] + diagonal[j] - 2 * row_i[j]
        old_i, old_j = beta[i], beta[j]
        ceiling = 0.0 if old_i < 0 else table[HIGH, i]
        floor = 0.0 if old_j > 0 else table[LOW, j]
        step = min((gain - cost) / max(curvature, FLAT), min(ceiling - old_i, old_j - floor))
        _place(table, i, ceiling if step == ceiling - old_i else old_i + step, epsilon)
        _place(table, j, floor if step == old_j - floor else old_j - step, epsilon)
        move_and_survey(table, state, step, row_i, row_j)

        state[STEPS] += 1
        state[OBJECTIVE] -= step * (gain - cost - 0.5 * curvature * step)
        state[LAST_I], state[LAST_J], state[OLD_I], state[OLD_J] = i, j, old_i, old_j
        state[LAST_GAIN], state[LAST_COST] = gain, cost
        state[LAST_CURVATURE], state[LAST_STEP] = curvature, step


@kernel(allocates=False)
def move_and_survey(
    table: Floats, state: Floats, step: float, row_i: Floats, row_j: Floats
) -> None:
    """Update the residuals, and find the best gain and the least cost in the same pass."""
    residual, rise, fall = table[RESIDUAL], table[RISE], table[FALL]
    level = state[BEST_GAIN]  # ranking differences from it keeps the digits that decide
    best, least = LOWEST_RANK, LOWEST_RANK
    for t in range(len(residual)):
        r = residual[t] - step * (row_i[t] - row_j[t])
        residual[t] = r
        best = max(best, rank(r + rise[t] - level, t))
        least = max(least, rank(level - (r + fall[t]), t))
    i, j = index_of(best), index_of(least)
    state[BEST_ROW] = i
    state[BEST_GAIN], state[LEAST_COST] = residual[i] + rise[i], residual[j] + fall[j]


@kernel(inner=True)
def _best_partner(table: Floats, gain: float, k_ii: float, row_i: Floats) -> int:
    """The j whose parabola with i falls furthest: the largest slope² / curvature."""
    residual, fall, diagonal = table[RESIDUAL], table[FALL], table[DIAGONAL]
    best = LOWEST_RANK
    for t in range(len(residual)):
        slope = gain - (residual[t] + fall[t])
        curvature = k_ii + diagonal[t] - 2 * row_i[t]
        drop = slope * slope / (curvature if curvature > FLAT else FLAT)
        best = max(best, rank(drop if slope > 0 else -1.0, t))
    return index_of(best)


@kernel(inner=True)
def _place(table: Floats, t: int, beta: float, epsilon: float) -> None:
    table[BETA, t] = beta
    table[RISE, t] = -np.inf if beta >= table[HIGH, t] else (epsilon if beta < 0 else -epsilon)
    table[FALL, t] = np.inf if beta <= table[LOW, t] else (-epsilon if beta > 0 else epsilon)


@kernel(inner=True)
def _claim_slot(t: int, now: int, room: int, state: Floats, ledger: Ints) -> tuple[int, bool]:
    """Where row t of the kernel matrix is cached, and whether it has yet to be computed there.

    A new row replaces the least recently used. Most rows are wanted only once, and fresh memory
    is slow to touch, so more of the `room` is opened only when an evicted row is wanted again.
    """
    slot: int = ledger[SLOT, t]
    stale = slot < 0
    if stale:
        slots = min(int(state[OPEN_SLOTS]) + 2 * (slot == EVICTED), room)
        state[OPEN_SLOTS] = slots
        oldest = LOWEST_RANK
        for s in range(slots):  # the age and the slot in one integer, as `rank` packs them
            oldest = max(oldest, (now - ledger[LAST_USE, s]) << INDEX_BITS | slots - 1 - s)
        slot = slots - 1 - index_of(oldest)
        if ledger[OWNER, slot] != NONE:
            ledger[SLOT, ledger[OWNER, slot]] = EVICTED
        ledger[OWNER, slot], ledger[SLOT, t] = t, slot
    ledger[LAST_USE, slot] = now
    return slot, stale
