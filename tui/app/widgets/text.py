"""Text for widgets. Textual reads a bare string as markup, so all text goes through `literal`."""

from textual.content import Content
from textual.dom import DOMNode

from ...plots.content import Span, TerminalStyle
from ...plots.text_layout import TextLayout

ASCII_CLASS = "-ascii"
"""The app has this class on a terminal that shows only ASCII."""


def text_layout(node: DOMNode, width: int = 0) -> TextLayout:
    """Return a layout that wraps and truncates text as this node's terminal will show it."""
    return TextLayout(TerminalStyle(ascii=node.app.has_class(ASCII_CLASS)), width)


def literal(node: DOMNode, *parts: str | Span) -> Content:
    """Join texts, each with an optional style, none of which is read as markup or escape codes."""
    layout = text_layout(node)
    spans = ((part, "") if isinstance(part, str) else part for part in parts)
    return Content.assemble(*((layout.text(text), style) for text, style in spans))
