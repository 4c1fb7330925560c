"""How each of an assignment's checks stands on the run that the app shows."""

from typing import Any, NamedTuple

from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.data.loading import read_data_section
from fitscope.presets.expectations import Expectation, Value

from .attempt import check_name, shown_against
from .session import Session

MARKS = {True: "✓", False: "✗", None: "·"}
_SIGNS = {">=": "≥ ", "<=": "≤ ", ">": "> ", "<": "< ", "!=": "≠ "}


class LiveCheck(NamedTuple):
    holds: bool | None
    """None until it can be judged."""
    name: str
    found: str
    """The value so far, or what the check waits for."""
    goal: str
    value_width: int
    """Room for any usual `found`, so that the checks keep their places."""

    @property
    def text(self) -> str:
        return f"{MARKS[self.holds]} {self.name} {self.goal}: {self.found}"


def live_checks(assignment: Assignment, session: Session) -> list[LiveCheck]:
    """Judge each expectation. The limit on time is listed too, once it is exceeded."""
    checks = [_live_check(each, assignment, session) for each in assignment.expectations]
    if (status := session.run_status) and session.is_frame_current:
        seconds = status.seconds + status.study_seconds * assignment.needs_study
        if seconds > assignment.seconds:
            goal = f"≤ {assignment.seconds:g} s"
            checks.append(LiveCheck(False, "time", f"{seconds:.1f} s", goal, 8))
    return checks


def _live_check(check: Expectation, assignment: Assignment, session: Session) -> LiveCheck:
    def judged(holds: bool | None, found: str) -> LiveCheck:
        goal = _SIGNS.get(check.comparison, "= ") + shown_against(check.bound, None, 12)
        return LiveCheck(
            holds, check_name(check), found, goal, 4 if check.origin == "setting" else 16
        )

    def shown(value: Value | None) -> str:
        return shown_against(value, check.bound)

    status = session.run_status if session.is_frame_current else None
    if assignment.awaits_grading(check):
        return judged(None, "checked when graded")
    if check.origin == "setting":
        result = check.evaluate({"experiment": _resolved(session)})
        return judged(result.holds, shown(result.value))
    if session.failure:
        return judged(False, "cannot run")
    if status and status.result and assignment.rejects_status(status.status):
        return judged(False, "diverged")
    if check.needs_study:
        study = status.study if status and session.is_attack_current else None
        if status and status.study_failed:
            return judged(False, "cannot run")
        if study is None:
            return judged(None, "running" if session.is_studying else "press 5 to run")
        result = check.evaluate({"study": study})
    elif status and status.result:
        result = check.evaluate(status.result)
    else:
        value = check.evaluate({"metrics": status.scores}).value if status else None
        return judged(None, "at the end" if value is None else f"{shown(value)} so far")
    return judged(result.holds, shown(result.value))


def _resolved(session: Session) -> dict[str, Any]:
    """Return the experiment with its defaults written out, as a result has it."""
    experiment, status = session.experiment, session.run_status
    if status and status.result and session.is_frame_current:
        return dict(status.result["experiment"])
    data = read_data_section(experiment.section("data"))
    return {**experiment.tables, **session.settings.tables(), "data": data, "seed": experiment.seed}
