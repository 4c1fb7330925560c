"""The table of an SVM's support vectors."""

import numpy as np

from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import Support

from ...plots.content import Row
from ...plots.text_layout import BLANK, TextLayout
from ..context import ViewContext
from ..formatting import cell_text

MAX_VECTORS = 200


def support_vector_rows(context: ViewContext, layout: TextLayout, support: Support) -> list[Row]:
    """Lay out the support vectors with the largest multipliers."""
    train, palette = context.prepared.train, context.palette
    bounded = int(np.count_nonzero(support.multipliers >= support.box))
    note = (
        f"{len(support.rows):,} of {count(len(train), 'row')} are support vectors, and {bounded:,} "
        f"have their multiplier α at the bound C = {number(support.box)}."
    )
    columns = train.columns[: max(0, (layout.width - 36) // 11)]
    order = np.argsort(-support.multipliers, kind="stable")[:MAX_VECTORS]
    lines = [
        [
            (
                cell_text(train.y[row], train.target),
                palette.colour(int(train.y[row]) * bool(train.n_classes)),
            ),
            (str(context.prepared.rows["train"][row]), palette.muted),
            *(
                (layout.truncate(cell_text(x, c), 9), "")
                for x, c in zip(train.X[row], columns, strict=False)
            ),
            (number(alpha), "bold"),
            (layout.bar(alpha / support.multipliers.max(), 8).ljust(8), palette.accent),
        ]
        for row, alpha in zip(support.rows[order], support.multipliers[order], strict=True)
    ]
    header = [
        train.target.name,
        "row",
        *(layout.truncate(column.name, 9) for column in columns),
        "α",
        "",
    ]
    return [*layout.paragraph(note), BLANK, *layout.table(header, lines)]
