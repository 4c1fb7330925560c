"""Captions and titles that adapt to a pane's width."""

from collections.abc import Sequence

from .context import ViewContext

BORDER_PADDING = 2


def first_that_fits(context: ViewContext, width: int, *texts: str) -> str:
    """Choose among texts for a pane's border, given from the longest. The last is the fallback."""
    layout, room = context.text_layout(width), width - BORDER_PADDING
    return next((t for t in texts if layout.truncate(t, room) == layout.text(t)), texts[-1])


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_notes(
    context: ViewContext, width: int, subjects: Sequence[str], notes: Sequence[str]
) -> str:
    """Make a title. Its subject shortens before a note is dropped, from the last."""
    titles = [
        ": ".join(filter(None, (subject, "; ".join(notes[:count]))))
        for count in range(len(notes), -1, -1)
        for subject in subjects
    ]
    return first_that_fits(context, width, *titles)
