"""What the user has chosen to look at. None of it changes a result."""

from dataclasses import dataclass, field

from ..plots.content import TerminalStyle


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
    """The two entries of θ that the surface spans; empty lets the view choose."""
    selected: tuple[int, ...] = ()
    """The selected one of the model pane's `PaneContent.items`."""
