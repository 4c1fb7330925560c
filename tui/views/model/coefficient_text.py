"""The coefficient table as text, for the Model view and the report."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from fitscope.solvers.common.formatting import count, name_list, number
from fitscope.solvers.linear.inference.table import LEVEL, Inference

from ...plots.text_layout import GAP, TextLayout

MAX_RATIO = 1e11  # of an estimate to its standard error, for which digits are added
MIN_NAME_WIDTH = 12
SMALLEST_P = 1e-300  # beyond it, a float begins to lose digits
REDUCED = "†"
HEADINGS = ("coefficient", "std. error", "p-value", f"{LEVEL:.0%} interval")
P_VALUE = HEADINGS.index("p-value")


class TableRow(NamedTuple):
    name: str
    cells: tuple[str, ...]
    is_significant: bool


class TableText(NamedTuple):
    rows: list[TableRow]
    widths: dict[int, int]
    """For each of the `HEADINGS` that there is room for, its width."""
    name_width: int

    @property
    def width(self) -> int:
        return self.name_width + sum(width + GAP for width in self.widths.values())


def table_text(
    inference: Inference, shown: range, layout: TextLayout, digits: Sequence[int]
) -> TableText:
    """Write some rows, with the first number of `digits` that leaves room for everything."""
    longest = max(cell_len(layout.text(inference.names[index])) for index in shown)
    for n_digits in digits:
        rows = _aligned([_row(inference, index, n_digits) for index in shown])
        widths = {
            column: max(len(heading), *(len(row.cells[column]) for row in rows))
            for column, heading in enumerate(HEADINGS)
        }
        if (excess := TableText(rows, widths, longest).width - layout.width) <= 0:
            break
    for column in (3, 1):  # the interval goes first, and then the standard error
        if longest - excess < min(longest, MIN_NAME_WIDTH):
            excess -= widths.pop(column) + GAP
    return TableText(rows, widths, max(longest - max(excess, 0), min(longest, 3)))


def _row(inference: Inference, index: int, digits: int) -> TableRow:
    """A collinear term's row is that of the fit without the aliased terms, as R prints it."""
    table, name = inference.reduced or inference, inference.names[index]
    estimate, error, p = (
        float(values[index]) for values in (table.estimates, table.standard_errors, table.p_values)
    )
    if math.isnan(error):
        return TableRow(name, ("aliased" if math.isnan(estimate) else "none", "", "", ""), False)
    needed = max(_digits_to_resolve(estimate, error), min(digits - 1, 4))
    low, high = (number(end, needed) for end in table.intervals[index].tolist())
    mark = REDUCED * math.isnan(inference.standard_errors[index])
    value = number(estimate, max(digits, needed)) + mark
    if not error:  # the fit is exact
        return TableRow(name, (value, "0", "", ""), False)
    return TableRow(name, (value, number(error), _p_text(p), f"{low} to {high}"), p < 1 - LEVEL)


def _digits_to_resolve(estimate: float, error: float) -> int:
    """Return enough significant digits that the two ends of an interval differ."""
    ratio = abs(estimate) / error if error else 0
    return math.ceil(math.log10(min(max(ratio, 1), MAX_RATIO))) + 1


def _p_text(p: float) -> str:
    if p < SMALLEST_P:
        return f"<{number(SMALLEST_P)}"
    return f"{p:.4f}" if p >= 0.001 else f"{p:.1e}".replace("e-0", "e-")


def _aligned(rows: Sequence[TableRow]) -> list[TableRow]:
    """Pad the cells so that, when right-aligned, the intervals' "to" and the marks line up."""
    longest = max(len(row.cells[3].partition(" to ")[2]) for row in rows)
    has_marks = any(row.cells[0].endswith(REDUCED) for row in rows)

    def padded(value: str, error: str, p: str, interval: str) -> tuple[str, ...]:
        low, to, high = interval.partition(" to ")
        value += " " * (has_marks and not value.endswith(REDUCED))
        return value, error, p, f"{low}{to}{high:>{longest}}" if to else ""

    return [row._replace(cells=padded(*row.cells)) for row in rows]


def table_notes(inference: Inference) -> list[str]:
    """Return the sentences that go under the table, the most important first."""
    notes = list(inference.notes)
    if aliased := inference.aliased:
        verb = "is a linear combination" if len(aliased) == 1 else "are linear combinations"
        notes.insert(0, f"{REDUCED} With the aliased terms left out.")
        notes.append(
            f"{name_list(aliased, 3)} {verb} of earlier terms, among which the model's own "
            "equation shares the weight."
        )
    return notes


def describe_tests(inference: Inference) -> str:
    """Name the distribution that the p-values come from."""
    if math.isinf(freedom := inference.degrees_of_freedom):
        return "Wald z tests"
    degrees = count(int(freedom), "degree") if freedom % 1 == 0 else f"{number(freedom)} degrees"
    return f"t tests, {degrees} of freedom"
