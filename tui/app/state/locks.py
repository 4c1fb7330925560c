"""The settings that an open assignment keeps a student from changing."""

from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.errors import InputError


def is_locked(assignment: Assignment | None, key: str) -> bool:
    """Unless a check needs one, any study or attack may be tried. A submission leaves it out."""
    if assignment is None or assignment.is_free(key):
        return False
    return assignment.needs_study or not key.startswith(("study.", "attack."))


def check_unlocked(assignment: Assignment | None, key: str) -> None:
    if assignment and is_locked(assignment, key):
        free = f"You may change: {', '.join(assignment.free)}." if assignment.free else ""
        raise InputError(f"The assignment fixes {key}. {free}".strip())


def check_change(assignment: Assignment | None, changed: Experiment) -> None:
    """Raise InputError if the experiment gives a locked key another value."""
    for key in assignment.changed_keys(changed) if assignment else ():
        check_unlocked(assignment, key)
