"""The data keys that choose a table's columns and split its rows."""

from fitscope.solvers.common.data import TASKS
from fitscope.solvers.common.parameters import Parameter

from .derived import DERIVE
from .images import IMAGE
from .words import TEXT, WORDS

SELECTION = (
    Parameter("target", "text", "", "The column to predict; by default the last."),
    Parameter("features", "texts", (), "The columns to learn from; by default all usable ones."),
    Parameter("exclude", "texts", (), "Columns to leave out of the features.", advanced=True),
    DERIVE,
    TEXT,
    WORDS,
    Parameter(
        "id", "texts", (), "Columns that name a row, and go with its prediction.", advanced=True
    ),
    Parameter(
        "task",
        "choice",
        "auto",
        "Predict a number or a class; auto infers it from the target.",
        words=("auto", *TASKS),
        advanced=True,
    ),
    Parameter("positive", "text", "", "One class to separate from all the rest.", advanced=True),
    Parameter(
        "target_transform",
        "choice",
        "none",
        "log fits the target's logarithm; predictions come back in its own units.",
        words=("none", "log"),
        advanced=True,
    ),
    Parameter(
        "weights",
        "text",
        "",
        "The column of sample weights. A weight of 2 counts as the row twice.",
        advanced=True,
    ),
    IMAGE,
    Parameter("test_file", "text", "", "A labelled table to score as the test set.", advanced=True),
)
SPLIT = (
    Parameter(
        "validation", "float", 0.2, "Fraction of rows held out.", low=0, high=0.95, usual=(0, 0.9)
    ),
    Parameter(
        "test",
        "float",
        0.0,
        "Fraction of rows kept for a final score.",
        low=0,
        high=0.95,
        usual=(0, 0.5),
        advanced=True,
    ),
    Parameter("shuffle", "bool", True, "False holds out the last rows instead.", advanced=True),
)
STREAM = Parameter(
    "stream",
    "bool",
    False,
    "Train in chunks, on a file too large for memory.",
    advanced=True,
)
PATH_KEYS = ("file", "test_file")
