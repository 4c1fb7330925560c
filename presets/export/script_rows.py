"""The part of a script that gives X, y and the split: the shortest way to the very same rows."""

import csv
import math
import os
import re
import textwrap
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from pprint import pformat

import numpy as np

from fitscope.solvers.common.data import Column, Data

from ..data.datasets import DATASETS
from ..preparation import PreparedExperiment
from .recipes import recipe_for

WIDTH = 100
MOST_CELLS_TO_EMBED = 50_000

_PLAIN_SPLIT = """\
def hold_out(rows, size):
    rows = random.permutation(rows)
    return np.sort(rows[size:]), np.sort(rows[:size])"""
_STRATIFIED_SPLIT = """\
def hold_out(rows, size):
    rows = random.permutation(rows)
    place = np.zeros(len(rows))  # how far through its class a row is, so classes keep their shares
    for label, total in zip(*np.unique(y[rows], return_counts=True)):
        place[y[rows] == label] = np.append((np.arange(total - 1) + 0.5) / total, 2)
    rows = rows[np.lexsort((y[rows], place))]
    return np.sort(rows[size:]), np.sort(rows[:size])"""
_FILE_READER = """\
with open(PATH, encoding="utf-8-sig", newline="") as stream:
    records = [record for record in csv.reader(stream{dialect}) if record]{skip}
table = np.array([[number(r[i].strip(), CATEGORIES.get(i)) for i in COLUMNS] for r in records])
{drop}X, y = table[:, :-1], table[:, -1]"""
_NUMBER = """\
def number(cell, categories):
    if cell in MISSING:
        return np.nan
    return categories.index(cell) if categories else float(cell)"""


@dataclass(frozen=True)
class RowsCode:
    code: str
    """Defines X, y and the row numbers of each set, with categories and classes as numbers."""
    imports: tuple[str, ...] = ()
    appendix: str = ""
    """Long data, which belongs at the end of the script."""


def comment(text: str) -> str:
    """A line break or a control character would end the comment and begin code."""
    safe = "".join(c if c.isprintable() else " " for c in text)
    safe = re.sub("coding(?=[:=])", "coding ", safe)  # or Python takes it for the file's encoding
    return textwrap.fill(safe, WIDTH - 4, initial_indent="# ", subsequent_indent="# ")


def rows_code(prepared: PreparedExperiment) -> RowsCode:
    data = prepared.source.data
    names = ", ".join(column.name for column in data.columns[:12])
    legend = comment(f"X: {names}{', ...' * (len(data.columns) > 12)}. y: {data.target.name}.")
    if prepared.source.unedited is None and (loading := _built_in(prepared) or _file(prepared)):
        return RowsCode(f"{legend}\n{loading.code}\n\n{_split(prepared)}", loading.imports)
    piped = prepared.data_section.get("file") == "-"
    if piped or data.X.size + len(data) <= MOST_CELLS_TO_EMBED:
        return _embedded(prepared, legend)
    return _through_fitscope(prepared, legend)


def _built_in(prepared: PreparedExperiment) -> RowsCode | None:
    section, source = prepared.data_section, prepared.source
    recipe = recipe_for(section, prepared.settings.seed)
    if not recipe or source.columns[-1].role != "target":
        return None
    if source.data.task != DATASETS[section["name"]].task:
        return None
    imports, code = recipe
    available = [column.name for column in source.columns[:-1]]
    chosen = [available.index(column.name) for column in source.data.columns]
    if chosen != list(range(len(available))):
        code += f"\nX = X[:, {chosen}]"
    if section["positive"]:
        last = DATASETS[section["name"]].table(section, prepared.settings.seed).columns[-1].read()
        name = source.data.target.categories[1]
        value = last.categories.index(name) if last.categories else name
        code += f"\ny = (y == {value}).astype(int)"
    return RowsCode(code, imports)


def _file(prepared: PreparedExperiment) -> RowsCode | None:
    """Only if the csv module alone, tried here, reads exactly what fitscope read."""
    path, source = prepared.data_section.get("file", "-"), prepared.source
    if path == "-" or not os.path.isfile(path):  # noqa: PTH113, which never raises
        return None
    columns = [*source.data.columns, source.data.target]
    names = [column.name for column in source.columns]
    wanted = {names.index(column.name): column for column in columns}
    for delimiter in ",;\t":
        for skip in (1, 0):
            missing = _missing_words(Path(path), delimiter, skip, wanted, source.data)
            if missing is None:
                continue
            categories = {i: list(c.categories) for i, c in wanted.items() if c.categories}
            constants = {"PATH": str(Path(path).absolute()), "COLUMNS": list(wanted)}
            lines = [_constant(*item) for item in constants.items()]
            lines += [_constant("CATEGORIES", categories), _constant("MISSING", sorted(missing))]
            reader = _FILE_READER.format(
                dialect=f", delimiter={delimiter!r}" * (delimiter != ","),
                skip="[1:]" * skip,
                drop="table = table[~np.isnan(table[:, -1])]\n" * bool(source.dropped_rows),
            )
            return RowsCode("\n\n\n".join(["\n".join(lines), _NUMBER, reader]), ("import csv",))
    return None


def _missing_words(
    path: Path, delimiter: str, skip: int, wanted: dict[int, Column], data: Data
) -> set[str] | None:
    """The cells that stand for no value, or None if reading this way gives other rows."""
    codes = {i: {name: code for code, name in enumerate(c.categories)} for i, c in wanted.items()}
    missing: set[str] = set()

    def number(cell: str, known: dict[str, int]) -> float:
        try:
            return known[cell] if known else float(cell)
        except (KeyError, ValueError):
            missing.add(cell)
            return math.nan

    expected = iter(np.column_stack([data.X, data.y]))
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            for record in islice(filter(None, csv.reader(stream, delimiter=delimiter)), skip, None):
                row = [number(record[i].strip(), known) for i, known in codes.items()]
                if not math.isnan(row[-1]) and not _same(row, next(expected).tolist()):
                    return None
    except (OSError, ValueError, IndexError, StopIteration, csv.Error):
        return None
    ambiguous = any(word in known for known in codes.values() for word in missing)
    return None if ambiguous or len(missing) > 10 or next(expected, None) is not None else missing


def _same(row: list[float], other: list[float]) -> bool:
    return all(a == b or (a != a and b != b) for a, b in zip(row, other, strict=True))


def _split(prepared: PreparedExperiment) -> str:
    sizes = {name: len(rows) for name, rows in prepared.rows.items() if len(rows)}
    if len(sizes) == 1 or not prepared.data_section["shuffle"]:
        return _in_order(prepared)
    lines = [f"random = np.random.default_rng([{prepared.settings.seed}, 1])"]
    rest = "np.arange(len(y))"
    for name in filter(sizes.__contains__, ("test", "validation")):
        lines.append(f"train, {name} = hold_out({rest}, {sizes[name]})")
        rest = "train"
    function = _STRATIFIED_SPLIT if prepared.source.data.n_classes else _PLAIN_SPLIT
    return f"\n{function}\n\n\n" + "\n".join(lines)


def _in_order(prepared: PreparedExperiment) -> str:
    lines, start = [], 0
    for name, rows in prepared.sets.items():
        lines.append(f"{name} = np.arange({start}, {start + len(rows)})")
        start += len(rows)
    return "\n".join(lines)


def _embedded(prepared: PreparedExperiment, legend: str) -> RowsCode:
    data = prepared.source.data
    order = np.concatenate(list(prepared.rows.values()))
    rows = np.column_stack([data.X, data.y])[order].tolist()
    cells = " ".join(",".join(repr(cell).removesuffix(".0") for cell in row) for row in rows)
    notes = [note for note in prepared.source.notes if note.startswith("Data:")]
    notes += [
        f"{column.name}: " + ", ".join(f"{i} is {n}" for i, n in enumerate(column.categories[:20]))
        for column in (*data.columns, data.target)
        if column.categories
    ]
    table = textwrap.fill(cells, WIDTH, break_long_words=False, break_on_hyphens=False)
    heading = "The rows as fitscope read them, in the order of their sets."
    return RowsCode(
        f'{legend}\ntable = np.array([row.split(",") for row in ROWS.split()], dtype=float)\n'
        f"X, y = table[:, :-1], table[:, -1]\n{_in_order(prepared)}",
        appendix="\n".join([*map(comment, [heading, *notes]), f'ROWS = """\n{table}\n"""']),
    )


def _through_fitscope(prepared: PreparedExperiment, legend: str) -> RowsCode:
    resolved = prepared.resolved()
    lines = [
        comment("These rows are too many to write here and need cleaning, so fitscope loads them."),
        _constant("DATA", {"seed": resolved.seed, "data": resolved.section("data")}),
        "prepared = prepare(Experiment(DATA))",
        legend,
        "X, y = prepared.source.data.X, prepared.source.data.y",
        *(f'{name} = prepared.rows["{name}"]' for name in prepared.sets),
    ]
    imports = (
        "from fitscope.presets.experiment import Experiment",
        "from fitscope.presets.preparation import prepare",
    )
    return RowsCode("\n".join(lines), imports)


def _constant(name: str, value: object) -> str:
    room = 10_000 if isinstance(value, str) else WIDTH - len(name) - 3
    text = pformat(value, width=room, compact=True, sort_dicts=False)
    return f"{name} = " + text.replace("\n", "\n" + " " * (len(name) + 3))
