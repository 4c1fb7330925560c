"""Which keys the footer shows. It has room for about six of sixty, so they are ranked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rich.cells import cell_len
from textual.binding import ActiveBinding

from .widgets.text import text_layout
from .workspace import Workspace

ALWAYS_SHOWN = ("help", "quit")
_BY_TAB = {"study": ("studies",), "surface": ("pin", "axes"), "data": ("open a table",)}


def footer_labels(workspace: Workspace) -> dict[str, str]:
    """Map the descriptions of the bindings that are useful now to their labels, best first."""
    labels = {description: description for description in _ranked(workspace)}
    if "add" in labels and workspace.editor.class_to_add:
        labels["add"] = f"add {text_layout(workspace).truncate(workspace.editor.class_to_add, 12)}"
    if (frame := workspace.session.frame) and len(frame.pane_names) > 1:
        labels["zoom"] = _zoom_label(workspace, frame.pane_names)
    if workspace.session.view["compare"]:
        labels = {"side by side": "one run", **labels}
    if workspace.plots.main_pane == "drawing":
        labels |= {"add": "pen down/up", "remove": "eraser"}
    return labels


def _zoom_label(workspace: Workspace, pane_names: Sequence[str]) -> str:
    """Name the picture that z leads to, since it is the way to those that do not fit."""
    index = workspace.next_zoom
    return "zoom" if index == 0 else pane_names[index or 0].removeprefix("study-").replace("-", " ")


def _ranked(workspace: Workspace) -> Iterator[str]:
    session, plots = workspace.session, workspace.plots
    attack = ["attack"] * bool(session.task.n_classes and plots.main_pane == "fit")
    if workspace.form.has_focus_within:
        yield from ("nudge", "edit", "plots", "play/pause")
        yield from ("units", "layers", "inputs") * workspace.shows_diagram
    elif session.frame and session.frame.is_canvas and plots.main_pane == "fit":
        yield from (
            ("add", "class", "undo", "settings")
            if workspace.editor.class_to_add
            else ("add", "undo", "settings")
        )
    elif workspace.shows_attack:
        yield from ("epsilon", "norm", "attack", "done", "settings")
    elif plots.main_pane == "drawing":
        yield from ("add", "remove", "done", "settings")
    elif workspace.shows_diagram:
        yield from ("settings", "units", "layers", "inputs")
        yield from (*["done"] * bool(plots.selected), "zoom", "play/pause")
    elif plots.cursor and plots.main_pane == "fit":
        yield from ("add", "remove", "relabel", *attack)
        yield from ("class", "undo", "done") if workspace.editor.class_to_add else ("undo", "done")
    elif plots.cursor:
        yield from ("start here", "done")
    else:
        yield from ("settings", "zoom", "play/pause")
    if session.failure:
        yield "undo"
    if workspace.tab == "metrics" and session.task.n_classes == 2:
        yield "threshold"
    yield from attack * bool(plots.chosen_image)
    if not (session.kiosk and workspace.tab == "data"):
        yield from _BY_TAB.get(workspace.tab, ())
    yield from (
        "presets",
        "lessons",
        *attack,
        "pictures",
        "step",
        "zoom",
        "restart",
        "copy",
        "save",
        "commands",
    )


def fit_to_footer(
    bindings: Mapping[str, ActiveBinding], labels: Mapping[str, str], width: int
) -> dict[str, ActiveBinding]:
    """Return all the bindings, with `show` set on as many of the labelled ones as fit, in order."""
    always = {
        description: _labelled(bindings, description, description) for description in ALWAYS_SHOWN
    }
    width -= sum(map(_width, always.values()))
    shown: list[ActiveBinding] = []
    for description, label in labels.items():
        entry = _labelled(bindings, description, label)
        if _width(entry) <= width:
            shown += entry
            width -= _width(entry)
    shown += [active for entry in always.values() for active in entry]
    fitted = {active.binding.key: active for active in shown}
    for key, active in bindings.items():
        fitted.setdefault(key, active._replace(binding=replace(active.binding, show=False)))
    return fitted


def _labelled(
    bindings: Mapping[str, ActiveBinding], description: str, label: str
) -> list[ActiveBinding]:
    """Return the first key of each action that has this description, under its label."""
    by_action: dict[str, ActiveBinding] = {}
    for active in bindings.values():
        if active.binding.description == description:
            binding = replace(active.binding, description=label)
            by_action.setdefault(binding.action, active._replace(binding=binding))
    return list(by_action.values())


def _width(entry: Sequence[ActiveBinding]) -> int:
    if not entry:
        return 0
    keys = " ".join(active.node.app.get_key_display(active.binding) for active in entry)
    return cell_len(f" {keys} {entry[0].binding.description} ")
