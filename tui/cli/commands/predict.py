"""fitscope predict and fitscope score: a saved model applied to a new table."""

from fitscope.presets.data.keys import STREAM
from fitscope.presets.data.readers.keys import READING
from fitscope.presets.export.command import parse_setting
from fitscope.presets.export.model_file import load_model
from fitscope.presets.export.predictions import predict_table, score_table
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section, read_section

from ..console import Console, write_utf8
from ..exit_status import OK
from ..interruption import InterruptHandler
from ..options import Flags
from ..progress import ProgressBar


def print_predictions(model_path: str, table: str, flags: Flags) -> int:
    """Print the predictions as CSV or JSON, and return the exit status."""
    console = Console(flags)
    console.report_plugins()
    name = "prediction" if flags.prediction_name is None else flags.prediction_name
    if not name.strip():
        raise InputError("--as is empty. Give the prediction column a name.")
    with InterruptHandler(), ProgressBar(console.terminal) as progress:
        progress.show("Predicting")
        model = load_model(model_path)
        found = predict_table(model, _reading(model.reading, flags), table, flags.keep)
    _warn(console, found.warnings)
    if flags.json:
        console.print_json(found.as_json())
    else:
        for text in found.csv_parts(name):
            write_utf8(text)
    return OK


def print_scores(model_path: str, table: str, flags: Flags) -> int:
    """Print the scores on a labelled table as a report or JSON, and return the exit status."""
    console = Console(flags)
    console.report_plugins()
    with InterruptHandler(), ProgressBar(console.terminal) as progress:
        progress.show("Scoring")
        model = load_model(model_path)
        found = score_table(model, _reading(model.reading, flags), table, flags.target or "")
    _warn(console, found.warnings)
    if flags.json:
        console.print_json(found.as_json())
        return OK
    from ...plots.text_layout import TextLayout
    from ..report.table_scores import table_report

    console.print(table_report(found, model, table, TextLayout(console.terminal, console.width)))
    return OK


def _warn(console: Console, warnings: list[str]) -> None:
    for warning in warnings:
        console.print_error(f"Warning: {warning}")


def _reading(saved: Section, flags: Flags) -> Section:
    """Return the keys for reading the table: those of training, overridden by --set."""
    pairs = map(parse_setting, flags.settings)
    given = {key.removeprefix("data."): value for key, value in pairs if value is not None}
    keys = (key for key in (*READING, STREAM) if key.name != "categories")
    checked = read_section("data", keys, given)
    # The training columns' own formats would take priority over the ones given here.
    forgotten: Section = {"spellings": {}} if given.keys() & {"decimal", "dates"} else {}
    return {**saved, **forgotten, **{key: checked[key] for key in given}}
