"""Runs each submission in a process of its own, a few at once, and leaves none behind."""

import json
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryDirectory
from threading import Lock

from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.assignments.grading import Grade
from fitscope.presets.assignments.submissions import Submission
from fitscope.presets.expectations import CheckResult
from fitscope.solvers.runtime.cache import cache_root

from .grader_timer import waiting_limit

_COMMAND = (sys.executable, "-P", "-m", f"{__package__}.grader_process")


class GraderPool:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._running: set[int] = set()
        self._lock = Lock()
        self._is_closed = False

    def grades(self, submissions: Sequence[Submission], jobs: int) -> Generator[Grade, None, None]:
        """Yield the grades in order, each once it is ready. Closing this ends every process."""
        with ThreadPoolExecutor(jobs, "fitscope-grade") as executor:
            try:
                yield from executor.map(self._grade, submissions)
            finally:
                with self._lock:
                    self._is_closed = True
                    for group in self._running:
                        _kill(group)

    def _grade(self, submission: Submission) -> Grade:
        if submission.problem or self._is_closed:
            return Grade(False, remarks=(submission.problem,))
        with TemporaryDirectory(prefix="fitscope-grade-") as folder:
            answer, status = self._ask(submission, folder)
        if not answer.endswith(b"\n"):
            return Grade(False, remarks=(self._why_no_answer(status),))
        fields = json.loads(answer)
        checks = tuple(CheckResult(**check) for check in fields["checks"])
        return Grade(fields["passed"], checks, tuple(fields["remarks"]))

    def _ask(self, submission: Submission, folder: str) -> tuple[bytes, int]:
        """Return the process's answer, and its exit status."""
        # With one thread each, the time and the memory that count are the same on any machine.
        variables = dict.fromkeys(("FITSCOPE_THREADS", "POLARS_MAX_THREADS"), "1")
        variables |= {"TMPDIR": folder, "FITSCOPE_CACHE": str(cache_root().absolute())}
        with subprocess.Popen(
            _COMMAND,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("FITSCOPE_DEBUG") else subprocess.DEVNULL,
            process_group=0,
            env=os.environ | variables,
        ) as process:
            assert process.stdin
            assert process.stdout
            with self._lock:
                self._running.add(process.pid)
                if self._is_closed:
                    _kill(process.pid)
            with suppress(BrokenPipeError):
                process.stdin.write(pickle.dumps((self._assignment, submission.path, folder)))
            answer = process.stdout.readline()
            with self._lock:
                # It has not been waited for, so its number cannot have gone to another process.
                self._running.remove(process.pid)
                _kill(process.pid)
        return answer, process.returncode

    def _why_no_answer(self, status: int) -> str:
        seconds, memory = self._assignment.seconds, self._assignment.memory
        if status == -signal.SIGPROF:
            return (
                f"It exceeded the time limit of {seconds:g} s. Use fewer steps or a smaller model."
            )
        if status == -signal.SIGALRM:
            return (
                f"It had not ended after {waiting_limit(seconds):g} s, of which it computed for "
                f"under the time limit of {seconds:g} s. If the machine was busy, grade it again."
            )
        ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return (
            f"Its process ended without a result ({ending}), most likely at the limit of "
            f"{memory:,} MB of memory. Use a lower degree or a smaller model."
        )


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that has ended
        os.killpg(group, signal.SIGKILL)
