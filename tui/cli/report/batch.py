"""The table of a batch, with one line for each preset."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fitscope.solvers.common.formatting import duration
from fitscope.solvers.evaluation.metrics import metric_name

from ...plots.content import Row, Span, TerminalStyle
from ...plots.text_layout import BLANK, TextLayout
from .parameters import format_number
from .run import STATUS_STYLES


def batch_table(
    results: Sequence[Mapping[str, Any]], total: int, terminal: TerminalStyle, width: int
) -> list[Row]:
    """Lay out the JSON results of a batch, of `total` presets in all."""
    layout = TextLayout(terminal, width)
    checked = any("expectations" in result for result in results)
    header = ["preset", "status", "score", "train", "valid", "time", *["expect"] * checked]
    names = [result["preset"] for result in results]
    if len({Path(name).stem for name in names}) == len(set(names)):
        names = [Path(name).stem for name in names]
    lines = [[(name, ""), *_line(r)][: len(header)] for name, r in zip(names, results, strict=True)]
    rows = layout.table(header, lines, left=3)
    if len(results) < total:
        rows += [BLANK, *layout.paragraph(f"Interrupted: {total - len(results)} did not start.")]
    return rows


def _line(result: Mapping[str, Any]) -> list[Span]:
    status = "error" if "error" in result else result["status"]
    cells = [(status, STATUS_STYLES.get(status, "yellow"))]
    if "metrics" not in result or status == "diverged":
        cells += [("", "")] * 4
    else:
        metric = "r2" if result["data"]["task"] == "regression" else "accuracy"
        sets = (result["metrics"][name] for name in ("train", "validation"))
        cells.append((metric_name(metric), "dim"))
        cells += [(format_number(scores[metric], 4) if scores else "", "") for scores in sets]
        cells.append((duration(result["seconds"]["fit"]), "dim"))
    if "metrics" in result and "expectations" not in result:  # beside an assignment
        return [*cells, ("", "")]
    check_results = [check["holds"] for check in result.get("expectations", [{"holds": False}])]
    return [*cells, ("pass", "green") if all(check_results) else ("FAIL", "bold red")]
