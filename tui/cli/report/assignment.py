"""The end of an assignment's report: its task, and how the run did on each check."""

from collections.abc import Sequence

from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.expectations import CheckResult, format_value

from ...plots.content import Row
from ...plots.text_layout import BLANK, TextLayout


def assignment_rows(
    assignment: Assignment, checks: Sequence[CheckResult], layout: TextLayout
) -> list[Row]:
    """Lay out the checks. One that is not among `checks` is left to the grader."""
    rows = [BLANK, layout.heading("Assignment")]
    rows += layout.labelled(("Task", "bold"), [(assignment.task, "")])
    by_text = {check.expect: check for check in checks}
    for expectation in assignment.expectations:
        if (check := by_text.get(expectation.text)) is None:
            label, found = ("Later", "bold"), "checked when graded"
        else:
            label = ("Pass", "bold green") if check.holds else ("FAIL", "bold red")
            found = f"it is {'undefined' if check.value is None else format_value(check.value, 6)}"
        rows += layout.labelled(label, [(f"{expectation.text}: {found}", "")])
    return rows
