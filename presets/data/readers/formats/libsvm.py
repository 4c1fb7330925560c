"""The format of libsvm and SVMlight: a label, then index:value for each feature that is not 0."""

from collections.abc import Iterator

import numpy as np

from fitscope.solvers.common.errors import InputError

from ...loaded_data import Progress
from ..limits import LIMITS, check_size
from ..polars_import import pl
from ..records import Batch, Frames, in_lists
from ..text import Text

LABEL = "label"
_BATCH_ROWS = 2000


def feature_index(name: str) -> int:
    return int(name.removeprefix("feature_"))


def libsvm_frames(text: Text, progress: Progress) -> Frames:
    """Read the features in the order of their indices, and the label last."""
    notes: list[str] = []
    return Frames("libsvm", _batches(text, notes, progress), text.fraction_read, notes=notes)


def _batches(text: Text, notes: list[str], progress: Progress) -> Iterator[Batch]:
    rows = ((n, row) for n, line in text.lines() if (row := line.partition("#")[0].strip()))
    parts, n_rows, first, last = [], 0, 1, 0
    for batch in in_lists(rows, _BATCH_ROWS):
        lines, labels, pairs, has_queries = _parse(batch)
        if has_queries and not notes:
            notes.append("The qid of each row is left out.")
        indices = pairs["index"].to_numpy()
        first, last = int(indices.min(initial=first)), int(indices.max(initial=last))
        n_rows += len(lines)
        check_size(rows=n_rows, cells=n_rows * (last - first + 2))
        parts.append((lines, labels, pairs))
        progress("Reading rows", text.fraction_read())
    names = [f"feature_{index}" for index in range(first, last + 1)]
    while parts:
        lines, labels, pairs = parts.pop(0)
        dense = np.zeros((len(names), len(lines)))
        places, indices, values = (pairs[name].to_numpy() for name in ("row", "index", "value"))
        dense[indices - first, places] = values
        yield Batch(lines, pl.DataFrame({**dict(zip(names, dense, strict=True)), LABEL: labels}))


def _parse(batch: list[tuple[int, str]]) -> tuple[list[int], pl.Series, pl.DataFrame, bool]:
    """Return the lines, the labels, each pair's row, index and value, and whether any has a qid."""
    lines = [number for number, _ in batch]
    token = pl.col("token")
    tokens = (
        pl.DataFrame({"token": [row for _, row in batch]})
        .with_columns(token.str.extract_all(r"\S+"))
        .with_row_index("row")
    )
    labels = tokens["token"].list.first()
    has_label = ~labels.str.contains(":", literal=True)
    halves = token.str.splitn(":", 2).struct
    pairs = (
        tokens.with_columns(token.list.slice(pl.lit(has_label).cast(pl.Int64)))
        .filter(token.list.len() > 0)
        .explode("token")
        .with_columns(
            index=halves[0].cast(pl.Float64, strict=False),
            value=halves[1].cast(pl.Float64, strict=False),
        )
    )
    features = pairs.filter(~token.str.starts_with("qid:"))

    def refuse(rows: pl.DataFrame, problem: str) -> None:
        if rows.height:
            raise InputError(f"Line {lines[rows['row'][0]]:,}: {rows['token'][0]!r:.40} {problem}")

    index, limit = pl.col("index"), LIMITS["columns"]
    is_valid = token.str.contains(r"^[0-9]+:") & pl.col("value").is_not_null()
    refuse(features.filter(~is_valid), "is not index:value, as libsvm has it. Fix it.")
    refuse(
        features.filter(index >= limit),
        f"is past the limit of {limit:,} columns. Keep fewer features, and number them from 1.",
    )
    is_repeated = (pl.col("row").cast(pl.Int64) * limit + index).is_duplicated()
    refuse(features.filter(is_repeated), "has an index that occurs twice on the line. Fix it.")
    numbers = labels.cast(pl.Float64, strict=False)
    refuse(
        tokens.with_columns(token=labels).filter(has_label & numbers.is_null()),
        "is not one number, as a label must be. Give each row one label.",
    )
    features = features.select("row", index.cast(pl.Int64), "value")
    return lines, numbers, features, features.height < pairs.height
