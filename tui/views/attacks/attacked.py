"""What the picture of one attack is drawn from."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fitscope.solvers.attacks.result import AttackResult
from fitscope.solvers.attacks.victim import Victim
from fitscope.solvers.common.data import Data
from fitscope.solvers.studies.result import Row as ResultRow
from fitscope.solvers.training.model import Model

from ...plots.text_layout import TextLayout
from ..captions import first_that_fits
from ..context import ViewContext
from .captions import figure
from .context import attack_context

Detail = TypeVar("Detail")


@dataclass(frozen=True, eq=False)
class Attacked(Generic[Detail]):
    """One model under attack, at the strength that the study shows, and the room to draw it in."""

    base: ViewContext
    """The context of the experiment's own run."""
    result: AttackResult
    victim: Victim[Any]
    detail: Detail
    row: ResultRow
    """It is empty until the attack has finished."""
    width: int
    height: int
    example: int = 0
    """Which row to show, in a picture of a single one. It counts round."""
    replayed: float = 1.0
    """The fraction of a gradient attack's steps that have been shown."""

    @property
    def layout(self) -> TextLayout:
        return self.base.text_layout(self.width)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def context(self, rows: Data, model: Model) -> ViewContext:
        return attack_context(self.base, self.victim, rows, model)

    def change(self, before: str, after: str) -> str:
        """Quote two columns of the row: "0.910 → 0.420"."""
        return f"{figure(self.row.get(before))} → {figure(self.row.get(after))}"

    def first_that_fits(self, *texts: str) -> str:
        return first_that_fits(self.base, self.width, *texts)
