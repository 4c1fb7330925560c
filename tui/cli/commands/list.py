"""fitscope list: the names that flags take."""

from collections.abc import Sequence
from itertools import groupby

from fitscope.presets.catalogue import Entry, entries
from fitscope.presets.export.command import format_setting
from fitscope.presets.lessons.finished import next_lesson

from ...plots.content import Row, Span
from ...plots.text_layout import TextLayout, spaced
from ..console import Console
from ..exit_status import OK
from ..options import Flags

MAX_NAME_WIDTH = 32
HINTS = {
    "presets": "fitscope --preset NAME prints a report; add --tui to watch it train.",
    "datasets": "fitscope --data NAME --set data.KEY=VALUE",
    "models": "fitscope --model NAME --set model.KEY=VALUE",
    "regularizers": "fitscope --regularizer NAME --set regularizer.KEY=VALUE",
    "optimizers": "fitscope --optimizer NAME --set optimizer.KEY=VALUE",
    "studies": "fitscope study NAME",
    "lessons": "fitscope lesson NAME",
}


def show_list(topics: Sequence[str], flags: Flags) -> int:
    """Print the names of each topic. One topic alone also gets their sentences or keys."""
    console = Console(flags)
    console.report_plugins()
    found = {topic: entries(topic) for topic in topics}
    alone = len(topics) == 1
    if flags.json:
        console.print_json(found[topics[0]] if alone else found)
    else:
        layout = TextLayout(console.terminal, console.width)
        console.print(spaced(_topic(topic, found[topic], layout, alone) for topic in topics))
    return OK


def _topic(topic: str, found: list[Entry], layout: TextLayout, in_full: bool) -> list[Row]:
    longest = max((len(entry["name"]) for entry in found), default=0)
    indent = min(longest, MAX_NAME_WIDTH, layout.width // 2) + 2
    groups = []
    for group, members in groupby(found, lambda entry: entry.get("topic")):
        title = ": ".join(filter(None, (topic.capitalize(), group)))
        rows = (row for entry in members for row in _entry(entry, layout, indent, in_full))
        groups.append([layout.heading(title), *rows])
    return spaced([*groups, layout.paragraph(_hint(topic), "dim") if in_full else []])


def _entry(entry: Entry, layout: TextLayout, indent: int, in_full: bool) -> list[Row]:
    mark = " (finished)" if entry.get("finished") else ""
    texts: list[Span] = [((entry["help"] or "(no title)") + mark, "")]
    if in_full and entry.get("about"):
        texts.append((entry["about"], "dim"))
    if in_full and entry.get("keys"):
        defaults = (format_setting(key["name"], key["default"]) for key in entry["keys"])
        texts.append((" ".join(defaults), "dim"))
    fits = len(entry["name"]) <= indent - 2
    name_rows = [] if fits else layout.paragraph(entry["name"], "bold")
    return name_rows + layout.labelled((entry["name"] * fits, "bold"), texts, indent)


def _hint(topic: str) -> str:
    if topic == "lessons" and (name := next_lesson()):
        return f"{HINTS[topic]} opens one. Next for you: fitscope lesson {name}"
    return HINTS[topic]
