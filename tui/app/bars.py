"""The one-line parts of the screen, as rows."""

import math
from collections.abc import Sequence

from rich.cells import cell_len

from fitscope.presets.sections import TABS
from fitscope.solvers.phrases import duration
from fitscope.solvers.settings import Settings

from ..plots.page import Page
from ..plots.palette import palette
from ..plots.picture import Row, Span
from ..plots.text import spread, width_of
from ..worker.messages import Standing, Working

SIGNS = {"running": "▶", "paused": "‖", "converged": "✓", "early-stopped": "✓", "diverged": "✗"}
SPINNER = "|/-\\"


def title_bar(page: Page, data: str, settings: Settings | None, state: Span) -> Row:
    colours, names = palette(page.look), [data]
    if settings:
        names += [settings.model["name"], settings.regularizer["name"], settings.optimizer["name"]]
    chosen = " · ".join(name for name in names if name not in ("none", "direct"))
    right = ((page.text(f" {state[0]} "), state[1]),)
    room = page.width - 11 - width_of(right)
    return spread(
        ((" fitscope  ", f"bold {colours.accent}"), (page.cut(chosen, room), "")), right, page.width
    )


def state_of(page: Page, standing: Standing, speed: float) -> Span:
    colours, status = palette(page.look), standing.status
    inks = {"running": colours.accent, "paused": "", "diverged": colours.bad}
    ink = inks.get(status, colours.good if status in SIGNS else colours.warning)
    pace = "" if speed == 1 else " at full speed" if speed == math.inf else f" ×{speed:g}"
    pace = f" ×1/{1 / speed:g}" if speed < 1 else pace
    return f"{SIGNS.get(status, '■')} {status.replace('-', ' ')}{pace}", f"bold {ink}"


def busy(page: Page, working: Working, seconds: float) -> Span:
    share = f"{seconds:.0f} s" if working.share is None else f"{working.share:.0%}"
    spinner = SPINNER[int(seconds * 5) % len(SPINNER)]
    return f"{spinner} {page.cut(working.doing, 28)} {share}", palette(page.look).warning


def tab_bar(page: Page, current: str) -> Row:
    colours, gap = palette(page.look), " " * (page.width >= 72)
    spans: list[Span] = []
    for key, tab in enumerate(TABS, 1):
        name = f" {tab.title()}" if page.width >= 66 or tab == current else ""
        style = f"bold reverse {colours.accent}" if tab == current else colours.muted
        spans += [(f" {key}{name} ", style), (gap, "")]
    return tuple(spans)


def tab_at(bar: Row, column: int) -> str | None:
    ends = (width_of(bar[: 2 * place + 1]) for place in range(len(TABS)))
    return next((tab for tab, end in zip(TABS, ends, strict=True) if column < end), None)


def track_width(width: int) -> int:
    return max(width // 4, 2)


def timeline(page: Page, standing: Standing) -> Row:
    colours, length = palette(page.look), track_width(page.width)
    if standing.study:
        done, total = standing.study
        text, rest = f"study {done:,} of {total:,}", "escape cancels"
    else:
        done, total = standing.step, standing.reach
        text = f"{standing.noun} {done:,}" + f" of {total:,}" * (total == standing.length != done)
        pins = f"{standing.pins} pinned" * (standing.pins > 0)
        rest = " · ".join(filter(None, (duration(standing.seconds), pins, standing.summary)))
    at = round((length - 1) * done / max(total, 1))
    past, knob, future = "=o-" if page.look.ascii else "━●─"
    track = (f" {past * at}{knob}", colours.accent), (future * (length - 1 - at), colours.faint)
    room = page.width - length - len(text) - 4
    return (*track, (f" {text}", ""), (f"  {page.cut(rest, room)}", colours.muted))


def key_bar(page: Page, keys: Sequence[tuple[str, str]], always: Sequence[tuple[str, str]]) -> Row:
    """As many as fit, and then those that are always shown."""
    colours = palette(page.look)

    def entry(key: str, label: str) -> Row:
        return (f" {page.text(key)}", f"bold {colours.accent}"), (
            f" {page.text(label)} ",
            colours.muted,
        )

    last = tuple(span for pair in always for span in entry(*pair))
    row: Row = ()
    for pair in keys:
        if width_of(row + entry(*pair) + last) <= page.width:
            row += entry(*pair)
    return spread(row, last, page.width)


def message_rows(
    page: Page, lines: Sequence[Span], height: int, ending: Span = ("", "")
) -> list[Row]:
    """The text is cut short, if need be, so that the ending always shows."""
    wrapped = [
        (part, style) for text, style in lines for part in page.wrapped(text, page.width - 2)
    ]
    tail = f" {ending[0]}" if ending[0] else ""
    shown = wrapped[:height]
    if tail and len(shown) < height and (not shown or len(shown[-1][0] + tail) > page.width - 2):
        shown.append(("", ""))
        tail = tail.lstrip()
    if not shown:
        return []
    text, style = shown[-1]
    tail = page.cut(tail, max(page.width // 2, page.width - 2 - cell_len(text)))
    last = page.cut(text + " …" * (len(wrapped) > height), page.width - 2 - len(tail))
    rows: list[Row] = [((f" {text}", style),) for text, style in shown[:-1]]
    return [*rows, ((f" {last}", style), (tail, ending[1]))]
