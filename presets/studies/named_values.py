"""The numbers in a study's JSON that a check can name, after `study.`."""

import re
from collections.abc import Mapping
from typing import Any

from fitscope.solvers.evaluation.metrics import EVERY_METRIC
from fitscope.solvers.studies.scores import best_row

_SCORES = tuple(f"{rows}.{name}" for rows in ("validation", "train") for name in EVERY_METRIC)
_FOLDED = (*_SCORES, "spread")
_COLUMNS: Mapping[str, tuple[str, ...]] = {
    "cv": _FOLDED,
    "search": (*_FOLDED, *(f"test.{name}" for name in EVERY_METRIC)),
    "learning-curve": _FOLDED,
    "validation-curve": _FOLDED,
    "bias-variance": ("bias2", "variance", "noise", "error"),
    "path": (*_SCORES, "nonzero"),
    "compare": (*_SCORES, "steps", "seconds"),
    "importance": ("importance", "spread", "score"),
    "evasion": ("accuracy", "clean_accuracy"),
    "poisoning": (*_SCORES, *(f"clean.{name}" for name in EVERY_METRIC)),
    "backdoor": ("success", "accuracy", "clean_success", "clean_accuracy"),
    "membership": ("auc", "tpr_at_1pct_fpr", "privacy_epsilon", *_SCORES),
    "extraction": ("agreement",),
}
_RANKED = ("search", "validation-curve", "path", "compare")
_ROW = re.compile(r"rows\.([0-9]{1,6})\.")


def value_names(kind: str | None = None) -> list[str]:
    """List the names for this kind of study, or for any. Each may also follow `rows.N.`."""
    kinds = list(_COLUMNS) if kind is None else [kind]
    own = [name for each in kinds for name in _COLUMNS[each]]
    best = [f"best.{name}" for each in kinds if each in _RANKED for name in _COLUMNS[each]]
    return list(dict.fromkeys(own + best))


def without_row(name: str) -> str:
    return name[match.end() :] if (match := _ROW.match(name)) else name


def study_values(study: Mapping[str, Any], name: str) -> list[Any]:
    """Return the named row's value, or else the summary's, or else that of every row."""
    rows = study["rows"]
    if study["status"] != "complete":
        return [None]
    if match := _ROW.match(name):
        index, name = int(match[1]), without_row(name)
    elif name.startswith("best."):
        found, name = best_row(rows, study["metric"]), name.removeprefix("best.")
        index = len(rows) if found is None else found
    elif name in study["summary"]:
        return [study["summary"][name]]
    else:
        return [row.get(name) for row in rows] or [None]
    return [rows[index].get(name) if index < len(rows) else None]
