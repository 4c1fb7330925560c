"""Collect data frames into a grid, whether a file was read into them or a caller has one."""

import re
from array import array
from collections.abc import Iterator, Sequence

from fitscope.solvers.common.errors import InputError

from ...names import clean_text
from ..grid import Grid, GridColumn, distinct_names
from ..labels import LARGEST_EXACT
from ..limits import check_size
from ..polars_import import pl
from ..records import Batch, Frames, extend_lines, in_chunks
from ..request import Request
from ..series import as_strings

INDEX = "__index_level_0__"
"""What pandas calls an index with no name."""
NESTED = pl.List(pl.Null)
"""The type of a column whose cells are left unread."""
_UNNAMED = re.compile(r"__index_level_\d+__")


def frame_grid(frame: pl.DataFrame, request: Request) -> Grid:
    """Take a caller's data frame as if it came from a Parquet file."""
    flat = flattened(frame)
    batch = Batch(range(1, flat.height + 1), flat)
    categories = {column.name for column in flat if column.dtype in (pl.Categorical, pl.Enum)}
    frames = Frames("a data frame", [batch], lambda: 1, has_lines=False, categories=categories)
    return next(frame_grids(frames, request))


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """Give each field of a struct a column of its own, and empty the lists and the bytes."""

    def leaves(column: pl.Series) -> Iterator[pl.Series]:
        if column.dtype == pl.Struct:
            for field in column.struct.unnest():
                yield from leaves(field.alias(f"{column.name}.{field.name}"))
        elif column.dtype == pl.Object:
            yield pl.Series(column.name, [c if c is None else str(c) for c in column], pl.String)
        elif column.dtype.is_nested() or column.dtype == pl.Binary:
            yield nulls(len(column), NESTED).alias(column.name)
        else:
            yield column

    columns = [leaf for column in frame for leaf in leaves(column)]
    names = distinct_names([column.name or INDEX for column in columns])[0]
    return pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])


def nulls(n_rows: int, kind: pl.DataType) -> pl.Series:
    return pl.Series("", [None], kind).new_from_index(0, n_rows)


def frame_grids(frames: Frames, request: Request) -> Iterator[Grid]:
    """Yield the table whole, or in chunks. A chunk has every column that has appeared so far."""
    known: dict[str, None] = {}
    n_before = 0
    for chunk in in_chunks(frames.batches, request.max_cells):
        numbers, parts, n_bytes = array("q"), list[tuple[int, dict[str, pl.Series]]](), 0
        for batch in chunk:
            assert not isinstance(batch.rows, list)
            columns = {column.name: column for column in batch.rows}
            known |= dict.fromkeys(columns)
            extend_lines(numbers, batch.lines)
            request.check_size(len(numbers), len(known))
            if not (request.is_streamed or frames.has_lines):  # text that was compressed
                n_bytes += sum(map(_text_bytes, columns.values()))
                check_size(bytes=n_bytes)
            parts.append((len(batch.lines), columns))
            request.progress("Reading rows", frames.fraction_read())
        if not known:
            break
        rows = range(n_before + 1, n_before + len(numbers) + 1)
        n_before += len(numbers)
        given = ["" if _UNNAMED.fullmatch(name) else clean_text(name) for name in known]
        names, warnings = distinct_names(given)
        grid = [
            GridColumn(
                name,
                frames.finish(_joined_column(own, parts)),
                numbers if frames.has_lines else rows,
                is_category=own in frames.categories,
            )
            for name, own in zip(names, known, strict=True)
        ]
        unnamed = {name for name, own in zip(names, given, strict=True) if not own}
        notes = (f"Read as {frames.format}.", *frames.notes)
        yield Grid(grid, unnamed, frames.has_header, "", notes, tuple(warnings), frames.format)
    if not known:
        raise InputError("The table has no rows, or no columns. Check how it was saved.")


def _text_bytes(column: pl.Series) -> int:
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return 0
    return int(column.cast(pl.String).str.len_bytes().cast(pl.Int64).sum())


def _joined_column(name: str, parts: Sequence[tuple[int, dict[str, pl.Series]]]) -> pl.Series:
    """Take a column out of the batches. If its type changes among them, it becomes text."""
    pieces = [columns.pop(name, n_rows) for n_rows, columns in parts]
    typed = [p for p in pieces if isinstance(p, pl.Series) and p.dtype != pl.Null]
    kinds = {piece.dtype for piece in typed}
    if NESTED in kinds:
        return nulls(sum(n_rows for n_rows, _ in parts), NESTED).alias(name)
    is_text = len(kinds) != 1 or typed[0].dtype in (pl.Categorical, pl.Enum)
    kind = pl.String() if is_text else kinds.pop()
    column = pl.Series(name, [], kind)
    for piece in pieces:
        if isinstance(piece, int):
            column.append(nulls(piece, kind))
        else:
            column.append(as_strings(piece) if is_text else piece.cast(kind))
    return column


def numbers_or_text(text: pl.Series) -> pl.Series:
    """Parse cells that are declared to be numbers. If any is not, or is too long, all stay text."""
    numbers = text.cast(pl.Float64, strict=False)
    too_long = text.filter(numbers.abs() >= LARGEST_EXACT)
    is_exact = too_long.is_empty() or too_long.str.contains("[.eE]").all()
    return numbers if is_exact and numbers.null_count() == text.null_count() else text
