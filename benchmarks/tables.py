"""How long a table takes to load, and how much memory: python benchmarks/tables.py [ROWS ...]

Each file is loaded in a process of its own. The first load includes importing the libraries, and
gives the memory. Then fitscope and polars take turns, and the medians are compared.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from fitscope.presets.data.loading import load_data, read_data_section

COLUMNS, BLOCK, TURNS = 20, 20_000, 7
TOWNS = ("Zürich", "Genève", "Bern", "Basel")


def block(kind: str, seed: int) -> str:
    """Make rows of 20 numbers. Messy ones have decimal commas, missing values, text and dates."""
    values = np.random.default_rng(seed).normal(0, 100, (BLOCK, COLUMNS))
    rows = [[f"{value:.4f}" for value in row] for row in values.tolist()]
    if kind == "plain":
        return "".join(",".join(row) + "\n" for row in rows)
    for number, row in enumerate(rows):
        row[:2] = TOWNS[number % 4], f"{number % 28 + 1}/{number % 12 + 1}/2024"
        row[2 + number % 17] = row[2 + number % 17] if number % 5 else "n/a"
    return "".join(";".join(row) + "\n" for row in rows).replace(".", ",")


def write(path: Path, kind: str, n_rows: int) -> None:
    names = (f"x{number}" for number in range(COLUMNS))
    with path.open("w", encoding="utf-8") as stream:
        stream.write(("," if kind == "plain" else ";").join(names) + "\n")
        stream.writelines(block(kind, seed) for seed in range(n_rows // BLOCK))


def load(path: Path) -> np.ndarray:
    """Return the seconds between one sign of progress and the next."""
    path.touch()  # or else the last table is used again
    times = [time.perf_counter()]
    section = read_data_section({"file": str(path)})
    load_data(section, 0, lambda activity, fraction: times.append(time.perf_counter()))
    return np.diff([*times, time.perf_counter()])


def load_with_polars(path: Path, kind: str) -> float:
    """Return the seconds that polars takes. It is told the format, and leaves dates as text."""
    import polars as pl

    messy = {"separator": ";", "decimal_comma": True, "null_values": "n/a"}
    began = time.perf_counter()
    pl.read_csv(path, **(messy if kind == "messy" else {}))
    return time.perf_counter() - began


def measure(path: Path, kind: str) -> str:
    first = load(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    turns = [(load(path).sum(), load_with_polars(path, kind)) for _ in range(TURNS)]
    ours, theirs = np.median(turns, axis=0)
    return (
        f"{ours:8.2f} {theirs:7.2f} {ours / theirs:8.1f}× "
        f"{first.sum():11.2f} {first.max():12.2f} {megabytes:8.0f}"
    )


def main() -> None:
    print("table        rows  file MB  seconds  polars  ÷ polars  first load  longest gap  peak MB")
    for size in list(map(int, sys.argv[1:])) or [200_000, 2_000_000]:
        for kind in ("plain", "messy"):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "table.csv")
                write(path, kind, size)
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    figures = fresh.submit(measure, path, kind).result()
                print(f"{kind:6} {size:10,} {path.stat().st_size / 1e6:8.0f} {figures}")


if __name__ == "__main__":
    main()
