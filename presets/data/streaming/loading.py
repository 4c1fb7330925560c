"""Load a streamed file: a sample that stands in for the table, and a way to read every row."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Column, Ints
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.common.parameters import Section

from ..loaded_data import ColumnReport, LoadedData, Progress, Streamed
from ..names import format_names
from ..new_rows import Schema
from ..readers.file_bytes import errors_naming_file, file_version
from ..selection import select
from ..words import DEFAULT_WORDS, count_columns, tokens_of, word_positions
from .split import KeptRows, choose_rows
from .spooling import Spooler
from .survey import Survey, survey

_last: list[tuple[object, LoadedData]] = []


def load_streamed(section: Section, seed: int, progress: Progress | None) -> LoadedData:
    """Read the file twice. The result is cached, since every change of a setting asks for it."""
    path = section["file"]
    if section["edits"]:
        raise InputError("A streamed file cannot be edited. Remove data.edits, or data.stream.")
    if (version := _version(path)) is None:
        raise InputError(
            "data.stream reads its table twice, and a pipe can be read only once. "
            "Save the table to a file, and name that."
        )
    identity = version, seed, {key: value for key, value in section.items() if key != "test_file"}
    if not _last or _last[0][0] != identity:
        _last.clear()
        source = _load(section, seed, progress or (lambda activity, fraction: None))
        if _version(path) != version:
            raise InputError(f"{source.title} changed while it was being read. Try again.")
        _last.append((identity, source))
    return _last[0][1]


def _version(path: str) -> object:
    with errors_naming_file(path):
        return file_version(path, is_limited=False)


def _load(section: Section, seed: int, progress: Progress) -> LoadedData:
    found = survey(section["file"], section, seed, progress)
    # The words are chosen below, once it is known which rows are held out.
    unsplit = {**section, "words": 1, "validation": 0, "test": 0}
    layout = select(found.table, unsplit, seed, is_sample=True)
    text_names = list(word_positions(layout.data.columns))
    columns = [column for column in layout.data.columns if not column.counted_word]
    n_words = DEFAULT_WORDS if section["words"] == "auto" else section["words"]
    n_terms = sum(len(column.categories) or 1 for column in columns) + n_words * len(text_names)
    chosen = choose_rows(found.n_rows, n_terms, section, seed)
    notes = list(layout.notes)
    for name in text_names:
        words = _vocabulary(found, name, chosen)[:n_words]
        columns += count_columns(name, words)
        notes.append(
            f"{name} is read as counts of the {count(len(words), 'most frequent word')} in a "
            "sample of the training rows; data.words changes that."
        )

    weights = layout.weights_name or ""
    spooler = Spooler(
        Schema(columns, layout.reading, layout.data.target, weights, with_ids=True), chosen
    )
    for n_read in spooler.read(section["file"]):
        progress(f"Reading {found.n_rows:,} rows", min(n_read / found.n_rows, 1.0))
    data, ids, positions = spooler.kept()
    streamed = Streamed(spooler.stream, *_sets(positions, chosen), np.array(spooler.numbers))
    indices = {column.name: index for index, column in enumerate(columns)}
    return replace(
        layout,
        data=data,
        columns=tuple(_report(each, indices, spooler, found) for each in layout.columns),
        dropped_rows=spooler.n_read - spooler.n_used,
        notes=(*notes, *_notes(spooler, columns, streamed, chosen)),
        warnings=(*layout.warnings, *_warnings(spooler, columns, layout)),
        source_rows=positions,
        ids={name: cells.copy for name, cells in ids.items()},
        streamed=streamed,
    )


def _vocabulary(found: Survey, name: str, chosen: KeptRows) -> list[str]:
    column = next(column for column in found.table.columns if column.name == name)
    is_held_out = np.isin(found.positions, np.append(chosen.validation, chosen.test))
    return tokens_of(column).ranked_words(np.where(is_held_out, 0.0, 1.0))


def _sets(positions: Ints, chosen: KeptRows) -> tuple[Ints, Ints, Ints]:
    """Which of the kept rows are in each set."""
    held_out = {"validation": chosen.validation, "test": chosen.test}
    validation, test = (np.isin(positions, rows) for rows in held_out.values())
    for (name, asked), found in zip(held_out.items(), (validation, test), strict=True):
        if len(asked) and not found.any():
            raise InputError(
                f"No row that was chosen for the {name} set has a target. Remove the rows without "
                f"one, or change data.shuffle or data.{name}."
            )
    return np.flatnonzero(~(validation | test)), np.flatnonzero(validation), np.flatnonzero(test)


def _report(
    report: ColumnReport, features: dict[str, int], spooler: Spooler, found: Survey
) -> ColumnReport:
    """Describe a feature by every row. Another column's missing cells are an estimate."""
    if report.role != "feature":
        return replace(report, missing=round(report.missing * found.n_rows / len(found.positions)))
    index, statistics = features[report.name], spooler.stream.statistics
    span = f"{number(statistics.low[index])} to {number(statistics.high[index])}"
    detail = span if report.kind == "number" else report.detail
    return replace(report, missing=int(spooler.n_missing[index]), detail=detail)


def _notes(
    spooler: Spooler, columns: list[Column], streamed: Streamed, chosen: KeptRows
) -> list[str]:
    notes = []
    if missing := _counts(columns, spooler.n_missing):
        notes.append(f"Missing values are filled, or a category where frequent: {missing}.")
    n_train, n_sample = len(streamed.train), len(streamed.sample)
    if n_sample == n_train:
        return [*notes, f"Streamed: training reads {count(n_train, 'row')} from disk."]
    note = (
        f"Streamed: training reads all {n_train:,} of its rows from disk. The train scores and the "
        f"plots are on a sample of {n_sample:,} of them."
    )
    if chosen.is_capped:
        most = max(len(chosen.validation), len(chosen.test))
        note += f" A held-out set stays in memory, so it has at most {most:,} rows."
    return [*notes, note]


def _warnings(spooler: Spooler, columns: list[Column], layout: LoadedData) -> list[str]:
    warnings = []
    if n_dropped := spooler.n_read - spooler.n_used:
        reason = f"no {layout.data.target.name}" + " or a weight of 0" * bool(layout.weights_name)
        warnings.append(f"Left out {count(n_dropped, 'row')} with {reason}.")
    if unknown := _counts(columns, spooler.n_unknown):
        warnings.append(
            f"There are too many categories to find them all while streaming, so some cells count "
            f"as missing: {unknown}."
        )
    return warnings


def _counts(columns: list[Column], counts: Ints) -> str:
    named = [f"{c.name} ({n:,})" for c, n in zip(columns, counts.tolist(), strict=True) if n]
    return format_names(named) if named else ""
