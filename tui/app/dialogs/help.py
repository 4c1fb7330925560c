"""The list of every key, and of the words that the screen uses most."""

from collections.abc import Mapping, Sequence

from textual.binding import Binding

from ...plots.content import Row
from .text import TextDialog

KEY_WIDTH = 10
INTRODUCTION = "New to this? Close this and press g. Common words are explained at the end."
WORDS = {
    "train": "The rows that the model learns from",
    "validation": "Rows that are held out, to judge it on data that it has not seen",
    "loss": "What a wrong prediction costs; training makes its mean small",
    "MSE": "The mean squared error, the usual loss for predicting a number",
    "accuracy": "The fraction of rows whose class is predicted rightly",
    "objective": "The mean loss, plus any penalty on the weights",
    "epoch": "One pass through the training rows",
}


def help_dialog(sections: Mapping[str, Sequence[Binding]]) -> TextDialog:
    """List each binding that has a tooltip, under its section's title, by the first of its keys."""
    rows: list[Row] = []
    for title, bindings in sections.items():
        rows += [(), ((title, "bold"),)]
        for binding in bindings:
            if binding.tooltip:
                key = binding.key.partition(",")[0].replace("comma", ",")
                rows.append(((f"{key:>{KEY_WIDTH}}  ", "bold $primary"), (binding.tooltip, "")))
    rows += [(), (("Words", "bold"),)]
    rows += [((f"{w:>{KEY_WIDTH}}  ", "bold $primary"), (text, "")) for w, text in WORDS.items()]
    return TextDialog("Keys", [((INTRODUCTION, ""),), *rows])
