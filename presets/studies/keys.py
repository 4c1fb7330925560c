"""The kinds of study, and the keys of the [study] section."""

from dataclasses import replace

from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.evaluation.metrics import EVERY_METRIC

KINDS = {
    "cv": "Score the model on each fold of the rows, trained on the others.",
    "search": "Cross-validate a grid of settings, and test the best on unseen rows.",
    "learning-curve": "Training and validation scores as the rows grow.",
    "validation-curve": "Training and validation scores as one setting changes.",
    "bias-variance": "Split the error of many fits into bias², variance and noise.",
    "path": "Follow the coefficients as the penalty grows.",
    "compare": "Compare several optimizers or models on the same split.",
}
"""The kinds that fit any model many times."""
EVERY_KIND = KINDS | {
    "importance": "How much worse the score is with each column shuffled.",
    "evasion": "Attack: accuracy when each input may be moved by up to ε.",
    "poisoning": "Attack: the score when a fraction of the training rows are changed.",
    "backdoor": "Attack: teach the model to obey a trigger, and measure its success.",
    "membership": "Attack: tell the training rows from others by the model's answers.",
    "extraction": "Attack: copy the model from its answers to queries.",
}
SHUFFLES = 5


def _only_for(*kinds: str) -> dict[str, tuple[str, ...]]:
    return {"study.kind": kinds}


STUDY = (
    Parameter("kind", "choice", "cv", "Which study to run.", words=tuple(EVERY_KIND)),
    Parameter(
        "grid",
        "table",
        {},
        'Preset keys, each with a list or "log:LOW:HIGH:N", as in {model.C = [1, 10]}. '
        "Empty chooses for you.",
        when=_only_for("search", "validation-curve", "bias-variance", "path", "compare", *ATTACKS),
    ),
    Parameter(
        "folds",
        "int",
        5,
        "The folds of cross-validation; all is leave-one-out.",
        low=2,
        words=("all",),
        usual=(2, 20),
        when=_only_for("cv", "search", "learning-curve", "validation-curve"),
    ),
    Parameter(
        "metric",
        "choice",
        "auto",
        "The score to plot and to rank by. auto is mse, accuracy, or log_rmse for a log target.",
        words=("auto", *EVERY_METRIC),
        when=_only_for(
            *(kind for kind in KINDS if kind != "bias-variance"),
            *("importance", "poisoning", "membership"),
        ),
    ),
    Parameter(
        "sizes",
        "int",
        12,
        "How many sizes of training set to try.",
        low=2,
        high=1000,
        usual=(4, 40),
        when=_only_for("learning-curve"),
    ),
    Parameter(
        "repeats",
        "int",
        100,
        f"How many samples to fit at each value. For importance, how many shuffles: {SHUFFLES}.",
        low=2,
        usual=(10, 1000),
        log=True,
        when=_only_for("bias-variance", "importance"),
    ),
    Parameter(
        "rows",
        "int",
        "auto",
        "The most held-out rows to shuffle. auto takes a sample of a large table.",
        low=2,
        words=("auto", "all"),
        usual=(100, 100_000),
        log=True,
        when=_only_for("importance"),
    ),
    Parameter(
        "runs",
        "tables",
        (),
        "The runs to compare: each a label, and the preset keys that it changes.",
        when=_only_for("compare", *ATTACKS),
    ),
    Parameter(
        "by",
        "choice",
        "auto",
        "Plot the loss by steps or by solver seconds, or each run's final score.",
        words=("auto", "steps", "seconds", "score"),
        when=_only_for("compare"),
    ),
)


def study_parameters(kind: str) -> tuple[Parameter, ...]:
    """Return `STUDY` with the defaults of this kind of study."""
    if kind != "importance":
        return STUDY
    text = "How many times to shuffle each column."
    return tuple(
        replace(p, default=SHUFFLES, help=text, usual=(2, 50)) if p.name == "repeats" else p
        for p in STUDY
    )
