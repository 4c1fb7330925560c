"""Peak memory and speed of data.stream: python benchmarks/streaming.py [ROWS [CAP_MB]]

The whole command runs on a sorted file of so many rows, and on one of ten times as many. The longer
one is then run under a cap on the process's writable memory (RLIMIT_DATA, which Linux enforces),
with streaming and without.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

COLUMNS, BLOCK = 20, 20_000
ROWS, CAP_MB, EPOCHS = 400_000, 700, 3
COMMAND = (sys.executable, "-c", "from fitscope.tui.cli import main; main()")


def write(path: Path, n_rows: int) -> None:
    """Write two overlapping classes, with every row of the first before any of the second."""
    random = np.random.default_rng(0)
    centre, line = random.normal(0, 0.4, COLUMNS), "%.6f," * COLUMNS
    with path.open("w") as stream:
        stream.write("".join(f"x{number}," for number in range(COLUMNS)) + "label\n")
        for label, offset in (("no", 0), ("yes", centre)):
            for start in range(0, n_rows // 2, BLOCK):
                X = random.normal(offset, 1, (min(BLOCK, n_rows // 2 - start), COLUMNS))
                stream.write(f"{line}{label}\n" * len(X) % tuple(X.ravel().tolist()))


def run(path: Path, *, streams: bool, cap_mb: int | None = None) -> str:
    def limit() -> None:
        if cap_mb:
            resource.setrlimit(resource.RLIMIT_DATA, (cap_mb * 10**6, cap_mb * 10**6))

    keys = [f"data.stream={str(streams).lower()}", f"stop.max_steps={EPOCHS}"]
    keys += ["optimizer.name=adam", "optimizer.batch_size=64"]
    flags = ["--data", str(path), "--json", *(f"--set={key}" for key in keys)]
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([*COMMAND, *flags], stdout=out, stderr=errors, preexec_fn=limit)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, status
        out.seek(0)
        errors.seek(0)
        if status:
            return f"failed: {errors.readline().strip()[:70]}"
        result = json.load(out)
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3) * 1.024
    data, fit = result["data"], result["seconds"]["fit"]
    return (
        f"{peak:8.0f} {seconds:8.1f} {data['rows'] / (seconds - fit):13,.0f} "
        f"{data['train'] * result['steps'] / fit:15,.0f} "
        f"{result['metrics']['validation']['accuracy']:9.4f}"
    )


def main() -> None:
    given = list(map(int, sys.argv[1:]))
    n_rows, cap_mb = [*given, *(ROWS, CAP_MB)[len(given) :]]
    print(f"{'':43}  peak MB  seconds  rows read /s  rows trained /s  accuracy")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        write(path, BLOCK)
        run(path, streams=True)  # so that no measured run compiles
        cases = {
            n_rows: [(True, None)],
            10 * n_rows: [(True, None), (True, cap_mb), (False, cap_mb)],
        }
        for size, runs in cases.items():
            write(path, size)
            for streams, cap in runs:
                name = ("streamed" if streams else "in memory") + (f", cap {cap}" if cap else "")
                figures = run(path, streams=streams, cap_mb=cap)
                print(
                    f"{size:10,} rows {path.stat().st_size / 1e6:5.0f} MB {name:18} {figures}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
