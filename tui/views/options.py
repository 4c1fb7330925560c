"""What the user has chosen to look at. None of it changes a result."""

from dataclasses import dataclass, field

from fitscope.solvers.common.parameters import Section

from ..plots.content import TerminalStyle

NOTHING_TO_FLIP = (
    "An evasion attack changes the class that a model predicts, and this is regression. "
    "Choose data with classes, such as moons or digits."
)


@dataclass(frozen=True)
class PenStroke:
    points: tuple[tuple[float, float], ...]
    """Across and down, as fractions of the image."""
    erases: bool = False


@dataclass(frozen=True)
class Drawing:
    """An image that the user draws. It is only predicted, and never joins the data."""

    start: int | None = None
    """The row whose image lies under the strokes."""
    strokes: tuple[PenStroke, ...] = ()


@dataclass(frozen=True)
class ViewOptions:
    """The choices that the panes are drawn with."""

    terminal: TerminalStyle = field(default_factory=TerminalStyle)
    axes: tuple[str, ...] = ()
    """The columns that the fit is drawn over; empty lets the view choose."""
    log_loss: bool = False
    show_objective: bool = False
    """Draw the solver's objective in place of the training and validation loss."""
    surface_axes: tuple[str, ...] = ()
    """The entries of θ that the surface or the profile spans; empty lets the view choose."""
    selected: tuple[int, ...] = ()
    """The selected one of the main pane's `PaneContent.items`."""
    show_selection: bool = False
    """Mark the selected node, member or support vector on the fit."""
    selects_image: bool = False
    """On image data, `selected` is a row of the table, and not a part of the model."""
    drawing: Drawing | None = None
    """None until the user draws or clears."""
    query: tuple[float, ...] = ()
    """A point on the fit's axes, whose nearest neighbours are shown."""
    points: str = "auto"
    """How the fit draws the rows: as "markers", as "dots", "hidden", or by the room, "auto"."""
    overlays: tuple[str, ...] = ()
    """The names of further things to draw on the fit."""
    concealed: bool = False
    """A question about this run is open, so nothing may show how it will go."""
    is_panel: bool = False
    """The pane is one of several runs side by side, so it is narrow and shares a legend."""
    attack: Section | None = None
    """The [attack] section, which changes without a new run. None stands for the run's own."""
    is_attacking: bool = False
    """Every drawn row is attacked, so the fit draws the same sample of them at any size."""
    n_replays: int = 0
    """How often the user has asked to see the attack's path unfold again."""

    @property
    def selected_image(self) -> int | None:
        """The row of the table whose image is selected."""
        return self.selected[0] if self.selected and self.selects_image else None


def options_of(view: Section, terminal: TerminalStyle) -> ViewOptions:
    """Return the options that a checked [view] section asks for."""
    is_attacking = view["pane"] == "attack"
    return ViewOptions(
        terminal,
        axes=view["axes"],
        log_loss=view["log_loss"],
        surface_axes=view["weights"],
        selected=view["select"],
        show_selection=(view["tab"] == "model" or bool(view["select"])) and not is_attacking,
        selects_image=view["tab"] == "fit" or view["pane"] in ("fit", "attack", "drawing"),
        query=view["query"],
        points=view["points"],
        overlays=view["overlays"],
        is_attacking=is_attacking,
    )
