"""How one experiment ended, as an exit status and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fitscope.presets.expectations import CheckResult, Expectation
from fitscope.presets.result import FORMAT, Result, to_json_types

from . import exit_status

if TYPE_CHECKING:
    from fitscope.presets.assignments.assignment import Assignment
    from fitscope.presets.studies import StudyResult


@dataclass
class Outcome:
    """One experiment's end. It has no result if it failed, or was stopped before it began."""

    preset: str | None
    result: Result | None = None
    study: "StudyResult | None" = None
    check_results: list[CheckResult] = field(default_factory=list)
    error: str = ""
    interrupted: bool = False
    has_figure: bool = False
    """Whether the file of --figure was written."""
    assignment: "Assignment | None" = None
    changed_keys: list[str] = field(default_factory=list)
    """The keys that the assignment fixes, and the flags changed."""

    @cached_property
    def result_json(self) -> dict[str, Any]:
        """The result as JSON, or the few keys that stand in for a missing one."""
        if self.result:
            return self.result.as_json()
        if self.interrupted:
            message = "Interrupted before training began."
            return {"format": FORMAT, "status": "interrupted", "message": message, "steps": 0}
        return {"format": FORMAT, "status": "error", "message": self.error}

    def evaluate(self, checks: Sequence[Expectation]) -> None:
        whole = self.result_json | {"study": self.study and to_json_types(self.study.as_json())}
        self.check_results = [check.evaluate(whole) for check in checks]

    @property
    def exit_status(self) -> int:
        """The most serious status that applies."""
        statuses = {
            exit_status.INTERRUPTED: self.interrupted,
            exit_status.DIVERGED: self.result and self.result.diverged,
            exit_status.BAD_INPUT: self.error,
            exit_status.EXPECTATION_FAILED: not all(check.holds for check in self.check_results),
        }
        return next((code for code, holds in statuses.items() if holds), exit_status.OK)

    def as_json(self) -> dict[str, Any]:
        """Return the result, with the preset, study, expectations and error that go with it."""
        own = self.assignment
        extras = {
            "preset": self.preset,
            "study": self.study and self.study.as_json(),
            "expectations": [vars(check) for check in self.check_results],
            "checked_when_graded": own
            and [e.text for e in own.expectations if own.awaits_grading(e)],
            "error": self.error,
        }
        return self.result_json | {key: value for key, value in extras.items() if value}
