"""The result of an attack study: its rows, and what the pictures of the attack need."""

from dataclasses import dataclass
from typing import Any

from ..studies.result import Row, StudyResult


@dataclass(frozen=True, eq=False)
class AttackCurve:
    """The attack on one model: one run, at one point of the grid's other keys."""

    label: str
    """Empty if it is the only one."""
    rows: list[Row]
    """One for each value of the result's `key` that has finished."""
    detail: Any = None
    """The attack's own record, such as an `EvasionDetail`, once there is something to draw."""


@dataclass(frozen=True, eq=False)
class AttackResult(StudyResult):
    """A study of an attack.

    Attributes:
        key: The key that each curve varies, such as "attack.epsilon".
        score: The column that each curve plots.
        columns: The columns that say most, for a table.
        shown: The value of `key` that the conclusion quotes, and that most pictures show. It is
            None until the study has chosen its values.
    """

    key: str = ""
    score: str = ""
    columns: tuple[str, ...] = ()
    shown: Any = None
    curves: tuple[AttackCurve, ...] = ()
