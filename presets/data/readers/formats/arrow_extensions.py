"""Arrow's extension types, whose stored numbers and bytes are not their values, as in CSV."""

import json
import re
from datetime import date
from typing import Any
from uuid import UUID

import numpy as np

from ..polars_import import pl
from ..series import as_strings

_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")


def extension(field: Any) -> tuple[str, bytes]:
    """Return the name and parameters of a column's extension type, or empty ones.

    pyarrow knows pandas' types only once pandas has registered them. Until then they are metadata.
    """
    kind = getattr(field.type, "value_type", field.type)
    if hasattr(kind, "extension_name"):
        return kind.extension_name, getattr(kind, "__arrow_ext_serialize__", bytes)()
    metadata = field.metadata or {}
    name = metadata.get(b"ARROW:extension:name", b"").decode()
    return name, metadata.get(b"ARROW:extension:metadata", b"")


def as_written(stored: pl.Series, field: Any) -> pl.Series:
    """Turn periods, intervals and UUIDs into text. Other cells stay as they are."""
    name, parameters = extension(field)
    if name == "pandas.period":
        return _periods(stored, json.loads(parameters)["freq"])
    if name == "pandas.interval":
        return _intervals(stored, json.loads(parameters)["closed"])
    if name == "arrow.uuid":
        return pl.Series([cell and str(UUID(bytes=cell)) for cell in stored], dtype=pl.String)
    return stored


def _periods(ordinals: pl.Series, frequency: str) -> pl.Series:
    """A period is stored as the count of its units since 1970. A frequency is such as W-SUN."""
    unit, _, end = re.sub(r"^\d+", "", frequency).partition("-")
    counts = ordinals.fill_null(0).to_numpy()

    def since_1970(counts: Any, unit: str) -> pl.Series:
        return pl.Series(np.datetime_as_string(counts.astype(f"M8[{unit}]")))

    if unit == "Q":
        text = since_1970(counts // 4, "Y") + "Q" + pl.Series(counts % 4 + 1).cast(pl.String)
    elif unit == "W":
        last_days = 7 * counts + _WEEKDAYS.index(end) - 4
        text = since_1970(last_days - 6, "D") + "/" + since_1970(last_days, "D")
    elif unit == "B":
        text = since_1970(np.busday_offset(date(1970, 1, 1), counts.tolist()), "D")
    elif unit in ("Y", "A", "M", "D"):
        text = since_1970(counts, unit.replace("A", "Y"))
    else:  # the capital letters are those of pandas before 2.2
        unit = {"min": "m", "T": "m", "L": "ms", "U": "us", "N": "ns"}.get(unit, unit.lower())
        text = as_strings(pl.Series(counts.astype(f"M8[{unit}]").astype("M8[us]")))
    return text.set(ordinals.is_null(), None)


def _intervals(bounds: pl.Series, closed: str) -> pl.Series:
    left, right = (
        side.cast(pl.String) if side.dtype.is_numeric() else as_strings(side)
        for side in bounds.struct.unnest()
    )
    opening = "[" if closed in ("left", "both") else "("
    closing = "]" if closed in ("right", "both") else ")"
    return opening + left + ", " + right + closing
