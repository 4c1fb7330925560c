"""One experiment's end, as an exit status and as JSON."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fitscope.presets.result import FORMAT, Result

from . import exit_status as status
from .expectations import Verdict

if TYPE_CHECKING:
    from fitscope.presets.studies import StudyResult


@dataclass
class Outcome:
    """How one experiment went. It has no result if it failed, or was stopped before it began."""

    preset: str | None
    result: Result | None = None
    study: "StudyResult | None" = None
    verdicts: list[Verdict] = field(default_factory=list)
    error: str = ""
    interrupted: bool = False

    @cached_property
    def figures(self) -> dict[str, Any]:
        if self.result:
            return self.result.as_json()
        if self.interrupted:
            message = "Interrupted before training began."
            return {"format": FORMAT, "status": "interrupted", "message": message, "steps": 0}
        return {"format": FORMAT, "status": "error", "message": self.error}

    @property
    def exit_status(self) -> int:
        statuses = {
            status.INTERRUPTED: self.interrupted,
            status.DIVERGED: self.result and self.result.diverged,
            status.BAD_INPUT: self.error,
            status.UNMET: not all(verdict.holds for verdict in self.verdicts),
        }
        return next((code for code, holds in statuses.items() if holds), status.OK)

    def as_json(self) -> dict[str, Any]:
        extras = {
            "preset": self.preset,
            "study": self.study and self.study.as_json(),
            "expectations": [vars(verdict) for verdict in self.verdicts],
            "error": self.error,
        }
        return self.figures | {key: value for key, value in extras.items() if value}
