"""fitscope list: the names that flags take."""

from collections.abc import Sequence

from fitscope.presets.catalogue import Entry, entries
from fitscope.presets.export.command import assignment

from ...plots.content import Row, Span
from ...plots.text_layout import TextLayout, spaced
from ..console import Console
from ..exit_status import OK
from ..options import Flags

LONGEST_NAME = 32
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
    """One topic alone is shown with its keys and their defaults."""
    console = Console(flags)
    console.report_plugins()
    found = {topic: entries(topic) for topic in topics}
    alone = len(topics) == 1
    if flags.json:
        console.print_json(found[topics[0]] if alone else found)
    else:
        page = TextLayout(console.terminal, console.width)
        console.print(spaced(_topic(topic, found[topic], page, alone) for topic in topics))
    return OK


def _topic(topic: str, found: list[Entry], page: TextLayout, with_keys: bool) -> list[Row]:
    longest = max((len(entry["name"]) for entry in found), default=0)
    indent = min(longest, LONGEST_NAME, page.width // 2) + 2
    rows = [page.heading(topic.capitalize())]
    for entry in found:
        texts: list[Span] = [(entry["help"] or "(no title)", "")]
        if with_keys and entry.get("keys"):
            defaults = (assignment(key["name"], key["default"]) for key in entry["keys"])
            texts.append((" ".join(defaults), "dim"))
        fits = len(entry["name"]) <= indent - 2
        rows += [] if fits else page.paragraph(entry["name"], "bold")
        rows += page.labelled((entry["name"] * fits, "bold"), texts, indent)
    return spaced([rows, page.paragraph(HINTS[topic], "dim")]) if with_keys else rows
