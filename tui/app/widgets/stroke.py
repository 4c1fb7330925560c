"""The cells that the mouse passes through while a button is held."""

from dataclasses import dataclass, field

Cell = tuple[int, int]


@dataclass
class Stroke:
    last: Cell
    erases: bool
    adds_on_click: bool
    """Whether it adds a point even if the mouse does not move."""
    cells: dict[Cell, None] = field(default_factory=dict)
    """Each cell once, in order."""

    def __post_init__(self) -> None:
        self.cells[self.last] = None

    def extend(self, to: Cell) -> None:
        """Add the cells on the way too, since a terminal reports few of them in a quick drag."""
        (x, y), dx, dy = self.last, to[0] - self.last[0], to[1] - self.last[1]
        length = max(abs(dx), abs(dy))
        for step in range(1, length + 1):
            self.cells[x + round(dx * step / length), y + round(dy * step / length)] = None
        self.last = to
