"""How long a table takes to load, and how much memory: python benchmarks/tables.py [ROWS ...]

Each file is loaded in a fresh process, so the time includes importing the reader's libraries.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from fitscope.presets.loading import load_source, read_data_section

COLUMNS, BLOCK = 20, 20_000
TOWNS = ("Zürich", "Genève", "Bern", "Basel")


def block(kind: str, seed: int) -> str:
    """Plain: 20 numbers. Messy: decimal commas, gaps, a category and a date among them."""
    values = np.random.default_rng(seed).normal(0, 100, (BLOCK, COLUMNS))
    rows = [[f"{value:.4f}" for value in row] for row in values.tolist()]
    if kind == "plain":
        return "".join(",".join(row) + "\n" for row in rows)
    for number, row in enumerate(rows):
        row[:2] = TOWNS[number % 4], f"{number % 28 + 1}/{number % 12 + 1}/2024"
        row[2 + number % 17] = row[2 + number % 17] if number % 5 else "n/a"
    return "".join(";".join(row) + "\n" for row in rows).replace(".", ",")


def write(path: Path, kind: str, rows: int) -> None:
    names = (f"x{number}" for number in range(COLUMNS))
    with path.open("w", encoding="utf-8") as stream:
        stream.write(("," if kind == "plain" else ";").join(names) + "\n")
        stream.writelines(block(kind, seed) for seed in range(rows // BLOCK))


def load(path: Path) -> tuple[int, float, float, float]:
    """Rows, seconds, the longest wait for a sign of progress, and peak megabytes."""
    moments = [time.perf_counter()]
    section = read_data_section({"file": str(path)})
    source = load_source(section, 0, lambda doing, share: moments.append(time.perf_counter()))
    moments.append(time.perf_counter())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return len(source.data), moments[-1] - moments[0], np.diff(moments).max(), megabytes


def main() -> None:
    print(
        f"{'table':6} {'rows':>10} {'file MB':>8} {'seconds':>8} {'longest gap':>12} {'peak MB':>8}"
    )
    for size in list(map(int, sys.argv[1:])) or [200_000, 2_000_000]:
        for kind in ("plain", "messy"):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "table.csv")
                write(path, kind, size)
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    rows, seconds, gap, peak = fresh.submit(load, path).result()
                file = path.stat().st_size / 1e6
            print(f"{kind:6} {rows:10,} {file:8.0f} {seconds:8.2f} {gap:12.2f} {peak:8.0f}")


if __name__ == "__main__":
    main()
