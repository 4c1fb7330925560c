"""The process that grades one submission. It reads its job from the grader, and answers in JSON."""

import gc
import json
import os
import pickle
import shutil
import signal
import sys
from dataclasses import asdict
from pathlib import Path
from threading import Thread
from typing import Any, BinaryIO

from fitscope.presets.assignments import grading
from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.assignments.columns import check_columns
from fitscope.presets.assignments.grading import Grade
from fitscope.presets.assignments.submissions import read_submission
from fitscope.presets.data.allowed_tables import allow_only, named_tables
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import PreparedExperiment, prepare, prepare_loaded
from fitscope.presets.process_limits import limit_memory
from fitscope.presets.result import Result, to_json_types
from fitscope.solvers.common.errors import InputError

from ..errors import describe_error
from .grader_timer import SubmissionTimer
from .scoring import result_json


def grade(assignment: Assignment, path: Path) -> Grade:
    """Limit this process for good, and grade the submission in it."""
    allow_only(table for _, table in named_tables(assignment.experiment.tables))
    limit_memory(assignment.memory)
    try:
        loaded = prepare(assignment.graded(assignment.experiment))
        timer = SubmissionTimer(assignment.seconds)
        submission, unused = grading.without_teachers_keys(assignment, read_submission(path))
        if changed := assignment.changed_keys(assignment.completed(submission), loaded):
            raise grading.changed_keys_error(changed)
        timer.leave_out_compiling()
        result, study = _run(assignment, assignment.graded(submission), loaded)
    except RecursionError:
        return Grade(False, remarks=("Its tables are nested too deeply. Hand in a preset.",))
    except MemoryError:
        limit = f"It needs more than the limit of {assignment.memory:,} MB of memory."
        return Grade(False, remarks=(f"{limit} Use a lower degree or a smaller model.",))
    except Exception as error:
        return Grade(False, remarks=(grading.for_student(describe_error(error), assignment, path),))
    checks = tuple(assignment.check(result, study))
    has_diverged = assignment.rejects_status(result["status"])
    remarks = ["The run diverged."] * has_diverged + [grading.unused_remark(unused)] * bool(unused)
    return Grade(all(check.holds for check in checks) and not has_diverged, checks, tuple(remarks))


def _run(
    assignment: Assignment, experiment: Experiment, loaded: PreparedExperiment
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """Return the JSON of the run and of its study. Rows that are loaded already are used again."""
    if all(experiment.get(key) == loaded.experiment.get(key) for key in ("data", "seed")):
        prepared = prepare_loaded(experiment, loaded.data_section, loaded.source)
    else:
        prepared = prepare(experiment)
        check_columns(assignment, prepared, loaded)
    run = prepared.start()
    run.advance()
    result = result_json(Result(prepared, run))
    if not assignment.needs_study:
        return result, None
    from fitscope.presets.studies import plan

    for study in plan(experiment).run():
        if study.complete:
            return result, to_json_types(study.as_json())
    raise InputError("The study did not finish.")


def _end_with_grader(pipe: BinaryIO, folder: str) -> None:
    """The pipe closes however the grader ends, even if it is killed."""
    pipe.read()
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    gc.set_threshold(100_000)  # as the command does
    jobs, answers = (os.fdopen(os.dup(number), mode) for number, mode in ((0, "rb"), (1, "wb")))
    for number in (0, 1):  # a plugin may read or print
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    assignment, path, folder = pickle.load(jobs)
    Thread(target=_end_with_grader, args=(jobs, folder), daemon=True).start()
    os.chdir(folder)
    answers.write(json.dumps(asdict(grade(assignment, path)), default=str).encode() + b"\n")
    answers.flush()
    sys.stderr.flush()
    os._exit(0)  # no thread of a failed run is waited for


if __name__ == "__main__":
    main()
