"""The frames of a blank data set, until enough is painted on it for a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fitscope.presets.data.loaded_data import LoadedData
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from ..plots.content import PaneContent
from ..plots.text_layout import TextLayout
from ..views.blank import blank_pane
from ..views.editing import edits_on_blank, with_edits
from ..views.tiling import Box
from .messages import FrameReady, PlotAction, RunStatus, View


@dataclass(frozen=True)
class BlankRenderer:
    source: LoadedData
    edits: Sequence[Section]
    error: str
    """Why there is no run yet."""

    def render_frame(self, run_id: int, view: View) -> FrameReady:
        panes = ((_whole_area(view), self._draw(view)),)
        status = RunStatus("no model yet", 0, 0, None, "step", 0.0, warnings=(self._advice(),))
        return FrameReady(run_id, view, panes, status, pane_names=("fit",), is_canvas=True)

    def change_at(self, request: PlotAction, view: View) -> dict[str, Any]:
        """Return the preset keys that an action on the canvas sets."""
        if request.action == "attack":
            raise InputError(f"There is no model to attack yet. {self._advice()}")
        if (region := self._draw(view).region) is None:
            return {}
        edits = edits_on_blank(
            request.action, self.source.data, region, request.cells, request.class_index
        )
        return with_edits(self.source, self.edits, edits)

    def _draw(self, view: View) -> PaneContent:
        size = _whole_area(view).inner_size
        content = blank_pane(self.source, view.options.terminal, *size)
        # The cursor's values take the place of the message, just when one would wait for a model.
        advice = self._advice() if view.cursor else ""
        caption = TextLayout(view.options.terminal, size[0]).text(advice)
        return replace(content, caption=caption, charts=())

    def _advice(self) -> str:
        data = self.source.data
        if data.n_classes and len(set(data.y)) < 2:
            return "Paint one class, then press b and paint another. A model fits them at once."
        return self.error if len(data) > 1 else "Paint two points or more, and a model fits them."


def _whole_area(view: View) -> Box:
    return Box("fit", 0, 0, view.width, view.height)
