"""The table of grades. Its columns are fixed at the start, so that each line can follow at once."""

import os
from collections.abc import Sequence
from itertools import takewhile

from rich.cells import cell_len, chop_cells, set_cell_size

from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.assignments.grading import Grade
from fitscope.presets.expectations import CheckResult, format_value

from ...plots.content import Row, Span
from ...plots.text_layout import BLANK, GAP, TextLayout

NAME, RESULT = "submission", "result"
VALUE_WIDTH, INDENT = 10, 4
FAILED_MARK = "*"


class GradeTable:
    def __init__(self, assignment: Assignment, names: Sequence[str], layout: TextLayout) -> None:
        self._layout, self._total = layout, len(names)
        self._title = assignment.experiment.title or "Grades"
        self._checks = [expectation.text for expectation in assignment.expectations]
        folders = (name.split(os.sep)[:-1] for name in names)  # noqa: PTH206, to keep ./ as typed
        shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False))
        self._folder = "".join(parts[0] + os.sep for parts in shared)
        longest = max(cell_len(self._name(name)) for name in [NAME, *names])
        self._headings = self._checks
        if longest + self._other_width() > layout.width:
            self._headings = [f"check {place}" for place, _ in enumerate(self._checks, 1)]
        self._name_width = max(min(longest, layout.width - self._other_width()), len(NAME))

    def header(self) -> list[Row]:
        rows = [self._layout.heading(self._title)]
        if self._headings is not self._checks:
            for heading, text in zip(self._headings, self._checks, strict=True):
                rows += self._layout.labelled((heading, "dim"), [(text, "")])
            rows.append(BLANK)
        cells = [(self._layout.text(heading), "dim") for heading in self._headings]
        return [*rows, self._line((NAME, "dim"), (RESULT, "dim"), cells)]

    def rows(self, name: str, grade: Grade) -> list[Row]:
        """Lay out a submission's line, and its remarks below. A long name is never cut."""
        name, rows = self._name(name), list[Row]()
        if cell_len(name) > self._name_width:
            rows, name = [((part, ""),) for part in chop_cells(name, self._layout.width)], ""
        result = ("pass", "green") if grade.passed else ("FAIL", "bold red")
        rows.append(self._line((name, ""), result, [self._value(c) for c in grade.checks]))
        remarks = [(remark, "dim" if grade.passed else "") for remark in grade.remarks]
        return rows + self._layout.labelled(("", ""), remarks, INDENT)

    def footer(self, n_passed: int) -> list[Row]:
        legend = f" {FAILED_MARK} marks a check that failed." * (n_passed < self._total)
        return [BLANK, *self._layout.paragraph(f"{n_passed:,} of {self._total:,} passed.{legend}")]

    def _name(self, name: str) -> str:
        return self._layout.text(name.removeprefix(self._folder) or name)

    def _widths(self) -> list[int]:
        return [max(cell_len(self._layout.text(text)), VALUE_WIDTH) for text in self._headings]

    def _other_width(self) -> int:
        return sum(GAP + width for width in [len(RESULT), *self._widths()])

    def _value(self, check: CheckResult) -> Span:
        text = "undefined" if check.value is None else format_value(check.value, 4)
        text = self._layout.truncate(text, VALUE_WIDTH - len(FAILED_MARK))
        return (text, "") if check.holds else (text + FAILED_MARK, "red")

    def _line(self, name: Span, result: Span, values: Sequence[Span]) -> Row:
        spans = [name, result, *values]
        widths = [self._name_width, len(RESULT), *self._widths()]
        padded = zip(spans[:-1], widths, strict=False)
        cells = [(set_cell_size(text, width + GAP), style) for (text, style), width in padded]
        return tuple(cells + spans[-1:])
