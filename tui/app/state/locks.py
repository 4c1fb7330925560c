"""The settings that an open assignment keeps a student from changing."""

from collections.abc import Mapping
from typing import Any

from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.errors import InputError

from .changes import apply_change
from .compatibility import TaskInfo, validate


def is_locked(assignment: Assignment | None, key: str) -> bool:
    return assignment is not None and assignment.is_fixed(key)


def check_unlocked(assignment: Assignment | None, key: str) -> None:
    if assignment and is_locked(assignment, key):
        free = f"You may change: {', '.join(assignment.free)}." if assignment.free else ""
        raise InputError(f"The assignment fixes {key}. {free}".strip())


def apply_free_change(
    assignment: Assignment | None, experiment: Experiment, task: TaskInfo, values: Mapping[str, Any]
) -> tuple[Experiment, str]:
    """Do as `apply_change` does, but raise InputError if a locked key would get another value."""
    changed, note = apply_change(experiment, task, values)
    if assignment is None:
        return changed, note
    if any(key.endswith(".name") and assignment.is_free(key) for key in values):
        # Another model drops the fixed keys that it lacks, and one that has them gets them back.
        graded = assignment.graded(changed).flat()
        dropped = {key: value for key, value in graded.items() if changed.get(key) is None}
        validate(changed := changed.with_values(dropped), task)
    for key in assignment.changed_keys(changed):
        check_unlocked(assignment, key)
    return changed, note
