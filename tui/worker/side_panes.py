"""While a run plays and frames are slow, the side panes take turns and the main one keeps up."""

from collections.abc import Callable, Sequence
from time import perf_counter

from ..plots.content import PaneContent
from ..views.tiling import Box

FRAME_BUDGET = 0.022  # seconds of drawing that leave time for 20 frames a second


class SidePaneTurns:
    def __init__(self) -> None:
        self._key: object = None
        self._contents: dict[int, PaneContent] = {}
        self._seconds: dict[int, float] = {}
        self._turn = 0

    def draw(
        self, boxes: Sequence[Box], key: object, draw: Callable[[Box], PaneContent]
    ) -> tuple[tuple[Box, PaneContent], ...]:
        """Draw the boxes. A pane may keep its picture while `key` stays the same, unless None."""
        key = None if key is None else (key, tuple(boxes))
        due: Sequence[int] = range(len(boxes))
        if key is None or key != self._key:
            self._contents, self._seconds = {}, {}
        elif len(boxes) > 2 and sum(self._seconds.values()) > FRAME_BUDGET:
            self._turn = self._turn % (len(boxes) - 1) + 1
            due = (0, self._turn)
        self._key = None  # in case the frame is dropped halfway
        for index in due:
            began = perf_counter()
            self._contents[index] = draw(boxes[index])
            self._seconds[index] = perf_counter() - began
        self._key = key
        return tuple((box, self._contents[index]) for index, box in enumerate(boxes))
