"""fitscope grade: rerun submissions on the teacher's copy of an assignment."""

import os
from collections.abc import Sequence
from contextlib import closing

from fitscope.presets.assignments.assignment import Assignment, assignment_in
from fitscope.presets.assignments.grading import Grade, check_teachers_copy
from fitscope.presets.assignments.submissions import find_submissions
from fitscope.presets.data.allowed_tables import named_tables
from fitscope.presets.expectations import format_value
from fitscope.presets.export.csv_text import rows_csv
from fitscope.presets.files import find_file, load_preset, preset_paths
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.runtime.threads import thread_count

from ...plots.text_layout import TextLayout
from ..console import Console, write_utf8
from ..exit_status import EXPECTATION_FAILED, OK
from ..grader_pool import GraderPool
from ..options import Flags
from ..report.grades import GradeTable

MAX_DEFAULT_JOBS = 4  # each may take all of assignment.memory


def grade_submissions(assignment: str, submissions: Sequence[str], flags: Flags) -> int:
    """Print each submission's grade once it is ready, and return the exit status."""
    if os.name != "posix":
        raise InputError("Grading needs the limits on a process of Linux, macOS or WSL. Use one.")
    if flags.json and flags.csv:
        raise InputError("--json and --csv each replace the table. Drop one.")
    console = Console(flags)
    console.report_plugins()
    copy = _teachers_copy(assignment)
    own_files = [str(find_file("preset", assignment, preset_paths()))]
    own_files += [path for _, path in named_tables(copy.experiment.tables)]
    search = find_submissions(submissions, own_files)
    for note in search.notes:
        console.print_error(f"Not graded: {note}")

    names = [submission.name for submission in search.submissions]
    table = GradeTable(copy, names, TextLayout(console.terminal, console.width))
    is_table, n_passed = not (flags.json or flags.csv), 0
    if is_table:
        console.print(table.header())
    jobs = flags.jobs or min(thread_count(), MAX_DEFAULT_JOBS)
    with closing(GraderPool(copy).grades(search.submissions, jobs)) as grades:
        for place, (name, grade) in enumerate(zip(names, grades, strict=True)):
            n_passed += grade.passed
            if flags.json:
                console.print_json(grade.as_json(name), one_line=True)
            elif flags.csv:
                text = _csv(copy, name, grade)
                write_utf8(text.partition("\n")[2] if place else text)
            else:
                console.print(table.rows(name, grade))
    if is_table:
        console.print(table.footer(n_passed))
    return OK if n_passed == len(names) else EXPECTATION_FAILED


def _teachers_copy(name: str) -> Assignment:
    experiment = load_preset(name)
    try:
        if assignment := assignment_in(experiment):
            check_teachers_copy(assignment)
            return assignment
    except InputError as error:
        raise InputError(f"In the assignment {name}: {error}") from None
    raise InputError(
        f"{name} has no [assignment] section. Name the assignment first, and then the submissions."
    )


def _csv(assignment: Assignment, name: str, grade: Grade) -> str:
    """Write the header and one submission's line, with a column for each check's value."""
    values = dict.fromkeys(expectation.text for expectation in assignment.expectations)
    values |= {c.expect: format_value(c.value) for c in grade.checks if c.value is not None}
    passed = format_value(grade.passed)
    return rows_csv([{"submission": name, "passed": passed, **values, "message": grade.message}])
