"""The one-line parts of the screen, as rows."""

import math
from collections.abc import Sequence

from rich.cells import cell_len

from fitscope.presets.view_section import TABS
from fitscope.solvers.common.formatting import duration
from fitscope.solvers.core.settings import Settings

from ..plots.content import Row, Span
from ..plots.palette import palette
from ..plots.text import justify, width_of
from ..plots.text_layout import TextLayout
from ..worker.messages import Progress, RunStatus

SIGNS = {"running": "▶", "paused": "‖", "converged": "✓", "early-stopped": "✓", "diverged": "✗"}
SPINNER = "|/-\\"


def title_bar(page: TextLayout, data: str, settings: Settings | None, state: Span) -> Row:
    colours, names = palette(page.terminal), [data]
    if settings:
        names += [settings.model["name"], settings.regularizer["name"], settings.optimizer["name"]]
    chosen = " · ".join(name for name in names if name not in ("none", "direct"))
    right = ((page.text(f" {state[0]} "), state[1]),)
    room = page.width - 11 - width_of(right)
    return justify(
        ((" fitscope  ", f"bold {colours.accent}"), (page.truncate(chosen, room), "")),
        right,
        page.width,
    )


def state_of(page: TextLayout, run_status: RunStatus, speed: float) -> Span:
    colours, status = palette(page.terminal), run_status.status
    inks = {"running": colours.accent, "paused": "", "diverged": colours.bad}
    ink = inks.get(status, colours.good if status in SIGNS else colours.warning)
    pace = "" if speed == 1 else " at full speed" if speed == math.inf else f" ×{speed:g}"
    pace = f" ×1/{1 / speed:g}" if speed < 1 else pace
    return f"{SIGNS.get(status, '■')} {status.replace('-', ' ')}{pace}", f"bold {ink}"


def busy(page: TextLayout, working: Progress, seconds: float) -> Span:
    share = f"{seconds:.0f} s" if working.fraction is None else f"{working.fraction:.0%}"
    spinner = SPINNER[int(seconds * 5) % len(SPINNER)]
    return f"{spinner} {page.truncate(working.label, 28)} {share}", palette(page.terminal).warning


def tab_bar(page: TextLayout, current: str) -> Row:
    colours, gap = palette(page.terminal), " " * (page.width >= 72)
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


def timeline(page: TextLayout, run_status: RunStatus) -> Row:
    colours, length = palette(page.terminal), track_width(page.width)
    if run_status.study_progress:
        done, total = run_status.study_progress
        text, rest = f"study {done:,} of {total:,}", "escape cancels"
    else:
        done, total = run_status.step, run_status.furthest_step
        text = f"{run_status.noun} {done:,}" + f" of {total:,}" * (
            total == run_status.final_step != done
        )
        pins = f"{run_status.n_pinned} pinned" * (run_status.n_pinned > 0)
        rest = " · ".join(filter(None, (duration(run_status.seconds), pins, run_status.summary)))
    at = round((length - 1) * done / max(total, 1))
    past, knob, future = "=o-" if page.terminal.ascii else "━●─"
    track = (f" {past * at}{knob}", colours.accent), (future * (length - 1 - at), colours.faint)
    room = page.width - length - len(text) - 4
    return (*track, (f" {text}", ""), (f"  {page.truncate(rest, room)}", colours.muted))


def key_bar(
    page: TextLayout, keys: Sequence[tuple[str, str]], always: Sequence[tuple[str, str]]
) -> Row:
    """As many as fit, and then those that are always shown."""
    colours = palette(page.terminal)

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
    return justify(row, last, page.width)


def message_rows(
    page: TextLayout, lines: Sequence[Span], height: int, ending: Span = ("", "")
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
    tail = page.truncate(tail, max(page.width // 2, page.width - 2 - cell_len(text)))
    last = page.truncate(text + " …" * (len(wrapped) > height), page.width - 2 - len(tail))
    rows: list[Row] = [((f" {text}", style),) for text, style in shown[:-1]]
    return [*rows, ((f" {last}", style), (tail, ending[1]))]
