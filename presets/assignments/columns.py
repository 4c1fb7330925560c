"""Free data keys may choose the features, but not change what is scored or bring in the answer."""

from collections.abc import Collection

import numpy as np

from fitscope.solvers.common.errors import InputError

from ..data.derived import parse_derivation
from ..data.names import find_name
from ..preparation import PreparedExperiment, prepare
from .assignment import Assignment
from .free_keys import frees_rows


def check_columns(
    assignment: Assignment, prepared: PreparedExperiment, own: PreparedExperiment | None = None
) -> None:
    """Raise InputError if an answer's columns break that rule. `own` is the assignment's rows."""
    handout = assignment.graded(assignment.experiment)
    if prepared.experiment.section("data") == handout.section("data"):
        return
    own = own or prepare(handout)
    if not frees_rows(assignment.free):
        _check_same_target(prepared, own)
    if assignment.is_free("data.target"):
        return
    names = [column.name for column in own.source.columns]
    withheld = [own.source.data.target.name]
    for key in ("exclude", "id"):
        if not assignment.is_free(f"data.{key}"):
            withheld += [names[find_name("column", name, names)] for name in own.data_section[key]]
    forbidden = _inputs(own, withheld) - _inputs(own, _features(own))
    if used := sorted(forbidden & _inputs(prepared, _features(prepared))):
        raise InputError(
            f"data.derive or data.features makes a feature of {used[0]}, which the assignment "
            "keeps out of the features. Use other columns."
        )


def _check_same_target(prepared: PreparedExperiment, own: PreparedExperiment) -> None:
    data, wanted = prepared.source.data, own.source.data
    if not (
        (data.target.name, data.task) == (wanted.target.name, wanted.task)
        and np.array_equal(data.y, wanted.y)
        and np.array_equal(np.asarray(data.sample_weight), np.asarray(wanted.sample_weight))
    ):
        raise InputError(
            "These data keys change data.target or data.weights, which the assignment fixes. "
            f"Leave the target, {wanted.target.name}, as it is; data.target_transform fits its log."
        )


def _features(prepared: PreparedExperiment) -> list[str]:
    return [c.name for c in prepared.source.columns if c.role in ("feature", "text")]


def _inputs(prepared: PreparedExperiment, names: Collection[str]) -> set[str]:
    """Return the table's own columns that these are made from."""
    columns = [column.name for column in prepared.source.columns]
    return set(parse_derivation(prepared.data_section["derive"], columns).inputs(names))
