"""The part of a script that defines X, y, the weights and the split, with exactly our rows."""

import csv
import math
import os
import textwrap
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Column, Data, Floats

from ...data.datasets import DATASETS
from ...data.readers.dialect import given_quote
from ...preparation import PreparedExperiment
from .code_text import WIDTH, comment, constant
from .recipes import recipe_for

MAX_EMBEDDED_CELLS = 50_000

_PLAIN_SPLIT = """\
def hold_out(rows, size):
    rows = random.permutation(rows)
    return np.sort(rows[size:]), np.sort(rows[:size])"""
_STRATIFIED_SPLIT = """\
def hold_out(rows, size):
    rows = random.permutation(rows)
    place = np.zeros(len(rows))  # how far through its class a row is, which stratifies the split
    for label, total in zip(*np.unique(y[rows], return_counts=True)):
        place[y[rows] == label] = np.append((np.arange(total - 1) + 0.5) / total, 2)
    rows = rows[np.lexsort((y[rows], place))]
    return np.sort(rows[size:]), np.sort(rows[:size])"""
_FILE_READER = """\
with open(PATH, encoding="utf-8-sig", newline="") as stream:
    records = [record for record in csv.reader(stream{dialect}) if record]{skip}
table = np.array([[number(r[i].strip(), CATEGORIES.get(i)) for i in COLUMNS] for r in records])"""
_NUMBER = """\
def number(cell, categories):
    if cell in MISSING:
        return np.nan
    return categories.index(cell) if categories else float(cell)"""


@dataclass(frozen=True)
class RowsCode:
    code: str
    """Defines X, y, any weights and each set's row numbers. Categories are numeric codes."""
    imports: tuple[str, ...] = ()
    appendix: str = ""
    """Long data, which belongs at the end of the script."""


def rows_code(prepared: PreparedExperiment) -> RowsCode:
    """Choose the shortest way: a generator, the file, embedded rows, or fitscope's loader."""
    data = prepared.source.data
    names = ", ".join(column.name for column in data.columns[:12])
    names += ", ..." if len(data.columns) > 12 else ""
    weights = f" weights: {prepared.source.weights_name}." if prepared.source.weights_name else ""
    derived = prepared.source.reading.get("derive", {})
    formulas = "".join(f" {name} = {expression}." for name, expression in derived.items())
    legend = comment(f"X: {names}. y: {data.target.name}.{weights}{formulas}")
    source = prepared.source
    is_changed = (
        source.unedited or source.streamed or source.n_test_rows or "derive" in source.reading
    )
    is_plain = not (is_changed or source.word_columns)
    if is_plain and (loading := _built_in(prepared) or _file(prepared)):
        return RowsCode(f"{legend}\n{loading.code}\n\n{_split(prepared)}", loading.imports)
    piped = prepared.data_section.get("file") == "-"
    if piped or data.X.size + len(data) <= MAX_EMBEDDED_CELLS:
        return _embedded(prepared, legend)
    return _through_fitscope(prepared, legend)


def _built_in(prepared: PreparedExperiment) -> RowsCode | None:
    section, source = prepared.data_section, prepared.source
    recipe = recipe_for(section, prepared.settings.seed)
    if not recipe or source.columns[-1].role != "target" or source.weights_name:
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
    """Read the file with the csv module, if that gives exactly the rows that fitscope read."""
    path, source = prepared.data_section.get("file", "-"), prepared.source
    if path == "-" or not os.path.isfile(path):  # noqa: PTH113, which never raises
        return None
    weights = [Column(source.weights_name)] if source.weights_name else []
    columns = [*source.data.columns, *weights, source.data.target]
    names = [column.name for column in source.columns]
    wanted = {names.index(column.name): column for column in columns}
    for dialect, skip in product(_dialects(prepared), (1, 0)):
        missing = _missing_words(Path(path), dialect, skip, wanted, source.data)
        if missing is None:
            continue
        categories = {i: list(c.categories) for i, c in wanted.items() if c.categories}
        constants = {"PATH": str(Path(path).absolute()), "COLUMNS": list(wanted)}
        lines = [constant(*item) for item in constants.items()]
        lines += [constant("CATEGORIES", categories), constant("MISSING", sorted(missing))]
        reader = _FILE_READER.format(
            dialect="".join(f", {name}={value!r}" for name, value in dialect.items()),
            skip="[1:]" * skip,
        )
        if source.dropped_rows:
            has_weight = " & (table[:, -2] > 0)" if weights else ""
            reader += f"\ntable = table[~np.isnan(table[:, -1]){has_weight}]"
        reader += f"\n{_unpacking(source.data)}"
        return RowsCode("\n\n\n".join(["\n".join(lines), _NUMBER, reader]), ("import csv",))
    return None


def _dialects(prepared: PreparedExperiment) -> list[dict[str, Any]]:
    """Return the arguments of csv.reader that are worth trying, the plainest first."""
    separator = prepared.source.reading["separated_by"]
    if not separator:  # a workbook
        return []
    plain = {} if separator == "," else {"delimiter": separator}
    quote = given_quote(prepared.data_section)
    quotes = ['"', "'", ""] if quote is None else [quote]
    return [plain if mark == '"' else plain | {"quotechar": mark or None} for mark in quotes]


def _missing_words(
    path: Path, dialect: dict[str, Any], skip: int, wanted: dict[int, Column], data: Data
) -> set[str] | None:
    """Return the words for a missing value, or None if this dialect gives other rows."""
    codes = {i: {name: code for code, name in enumerate(c.categories)} for i, c in wanted.items()}
    missing: set[str] = set()

    def number(cell: str, known: dict[str, int]) -> float:
        try:
            return known[cell] if known else float(cell)
        except (KeyError, ValueError):
            missing.add(cell)
            return math.nan

    expected = iter(_as_table(data))
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            for record in islice(filter(None, csv.reader(stream, **dialect)), skip, None):
                row = [number(record[i].strip(), known) for i, known in codes.items()]
                dropped = math.isnan(row[-1]) or (data.sample_weight is not None and row[-2] == 0)
                if not dropped and not _equal_or_nan(row, next(expected).tolist()):
                    return None
    except (OSError, ValueError, IndexError, StopIteration, csv.Error):
        return None
    ambiguous = any(word in known for known in codes.values() for word in missing)
    return None if ambiguous or len(missing) > 10 or next(expected, None) is not None else missing


def _equal_or_nan(row: list[float], other: list[float]) -> bool:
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
    rows = _as_table(data)[order].tolist()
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
        f"{_unpacking(data)}\n{_in_order(prepared)}",
        appendix="\n".join([*map(comment, [heading, *notes]), f'ROWS = """\n{table}\n"""']),
    )


def _through_fitscope(prepared: PreparedExperiment, legend: str) -> RowsCode:
    resolved = prepared.resolved()
    lines = [
        comment("These rows are too many to write here and need cleaning, so fitscope loads them."),
        constant("DATA", {"seed": resolved.seed, "data": resolved.section("data")}),
        "prepared = prepare(Experiment(DATA))",
        legend,
        "X, y = prepared.source.data.X, prepared.source.data.y",
        *(["weights = prepared.source.data.sample_weight"] if prepared.source.weights_name else []),
        *(f'{name} = prepared.rows["{name}"]' for name in prepared.sets),
    ]
    imports = (
        "from fitscope.presets.experiment import Experiment",
        "from fitscope.presets.preparation import prepare",
    )
    return RowsCode("\n".join(lines), imports)


def _as_table(data: Data) -> Floats:
    """Return the features, the weights if there are any, and the target, side by side."""
    weights = [] if data.sample_weight is None else [data.sample_weight]
    return np.column_stack([data.X, *weights, data.y])


def _unpacking(data: Data) -> str:
    """Write the line that takes such a table apart again."""
    if data.sample_weight is None:
        return "X, y = table[:, :-1], table[:, -1]"
    return "X, weights, y = table[:, :-2], table[:, -2], table[:, -1]"
