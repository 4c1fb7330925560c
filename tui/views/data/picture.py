"""What the pictures of the selected column share."""

from collections.abc import Callable
from dataclasses import replace

from fitscope.solvers.common.formatting import number

from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout, notice
from ..context import ViewContext
from .values import ColumnData, column_items, selected_index, table_columns, target_column

Picture = Callable[[ColumnData, ColumnData, TextLayout, int], PaneContent]
"""Draws a column that has values, given the target, in a layout's width and a height."""


def column_picture(
    picture: Picture, hint: str, context: ViewContext, width: int, height: int
) -> PaneContent:
    """Draw the selected column, or say why it has no picture."""
    index, layout = selected_index(context), context.text_layout(width)

    def draw() -> PaneContent:
        column = table_columns(context)[index]
        if column.is_left_out:
            message = f"This column is left out, as it is {column.reason}."
            detail = f" It holds {column.report.detail}." * bool(column.report.detail)
            remedy = " To use it, name it in data.features."
            return notice(column.name, message + detail + remedy, layout, height)
        if not len(column.known):
            return notice(column.name, "Every value is missing.", layout, height)
        return picture(column, target_column(context), layout, height)

    drawn = context.cached(picture, (index, layout, height), draw)
    # The arrows choose a column here, so there is no region for a cursor.
    return replace(drawn, region=None, hint=hint, items=column_items(context))


def percent(fraction: float) -> str:
    """Format a fraction so that only none is 0% and only all is 100%."""
    if 0 < fraction < 0.01:
        return f"{number(100 * fraction, 1)}%"
    return ">99%" if 0.995 <= fraction < 1 else f"{fraction:.0%}"
