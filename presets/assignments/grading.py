"""The grader's rules: what the teacher's copy must have, and what a submission may state."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.evaluation.metrics import metrics_of

from ..expectations import CheckResult, Expectation
from ..experiment import Experiment
from ..preparation import SETS, PreparedExperiment, prepare
from .assignment import Assignment
from .effective import experiment_of, stated_keys

MAX_KEYS_NAMED = 8
MAX_MESSAGE = 1000


@dataclass(frozen=True)
class Grade:
    """How one submission did. It has no checks if it could not be run."""

    passed: bool
    checks: tuple[CheckResult, ...] = ()
    remarks: tuple[str, ...] = ()
    """Sentences on anything but the checks: why it was not run, or a key that was not used."""

    @property
    def message(self) -> str:
        failed = [str(check) for check in self.checks if not check.holds]
        return " ".join([*["Every check holds."] * self.passed, *failed, *self.remarks])

    def as_json(self, submission: str) -> dict[str, Any]:
        return {
            "submission": submission,
            "passed": self.passed,
            "checks": [vars(check) for check in self.checks],
            "message": self.message,
        }


def check_teachers_copy(assignment: Assignment) -> None:
    """Load the copy's rows, and raise InputError if it cannot run or no run could be checked."""
    if assignment.experiment.get("data.file") == "-":
        raise InputError(
            "Each submission rereads the table, so data.file cannot be -. Name a file."
        )
    experiment = assignment.graded(assignment.experiment)
    prepared = prepare(experiment)
    prepared.start(history=False)
    for expectation in assignment.expectations:
        _check_scored(expectation, assignment, prepared)
    if assignment.needs_study:
        from ..studies import plan

        plan(experiment)


def _check_scored(check: Expectation, assignment: Assignment, prepared: PreparedExperiment) -> None:
    rows, _, metric = check.name.partition(".")
    lacks_rows = (
        rows in SETS and not prepared.sizes[rows] and not assignment.is_free(f"data.{rows}")
    )
    if lacks_rows or assignment.awaits_grading(check):
        keys = "data.validation" if rows == "validation" else "data.test or data.test_file"
        raise InputError(
            f"{check.text!r} checks rows that this copy does not have. Grade with the teacher's "
            f"copy, or set {keys} in it."
        )
    target = prepared.source.data.target
    # A student may choose the log scale, which has a metric of its own.
    known = metrics_of(replace(target, fit_log=not target.categories))
    if rows in SETS and metric not in known and not assignment.is_free("data.task"):
        raise InputError(
            f"{check.text!r} cannot hold, since the target {target.name} has no {metric}. "
            f"Check one of: {', '.join(known)}."
        )


def without_teachers_keys(
    assignment: Assignment, submission: Experiment
) -> tuple[Experiment, list[str]]:
    """Remove the keys in which the teacher's copy may differ, and list those that do differ."""
    stated, own = stated_keys(submission.tables), assignment.experiment
    unused = []
    if "seed" in stated and not assignment.is_free("seed"):
        seed = _read_seed(stated.pop("seed"))
        if assignment.student_seed is None:
            unused += ["seed"] * (seed != own.seed)
        elif seed != assignment.student_seed:
            raise changed_keys_error(["seed"])
    if own.get("data.test_file"):
        unused += [key for key in ("data.test_file", "data.test") if stated.pop(key, None)]
    return experiment_of(stated), unused


def _read_seed(value: Any) -> int | None:
    with suppress(InputError):
        return Experiment({"seed": value}).seed
    return None


def changed_keys_error(keys: Sequence[str]) -> InputError:
    more = f" and {len(keys) - MAX_KEYS_NAMED:,} more" * (len(keys) > MAX_KEYS_NAMED)
    named = ", ".join(key[:60] for key in keys[:MAX_KEYS_NAMED])
    return InputError(
        f"It changes {named}{more}, which the assignment fixes. "
        f"Remove {'them' if keys[1:] else 'that key'} from the submission."
    )


def unused_remark(keys: Sequence[str]) -> str:
    verb = "were" if keys[1:] else "was"
    return f"The submission's {' and '.join(keys)} {verb} not used: the teacher's copy decides."


def for_student(message: str, assignment: Assignment, path: Path) -> str:
    """Take the teacher's paths out of an error's message, and bound its length."""
    if test_file := assignment.experiment.get("data.test_file"):
        for name in (test_file, Path(test_file).name):
            message = message.replace(name, "the test file")
    for file in filter(None, [assignment.experiment.get("data.file"), str(path)]):
        message = message.replace(file, Path(file).name)
    return message if len(message) <= MAX_MESSAGE else f"{message[:MAX_MESSAGE]}…"
