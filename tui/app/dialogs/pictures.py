"""The dialogs that choose a picture, and what is drawn over the fit."""

from collections.abc import Callable

from fitscope.presets.view_section import OVERLAYS, PANES
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS

from ..state.session import Session
from .dialog import Dialog
from .select import Choice, SelectDialog

_FOR_CLASSES = ("attack", "roc", "precision-recall", "probabilities")
_FOR_NUMBERS = ("residuals", "truth")
_FOR_IMAGES = ("weight-images", "drawing", "mean-images")


def pane_dialog(session: Session, current: str, show: Callable[[str], None]) -> Dialog:
    """List every picture that this experiment has."""
    kind = session.experiment.get("study.kind")
    absent = {"study-fits": kind != "bias-variance", "study-table": not kind}
    absent["study-attack"] = kind not in ATTACKS
    choices = [
        Choice(name, text, error=_wrong_task(name, session))
        for name, text in PANES.items()
        if not absent.get(name)
    ]
    return SelectDialog("Pictures", choices, show, current)


def overlay_dialog(session: Session) -> Dialog:
    """Choosing an overlay switches it on or off."""
    shown = session.view["overlays"]

    def toggle(name: str) -> None:
        names = [each for each in OVERLAYS if (each in shown) != (each == name)]
        session.set_view({"view.overlays": names or None})

    choices = [
        Choice(name, f"[x] {text}")
        if name in shown
        else Choice(name, f"[ ] {text}", error=_wrong_task(name, session))
        for name, text in OVERLAYS.items()
    ]
    return SelectDialog("Draw on the fit", choices, toggle)


def _wrong_task(name: str, session: Session) -> str:
    if name in _FOR_IMAGES and session.loaded and not session.loaded.has_images:
        return "This is for images, such as the data set digits."
    if session.task.n_classes:
        return "This is for regression." * (name in _FOR_NUMBERS)
    return "This is for classification." * (name in _FOR_CLASSES)
