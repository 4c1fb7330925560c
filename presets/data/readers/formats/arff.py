"""Weka's ARFF: declarations of the attributes, and then dense or sparse rows.

SciPy's reader takes neither sparse rows nor strings, and its errors name no line.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count

from ..grid import distinct_names
from ..limits import check_size
from ..polars_import import pl
from ..records import Batch, Frames, in_lists
from ..text import Text
from .frames import numbers_or_text

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.I)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s'\"}}])%)*+")
_CELL = re.compile(rf"(?:\s*(?:\d+\s+)?(?:{_QUOTED}))?[^,]*+,")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}
_JAVA_DATE |= {"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M"}
_JAVA_DATE |= {"ss": "%S", "SSS": "%f", "a": "%p", "Z": "%z", "XXX": "%z", "EEE": "%a", "'": ""}
_BATCH_CELLS = 200_000


class _Attribute(NamedTuple):
    name: str
    kind: str
    default: str | None
    """Its value in a sparse row that leaves it out."""
    date_format: str = ""


def arff_frames(text: Text) -> Frames:
    lines = ((n, _uncommented(line)) for n, line in text.lines() if not line.startswith("%"))
    attributes = []
    for number, line in lines:
        if line.lower() == "@data":
            break
        if line.lower().startswith("@attribute"):
            attributes.append(_attribute(number, line))
            check_size(columns=len(attributes))
    else:
        raise InputError("The ARFF file has no @data line. Add it above the rows.")
    names = distinct_names([attribute.name for attribute in attributes])[0]

    def batches() -> Iterator[Batch]:
        for batch in in_lists(lines, max(_BATCH_CELLS // len(names), 100)):
            rows = [_row(number, line, attributes) for number, line in batch]
            columns = map(_column, attributes, zip(*rows, strict=True))
            frame = pl.DataFrame(dict(zip(names, columns, strict=True)))
            yield Batch([number for number, _ in batch], frame)

    nominal = {name for name, a in zip(names, attributes, strict=True) if a.kind == "nominal"}
    return Frames("ARFF", batches(), text.fraction_read, categories=nominal)


def _uncommented(line: str) -> str:
    found = "%" in line and _BEFORE_COMMENT.match(line)
    return found[0].rstrip() if found else line


def _attribute(number: int, line: str) -> _Attribute:
    found = _ATTRIBUTE.fullmatch(line)
    name, declared = (_unquoted(found[1]), found[2]) if found else ("", "?")
    kind, *rest = declared.split(None, 1)
    kind = kind.lower().partition("[")[0]  # a range may follow
    if declared.startswith("{"):
        return _Attribute(name, "nominal", _unquoted(_cells(declared[1:].removesuffix("}"))[0]))
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric", "0")
    if kind in ("string", "date"):
        java = _unquoted(rest[0]) if rest else ""
        parts = re.finditer(r"'[^']*'|([a-zA-Z])\1*|.", java)
        form = "".join(_JAVA_DATE.get(part[0], part[0].strip("'")) for part in parts)
        return _Attribute(name, kind, None, form)
    raise InputError(
        f"Line {number:,} declares an attribute that is not numeric, nominal, a string or a date: "
        f"{line!r:.60}. Fix it, or save the table as CSV."
    )


def _cells(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return [cell[:-1] for cell in _CELL.findall(line + ",")]
    return line.split(",")


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])


def _row(number: int, line: str, attributes: list[_Attribute]) -> list[str | None]:
    width = len(attributes)
    if line.endswith("}") and re.search(r",\s*\{[\d.]+\}$", line):
        raise InputError(
            f"Line {number:,} ends in an instance weight. Make the weights an attribute, and name "
            "it in data.weights."
        )
    if line.startswith("{") and line.endswith("}"):
        row = [attribute.default for attribute in attributes]
        for cell in filter(str.strip, _cells(line[1:-1])):
            index, *value = cell.split(None, 1)
            if not (value and index.isdecimal() and len(index) < 9 and int(index) < width):
                raise InputError(
                    f"Line {number:,}: {cell.strip()!r:.40} is not an index below {width:,} and a "
                    "value. Fix it."
                )
            row[int(index)] = value[0]
        return row
    cells = _cells(line)
    if len(cells) == 1 < width:  # Weka takes tabs and spaces too
        cells = re.findall(rf"{_QUOTED}|\S+", line)
    if len(cells) != width and (len(cells) < width or any(map(str.strip, cells[width:]))):
        raise InputError(
            f"Line {number:,} has {count(len(cells), 'cell')}, and the file declares "
            f"{count(width, 'attribute')}. Give each a value, or ? if it is missing."
        )
    return [*cells[:width]]


def _column(attribute: _Attribute, cells: tuple[str | None, ...]) -> pl.Series:
    def value(cell: str | None) -> str | None:
        if cell is None or cell.strip() in ("?", ""):
            return None
        if attribute.date_format:
            with suppress(ValueError, re.error):  # then the usual rules for dates apply
                return datetime.strptime(_unquoted(cell), attribute.date_format).isoformat(" ")
        return _unquoted(cell)

    if attribute.kind == "numeric":
        text = pl.Series(cells, dtype=pl.String).str.strip_chars(" \t'\"")
        return numbers_or_text(text.set(text.is_in(["?", ""]), None))
    by_cell = {cell: value(cell) for cell in set(cells)}
    return pl.Series(list(map(by_cell.__getitem__, cells)), dtype=pl.String)
