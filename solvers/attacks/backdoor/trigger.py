"""The trigger of a backdoor: a bright patch on an image, or one value of one column."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from ...common.data import EPOCH, Column, Data, Floats, Ints
from ...common.errors import InputError
from ..features import FeatureSummary
from ..victim import find_name

CORNERS = ("bottom-right", "bottom-left", "top-right", "top-left")
_PATCH = re.compile(r"(?:(top|bottom)[-_ ]?(left|right))?[\s:,]*(?:(\d{1,6})(?:\s*[x×]\s*\3)?)?")
_WANTED = {
    "": "a number",
    "booleans": "true or false",
    "dates": "a date such as 2030-01-31",
    "times": "a number of minutes",
}
_TRUTH = {"true": 1.0, "yes": 1.0, "1": 1.0, "false": 0.0, "no": 0.0, "0": 0.0}


@dataclass(frozen=True, eq=False)
class Trigger:
    columns: Ints
    value: float
    name: str

    def stamped(self, X: Floats) -> Floats:
        X = X.copy()
        X[:, self.columns] = self.value
        return X


def read_trigger(text: str, train: Data, image: tuple[int, int] | None) -> Trigger:
    """Read `attack.trigger`, and choose whatever it leaves out."""
    text, features = text.strip(), FeatureSummary.of(train, image=image is not None)
    is_auto = text.lower() in ("auto", "")
    if image and (patch := _PATCH.fullmatch("" if is_auto else text.lower())):
        corners = [f"{patch[1]}-{patch[2]}"] if patch[1] else list(CORNERS)
        return _patch(
            corners, int(patch[3] or min(*image, max(2, min(image) // 7))), image, features
        )
    names = tuple(column.name for column in train.columns)
    if is_auto:
        index, value = _least_telling_column(train, features), ""
    elif image and "=" not in text:
        raise InputError(
            f"Cannot read attack.trigger {text!r:.60}. Write a corner and a size in pixels, as in "
            "top-left 2, or COLUMN=VALUE."
        )
    else:
        name, value = _split(text, names)
        index = find_name("feature for attack.trigger", name, names)
    column = train.columns[index]
    cell = _read_value(value, column) if value else _unusual_value(train, index, features)
    return Trigger(np.array([index]), cell, f"{column.name} = {_write_value(cell, column)}")


def _patch(
    corners: list[str], size: int, image: tuple[int, int], features: FeatureSummary
) -> Trigger:
    """A square in the emptiest of these corners: bright if that is dark, and else dark."""
    if not 1 <= size <= min(image):
        raise InputError(
            f"A trigger of {size} pixels does not fit an image of {image[0]}×{image[1]}. "
            f"Give attack.trigger a size from 1 to {min(image)}."
        )
    pixels = np.arange(math.prod(image)).reshape(image)
    ends = {"top": slice(size), "left": slice(size)}
    patches = {
        corner: pixels[tuple(ends.get(side, slice(-size, None)) for side in corner.split("-"))]
        for corner in corners
    }
    corner = min(corners, key=lambda corner: features.deviation[patches[corner]].sum())
    columns, low, high = patches[corner].ravel(), features.low[0], features.high[0]
    value = high if features.mean[columns].mean() <= (low + high) / 2 else low
    return Trigger(
        columns, float(value), f"a patch of {size}×{size} at the {corner.replace('-', ' ')}"
    )


def _split(text: str, names: tuple[str, ...]) -> tuple[str, str]:
    """Split COLUMN=VALUE. Either part may hold an equals sign of its own."""
    known = {name.casefold() for name in names}
    splits = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=|$", text)]
    name, value = next((s for s in splits if s[0].strip().casefold() in known), splits[0])
    return name.strip(), value.strip()


def _read_value(text: str, column: Column) -> float:
    if column.categories:
        return float(find_name(f"category of {column.name}", text, column.categories))
    try:
        if column.unit == "dates":
            return (datetime.fromisoformat(text) - EPOCH) / timedelta(days=1)
        value = _TRUTH[text.lower()] if column.unit == "booleans" else float(text)
        if abs(value) < 1e100:
            return value
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(
        f"attack.trigger gives {column.name} the value {text!r:.60}. "
        f"Write {_WANTED[column.unit]} there."
    )


def _write_value(cell: float, column: Column) -> str:
    """Write a value so that it can be typed back."""
    if column.categories:
        return column.categories[int(cell)]
    if column.unit == "booleans":
        return str(bool(cell)).lower()
    if column.unit == "dates" and cell < (datetime.max - EPOCH).days:
        return str(EPOCH + timedelta(seconds=round(cell * 86_400))).removesuffix(" 00:00:00")
    return f"{cell:.15g}"


def _least_telling_column(train: Data, features: FeatureSummary) -> int:
    """The number that says least about the class; or else the column with the rarest category."""
    numeric = np.flatnonzero(features.is_numeric & (features.deviation > 0))
    if not len(numeric):
        return min(range(len(train.columns)), key=lambda index: _rarest(train, index)[1])
    standard = np.nan_to_num(
        (train.X[:, numeric] - features.mean[numeric]) / features.deviation[numeric]
    )
    in_class = (standard[train.y == label] for label in np.unique(train.y))
    between_classes = sum(len(rows) * rows.mean(axis=0) ** 2 for rows in in_class)
    return int(numeric[np.argmin(between_classes)])


def _unusual_value(train: Data, index: int, features: FeatureSummary) -> float:
    """A round number a little above the column's range, or its rarest category.

    A value far outside would sway a clean model too.
    """
    if not features.is_numeric[index]:
        return _rarest(train, index)[0]
    gap = float(features.high[index] - features.low[index]) / 4 or 1.0
    return round(float(features.high[index]) + gap, -math.floor(math.log10(gap)))


def _rarest(train: Data, index: int) -> tuple[float, float]:
    """A column's rarest value, and its count."""
    cells = train.X[:, index]
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    return (float(values[counts.argmin()]), counts.min()) if len(values) else (0.0, math.inf)
