"""Adding, removing and relabelling points on the fit, and choosing a start on the surface."""

from collections.abc import Callable

from fitscope.solvers.common.errors import InputError

from ..plots.palette import Palette
from ..worker import messages
from .state.session import Session
from .widgets.plot_area import CursorAction, PlotArea
from .widgets.stroke import Cell


class PointEditor:
    """Asks the worker for the edit that an action makes. It calls `before_action` first."""

    def __init__(
        self, session: Session, plots: PlotArea, before_action: Callable[[], None]
    ) -> None:
        self._session, self._plots, self._before_action = session, plots, before_action
        self.class_index = 0

    @property
    def class_to_add(self) -> str:
        """The class of a new point, or an empty string in regression."""
        loaded = self._session.loaded
        classes = loaded.target.categories if loaded else ()
        return classes[self.class_index % len(classes)] if classes else ""

    def set_brush(self, palette: Palette) -> None:
        """Give a drag the marker of the class that it adds."""
        code = self.class_index % max(self._session.task.n_classes, 1)
        self._plots.brush = palette.marker(code), palette.colour(code)

    def act(self, action: CursorAction, cells: tuple[Cell, ...] = ()) -> None:
        """Act at some cells, or else at the cursor. If there is none yet, only place it."""
        plots = self._plots
        if plots.main_pane == "drawing" and action in ("add", "remove"):
            self._before_action()
            plots.toggle_pen(erases=action == "remove")
            return
        if plots.main_pane == "drawing" or plots.chosen_image:
            self._open_drawing(action)
            return
        if plots.main_pane != ("surface" if action == "start" else "fit"):
            raise InputError("Points are edited on the fit. Press 1 to see it.")
        if self._session.view["compare"]:
            raise InputError("Several runs are side by side. Press S for one, to edit it.")
        self._before_action()
        if cells := cells or ((plots.cursor,) if plots.cursor else ()):
            self._session.send(messages.PlotAction(action, cells, self.class_index))
            return
        plots.place_cursor()
        if plots.cursor:
            self._session.notify("Move the cursor with the arrows, then press that key again.")

    def _open_drawing(self, action: CursorAction) -> None:
        """Go from the gallery to the drawing: on the chosen image, or with `add` as it was left."""
        if action not in ("start", "add"):
            raise InputError("Images are not edited here. Press a to draw one for the model.")
        self._before_action()
        start = list(self._plots.chosen_image) if action == "start" else None
        self._session.set_view({"view.pane": "drawing", "view.zoom": None, "view.select": start})
