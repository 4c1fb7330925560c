"""What the person has chosen to look at. None of it changes a result."""

from dataclasses import dataclass, field

from ..plots.picture import Look


@dataclass(frozen=True)
class Options:
    look: Look = field(default_factory=Look)
    axes: tuple[str, ...] = ()
    """The columns that the fit is drawn over; empty lets the view choose."""
    against_actual: bool = False
    """For regression, draw predicted against actual in place of a slice."""
    log_loss: bool = False
    show_objective: bool = False
    """Draw the solver's objective in place of the training and validation loss."""
    weights: tuple[int, int] | None = None
    """The two entries of θ that the surface spans."""
    selected: int = 0
    """The chosen one of the model pane's `Picture.items`."""
