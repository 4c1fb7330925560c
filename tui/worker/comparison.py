"""Earlier runs that stay on the plots, each named by the settings in which it differs."""

from dataclasses import dataclass
from typing import Any

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.training.history import History
from fitscope.solvers.training.model import Model

from ..views.context import Trace
from .playback import Playback

MOST_PINS = 5
_UNSEEN = ("title", "about", "view.", "study.")
_OF_THE_TABLE = ("data.name", "data.file", "data.target", "data.task")
_OF_THE_PATH = ("optimizer.", "stop.", "model.threshold")

Keys = dict[str, Any]


@dataclass(frozen=True, eq=False)
class _Kept:
    keys: Keys
    history: History
    model: Model


class Comparison:
    def __init__(self) -> None:
        self.pins: list[_Kept] = []
        self._previous: _Kept | None = None

    def remember(self, prepared: PreparedExperiment, playback: Playback) -> None:
        self._previous = _Kept(_keys(prepared), playback.history, playback.furthest_model())

    def pin(self, prepared: PreparedExperiment, playback: Playback) -> None:
        keys = _keys(prepared)
        others = [pin for pin in self.pins if pin.keys != keys]
        self.pins = [*others, _Kept(keys, playback.history, playback.furthest_model())][-MOST_PINS:]

    def forget_previous(self) -> None:
        self._previous = None

    def clear(self) -> None:
        self.pins, self._previous = [], None

    def traces(self, prepared: PreparedExperiment) -> tuple[Trace, ...]:
        """Those of the same table. Another's losses would be in other units."""
        now, kept = _keys(prepared), list(self.pins)
        if self._previous and all(self._previous.keys != pin.keys for pin in self.pins):
            kept.append(self._previous)
        traces = []
        for run in kept:
            differing = [k for k in run.keys | now if run.keys.get(k) != now.get(k)]
            if differing and not set(differing) & set(_OF_THE_TABLE):
                label = _label(run.keys, now, differing)
                traces.append(
                    Trace(label, run.history, run in self.pins, only_the_path(differing), run.model)
                )
        return tuple(traces)


def only_the_path(keys: list[str]) -> bool:
    """These settings leave the objective as it is."""
    return all(key.startswith(_OF_THE_PATH) for key in keys)


def _keys(prepared: PreparedExperiment) -> Keys:
    return {k: v for k, v in prepared.resolved().flat().items() if not k.startswith(_UNSEEN)}


def _label(then: Keys, now: Keys, differing: list[str]) -> str:
    # Another model or optimizer brings other keys and limits, and its name says enough.
    if names := [str(then[key]) for key in differing if key.endswith(".name") and key in then]:
        return ", ".join(names).replace("none", "no penalty")
    if "data.edits" in differing:
        return count(len(then.get("data.edits", ())), "edit")
    told = [key for key in differing if key in then and key in now]
    return ", ".join(f"{key.rpartition('.')[2]} {_brief(then[key])}" for key in told) or "before"


def _brief(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(_brief(item) for item in value[:3])
    return number(value, 3) if isinstance(value, float) else str(value)
