"""Long lists, shown a page at a time."""

from dataclasses import replace

from ...plots.content import Item, PaneContent

OVERVIEW = 1_000_000
"""Begins the items of a model's importances or weights. No branch or member has this number."""


def chosen_index(selected: Item, n_items: int) -> int:
    """Return the selected one of so many items, or the nearest that exists."""
    return max(0, min((*selected, 0)[0], n_items - 1))


def page_around(index: int, n_items: int, size: int) -> range:
    """Return the page that holds an item. The last one is as full as the others."""
    size = max(size, 1)
    first = max(0, min(index // size * size, n_items - size))
    return range(first, min(first + size, n_items))


def page_items(n_pages: int) -> tuple[Item, ...]:
    """Return an item for each page, or none if one page shows everything."""
    return tuple((page,) for page in range(n_pages)) if n_pages > 1 else ()


def is_overview(selected: Item) -> bool:
    return selected[:1] == (OVERVIEW,)


def as_overview(pages: PaneContent, back: Item, name: str) -> PaneContent:
    """Make pages part of another pane, to whose item `back` the last of them leads."""
    items = [(OVERVIEW, *page) for page in pages.items or [(0,)]]
    caption = " · ".join(filter(None, (pages.caption, f"↓ {name}")))
    return replace(pages, items=(*items, back), caption=caption)
