"""Parquet and Arrow files, a batch at a time.

pyarrow reads them, since polars maps the whole file into memory and cannot take a stream in parts.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa  # type: ignore[import-untyped]
from pyarrow import feather, ipc, parquet

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.runtime.threads import thread_count

from ..content import Content, cannot_stream, in_memory
from ..grid import distinct_names
from ..limits import check_size
from ..polars_import import pl
from ..records import Batch, Frames
from ..request import Request
from .arrow_extensions import as_written, extension
from .frames import INDEX, NESTED, flattened, nulls, numbers_or_text

_BATCH_CELLS = 1_000_000
_MIN_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 16


def arrow_frames(content: Content, name: str, request: Request) -> Frames:
    """Read a file in the format with this name, which is Parquet or Arrow."""
    if content.is_packed:  # these formats are read from the end, and out of order
        if request.is_streamed:
            raise cannot_stream(f"{name} inside a compressed file")
        content = in_memory(b"".join(content.pieces()))
    pa.set_cpu_count(thread_count())
    categories: set[str] = set()
    fraction = 0.0

    def batches() -> Iterator[Batch]:
        nonlocal fraction
        n_read = 0
        with _damage_reported(name), content.open() as stream:
            read = _parquet_batches if name == "Parquet" else _ipc_batches
            for schema, batch in read(stream, content, request):
                fraction = max(fraction, min(stream.tell() / content.size, 1) * 0.99)
                size = _batch_rows(len(schema))
                for start in range(0, batch.num_rows, size):
                    frame = _frame(schema, batch.slice(start, size), categories)
                    frame = flattened(_with_index_first(frame, schema, n_read))
                    yield Batch(range(n_read + 1, n_read + frame.height + 1), frame)
                    n_read += frame.height

    return Frames(name, batches(), lambda: fraction, has_lines=False, categories=categories)


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (
        pa.ArrowException,
        pl.exceptions.PolarsError,
        OSError,
        KeyError,
        TypeError,
        ValueError,
    ) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError(
            f"This {name} file is damaged or incomplete ({cause!r:.100}). "
            "Download or save it again."
        ) from None


def _batch_rows(n_columns: int) -> int:
    return max(_BATCH_CELLS // max(n_columns, 1), _MIN_BATCH_ROWS)


def _parquet_batches(
    stream: IO[bytes], content: Content, request: Request
) -> Iterator[tuple[Any, Any]]:
    metadata = parquet.read_metadata(stream)
    schema = metadata.schema.to_arrow_schema()
    request.check_size(metadata.num_rows, len(schema))
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    if not request.is_streamed:
        check_size(bytes=sum(group.total_byte_size for group in groups))
    wanted = [field.name for field in schema if not _is_unread(field)]
    # A long string that repeats must not be copied for each row before its size has been checked.
    repeating = [
        leaf.path
        for index, leaf in enumerate(metadata.schema)
        if leaf.physical_type == "BYTE_ARRAY"
        and leaf.logical_type.type == "STRING"
        and not any("DELTA" in str(group.column(index).encodings) for group in groups)
    ]
    file = parquet.ParquetFile(
        stream,
        metadata=metadata,
        read_dictionary=repeating,
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
    )
    schema = schema.with_metadata(metadata.metadata)
    for batch in file.iter_batches(_batch_rows(len(schema)), columns=wanted, use_threads=False):
        yield schema, batch


def _ipc_batches(
    stream: IO[bytes], content: Content, request: Request
) -> Iterator[tuple[Any, Any]]:
    if content.start.startswith(b"FEA1"):
        table = feather.read_table(stream)
        schema, batches = table.schema, table.to_batches()
    elif content.start.startswith(b"ARROW1"):
        file = ipc.open_file(stream)
        schema, batches = file.schema, map(file.get_batch, range(file.num_record_batches))
        if not request.is_streamed:  # from the batches' headers, before any is decompressed
            from pyarrow import dataset

            whole = dataset.IpcFileFormat().make_fragment(pa.py_buffer(content.read()))
            request.check_size(whole.count_rows(), len(schema))
    else:
        batches = ipc.open_stream(stream)
        schema = batches.schema
    for batch in batches:
        request.check_size(batch.num_rows, len(schema))
        batch.validate(full=True)  # this format has no checks of its own
        yield schema, batch


def _is_unread(field: Any) -> bool:
    """Whether a column's cells are lists, maps or bytes, of which a model can make nothing."""
    kind = getattr(field.type, "storage_type", field.type)
    if "binary" in str(kind).partition("<")[0]:
        return extension(field)[0] != "arrow.uuid"
    return pa.types.is_interval(kind) or (pa.types.is_nested(kind) and not pa.types.is_struct(kind))


def as_frame(table: Any) -> pl.DataFrame:
    """Convert an Arrow table that is in memory, with the cells that its file would give."""
    if not (batches := table.combine_chunks().to_batches()):
        return pl.DataFrame(schema=table.column_names)
    return pl.concat([_frame(table.schema, batch, set()) for batch in batches])


def _frame(schema: Any, batch: Any, categories: set[str]) -> pl.DataFrame:
    is_whole = batch.num_columns == len(schema)
    arrays = iter(batch.columns)
    names = distinct_names([name or INDEX for name in schema.names])[0]
    columns = {}
    for name, field in zip(names, schema, strict=True):
        array: Any = next(arrays) if is_whole or not _is_unread(field) else None
        if _is_unread(field):
            columns[name] = nulls(batch.num_rows, NESTED)
            continue
        array = getattr(array, "storage", array)
        if pa.types.is_dictionary(array.type):
            labels = _series(array.dictionary, field)
            columns[name] = labels.gather(pl.Series(array.indices).cast(pl.Int64))
            if labels.dtype == pl.String and pa.types.is_dictionary(field.type):
                categories.add(name)
        else:
            columns[name] = _series(array, field)
    return pl.DataFrame(columns)


def _with_index_first(frame: pl.DataFrame, schema: Any, first_row: int) -> pl.DataFrame:
    """Put an index of pandas where CSV has it. It is stored last, or only as a range."""
    names = []
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"] and index["name"] not in frame.columns:
            rows = pl.int_range(first_row, first_row + frame.height, eager=True)
            frame = frame.hstack(
                [(index["start"] + index["step"] * rows).alias(str(index["name"]))]
            )
            names.append(str(index["name"]))
        elif index in frame.columns:
            names.append(index)
    return pl.DataFrame([frame[name] for name in dict.fromkeys(names + frame.columns)])


def _series(array: Any, field: Any) -> pl.Series:
    array = getattr(array, "storage", array)
    kind = array.type
    if pa.types.is_decimal(kind):
        return numbers_or_text(pl.Series(array.cast(pa.string())))
    if pa.types.is_float16(kind):
        array = array.cast(pa.float32())
    elif pa.types.is_timestamp(kind) and (kind.tz or "").startswith(("+", "-")):
        array = array.cast(pa.timestamp(kind.unit, "UTC"))  # polars has no zone such as +05:30
    return as_written(pl.Series(array), field)
