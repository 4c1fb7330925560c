"""fitscope list: the names that flags take."""

from collections.abc import Sequence

from fitscope.presets.catalogue import Entry, entries
from fitscope.presets.export.command import assignment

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
    """Print the names of each topic. One topic alone also gets its keys and defaults."""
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


def _topic(topic: str, found: list[Entry], layout: TextLayout, with_keys: bool) -> list[Row]:
    longest = max((len(entry["name"]) for entry in found), default=0)
    indent = min(longest, MAX_NAME_WIDTH, layout.width // 2) + 2
    rows = [layout.heading(topic.capitalize())]
    for entry in found:
        texts: list[Span] = [(entry["help"] or "(no title)", "")]
        if with_keys and entry.get("keys"):
            defaults = (assignment(key["name"], key["default"]) for key in entry["keys"])
            texts.append((" ".join(defaults), "dim"))
        fits = len(entry["name"]) <= indent - 2
        rows += [] if fits else layout.paragraph(entry["name"], "bold")
        rows += layout.labelled((entry["name"] * fits, "bold"), texts, indent)
    return spaced([rows, layout.paragraph(HINTS[topic], "dim")]) if with_keys else rows
