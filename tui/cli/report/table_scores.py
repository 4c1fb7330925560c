"""The report of `fitscope score`."""

from fitscope.presets.data.readers.file_bytes import file_title
from fitscope.presets.export.predictions import TableScores
from fitscope.solvers.common.formatting import count
from fitscope.solvers.evaluation.metrics import metric_name
from fitscope.solvers.training.model import Model

from ...plots.content import Row
from ...plots.text_layout import TextLayout, spaced
from .scores import by_class, format_score


def table_report(found: TableScores, model: Model, path: str, layout: TextLayout) -> list[Row]:
    """Lay out a saved model's scores on one table, and the tables by class."""
    target, classes = found.rows.target, found.rows.target.categories
    weighted = f", weighted by {found.weights_name}" if found.weights_name else ""
    title = f"{model.settings.model_spec.name} on {file_title(path)}"
    rows = [
        [(metric_name(metric), ""), (format_score(value, bool(classes)), "bold")]
        for metric, value in found.scores.items()
        if metric != "confusion"
    ]
    table = layout.table(["", "score"], rows)
    if classes:
        positive = f"for {classes[1]}" if len(classes) == 2 else "macro averages"
        table += layout.paragraph(f"Precision, recall and F1 are {positive}.", "dim")
    heading = layout.paragraph(title, "bold")
    heading += layout.paragraph(f"{target.name} in {count(len(found.rows), 'row')}{weighted}")
    return spaced([heading, table, *by_class(found.scores, classes, "scored", layout)])
