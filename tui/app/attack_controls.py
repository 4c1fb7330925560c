"""The keys of the attack on the fit: choosing its point, nudging ε and changing the norm."""

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.norms import NORM, norm_name

from ..views.options import NOTHING_TO_FLIP
from ..views.round_numbers import next_round
from ..worker import messages
from .state.attack_keys import attack_config
from .state.session import Session
from .widgets.plot_area import PlotArea

FIRST_EPSILON = 0.1  # where a nudge starts from, if no picture says what auto means
NORM_MEANINGS = {
    "1": "the sizes of the changes add up to at most ε",
    "2": "the change is at most ε long",
    "inf": "each feature may change by up to ε",
}


def attack(session: Session, plots: PlotArea) -> None:
    """Attack the point under the cursor or the chosen image, or else let the pane choose."""
    if not session.task.n_classes:
        raise InputError(NOTHING_TO_FLIP)
    if plots.cursor and plots.main_pane in ("fit", "attack"):
        session.send(messages.PlotAction("attack", (plots.cursor,)))
    elif plots.main_pane != "attack":
        row = list(plots.selected) if plots.chosen_image else None
        view = {"tab": None, "pane": "attack", "zoom": None, "select": row or None, "query": None}
        session.change({f"view.{key}": value for key, value in view.items()})


def leave_attack(session: Session) -> None:
    """Go back to the fit. The gallery keeps the attacked image."""
    has_images = session.loaded is not None and session.loaded.has_images
    keys = ["view.pane", "view.query", *["view.select"] * (not has_images)]
    session.set_view(dict.fromkeys(keys))


def nudge_epsilon(session: Session, direction: int) -> None:
    """Move ε to the next round number. From auto it starts at the value that is shown."""
    given = vars(attack_config(session.experiment))["epsilon"]
    if given == 0 and direction < 0:
        return
    shown = session.shown_value("attack.epsilon") or FIRST_EPSILON
    start = shown if given in ("auto", 0) else given
    session.change({"attack.epsilon": next_round(start, direction)})


def next_norm(session: Session) -> None:
    norm = NORM.words[NORM.words.index(vars(attack_config(session.experiment))["norm"]) - 1]
    session.change({"attack.norm": norm})
    session.notify(f"{norm_name(float(norm))}: {NORM_MEANINGS[norm]}.")
