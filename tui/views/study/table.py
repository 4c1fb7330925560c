"""A study's rows as a table, with the columns that matter most if not all fit."""

import re
from typing import Any

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.attacks.result import AttackResult
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.evaluation.metrics import EVERY_METRIC, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import format_value, varying_keys
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.content import PaneContent, Span, TerminalStyle
from ...plots.palette import palette
from ...plots.text import crop
from ...plots.text_layout import GAP, TextLayout
from .axes import score_text
from .importance import importance_text
from .marks import FAILURES

MAX_ROWS = 40
MAX_RANKED_ROWS = 100
MAX_TERMS = 12
ATTACK_HEADINGS = {"auc": "AUC", "tpr_at_1pct_fpr": "TPR at 1% FPR", "privacy_epsilon": "privacy ε"}


def study_table(result: StudyResult, terminal: TerminalStyle, width: int) -> PaneContent:
    """Lay out a study's rows, or of many the most important, or an even selection with the best."""
    layout, colours = TextLayout(terminal, width), palette(terminal)
    if not result.rows:
        return PaneContent("Results", ())
    shown = set(np.linspace(0, len(result.rows) - 1, MAX_ROWS).round().astype(int).tolist())
    if result.kind == "importance":
        shown = set(range(min(len(result.rows), MAX_RANKED_ROWS)))
    indices = sorted(shown | ({result.best} if result.best is not None else set()))
    records = [result.rows[index] for index in indices]
    if result.kind == "cv":
        label, spread = "pooled" if "pooled" in result.summary else "mean", result.summary["spread"]
        records.append({**result.summary, "fold": label, "status": ""})
        if spread is not None:
            records.append({"fold": "spread", f"validation.{result.metric}": spread})

    names, needed, extra = _columns(result)
    cells = {
        key: [_cell(row, key, names, result) for row in records]
        for key in (*names, *needed, *extra)
    }
    headings = {key: key for key in names} | needed | extra
    sizes = {
        key: GAP + max(cell_len(layout.text(t)) for t in (headings[key], *texts))
        for key, texts in cells.items()
    }
    keys = [*names, *needed]
    for key in extra:
        if sum(sizes[key] for key in keys) + sizes[key] <= width:
            keys.append(key)
    keys.sort(key=lambda key: key == "status")

    def line(position: int) -> list[Span]:
        best = position < len(indices) and indices[position] == result.best
        failed = records[position].get("status") in FAILURES
        style = "bold" if best or position == len(indices) else colours.bad if failed else ""
        texts = [cells[key][position] for key in keys]
        return [(text, style) for text in ("★ " * best + "  " * (not best) + texts[0], *texts[1:])]

    header = [("  " if key == keys[0] else "") + headings[key] for key in keys]
    rows = layout.table(header, [line(position) for position in range(len(records))], len(names))
    if len(indices) < len(result.rows):
        more = f"These are {len(indices)} of {len(result.rows):,} rows; --json and --out give all."
        rows += layout.paragraph(more, colours.muted)
    focus = None if result.best is None else 1 + indices.index(result.best)
    return PaneContent("Results", tuple(crop(row, width) for row in rows), focus_row=focus)


def _columns(result: StudyResult) -> tuple[list[str], dict[str, str], dict[str, str]]:
    """Return the keys that name a row, the headings always shown, and the optional ones."""
    if result.kind == "importance":
        headings = {"importance": "importance", "spread": "± spread"}
        return ["column"], headings, {"score": f"shuffled {metric_name(result.metric)}"}
    names = {"cv": ["fold"], "compare": ["run"]}.get(result.kind) or varying_keys(result.grid)
    all_converged = all(row["status"] == "converged" for row in result.rows)
    status_column = {} if all_converged else {"status": "status"}
    if isinstance(result, AttackResult):
        return _attack_columns(result, status_column)
    if result.kind == "bias-variance":
        parts = {"bias2": "bias²", "variance": "variance", "noise": "noise", "error": "total"}
        return names, parts, status_column
    metric = result.metric
    needed = {
        f"train.{metric}": f"train {metric_name(metric)}",
        f"validation.{metric}": "validation",
    }
    extra = status_column
    if result.kind == "compare":
        extra = {"seconds": "time", "status": "status", "steps": "steps"}
    elif result.kind == "path":
        terms = [key for key in result.rows[-1] if key.startswith("coefficient.")][:MAX_TERMS]
        extra = {"nonzero": "in use"} | extra | {key: key.partition(".")[2] for key in terms}
    elif result.kind != "cv":
        needed["spread"] = "± spread"
    if result.kind != "path":
        others = (name for name in EVERY_METRIC if name != metric)
        extra = extra | {f"validation.{name}": f"val. {metric_name(name)}" for name in others}

    def present(columns: dict[str, str]) -> dict[str, str]:
        rows = [*result.rows, result.summary] if result.kind == "cv" else result.rows
        return {k: v for k, v in columns.items() if any(r.get(k) is not None for r in rows)}

    return names, present(needed), present(extra)


def _attack_columns(
    result: AttackResult, status_column: dict[str, str]
) -> tuple[list[str], dict[str, str], dict[str, str]]:
    others = [key for key in varying_keys(result.grid) if key != result.key]
    names = [*["run"] * ("run" in result.rows[0]), *others]
    if not names or len(result.grid[result.key]) > 1:  # or it would repeat one value
        names.append(result.key)
    # A training score is the first to go if the room runs out.
    keys = sorted((*result.columns, "privacy_epsilon"), key=lambda key: key.startswith("train."))
    headings = {
        key: ATTACK_HEADINGS.get(key, re.sub("[._]", " ", key).replace("validation", "val."))
        for key in keys
        if key == result.score or any(row.get(key) is not None for row in result.rows)
    }
    return names, {result.score: headings.pop(result.score)}, headings | status_column


def _cell(row: ResultRow, key: str, names: list[str], result: StudyResult) -> str:
    value: Any = row.get(key, "")
    if value is None:
        return "–"
    if key in names or isinstance(value, str):
        return format_value(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if result.kind == "importance":
        return importance_text(value, result)
    if key == "seconds":
        return f"{number(1000 * value, 3)} ms" if value < 1 else f"{number(value, 3)} s"
    if key == "steps":
        return count(value, row["step"] or "step")
    if isinstance(value, int):
        return f"{value:,}"
    return score_text(value)
