"""The ensembles' declarations."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..common.parameters import Parameter
from ..core.specs import ModelSpec, Spec, StepSpec, lazy
from ..trees.specs import BINS, CATEGORIES, CRITERION, MAX_DEPTH, MAX_LEAVES, MIN_LEAF

if TYPE_CHECKING:
    from ..core.settings import Settings

FROM_BASE = "base"
BASE_TREE_KEYS = (CRITERION, MAX_DEPTH, MIN_LEAF, BINS)
MAX_VOTERS = 100

_HERE = "fitscope.solvers.ensembles"
_AUTO_BINS = replace(BINS, default="auto")
_TWO_WAY = replace(CATEGORIES, default="two-way")
_SHORTCUTS = tuple(
    replace(
        key,
        default=FROM_BASE,
        help=f"{key.help} The word {FROM_BASE} keeps the base's own.",
        words=(FROM_BASE, *key.words),
        when={**key.when, "model.base.name": ("tree",)},
    )
    for key in BASE_TREE_KEYS
)


def _members(default: int, help: str) -> Parameter:
    return Parameter("members", "int", default, help, low=1, high=100_000, usual=(1, 500), log=True)


def _learning_rate(default: float) -> Parameter:
    help = "The share of each member's full say that it gets."
    return Parameter(
        "learning_rate", "float", default, help, positive=True, high=100, usual=(0.01, 1), log=True
    )


def _refuses_members(settings: "Settings") -> str | None:
    if any(member.stop["patience"] for member in settings.members):
        return "a member has no validation rows to stop early on; remove its stop.patience"
    return None


def _refuses_voters(settings: "Settings") -> str | None:
    voters, weights = len(settings.model["voters"]), settings.model["weights"]
    if not 1 <= voters <= MAX_VOTERS:
        return f"it takes 1 to {MAX_VOTERS} voters; list them in model.voters"
    if weights and len(weights) != voters:
        return f"model.weights has {len(weights)} entries for {voters} voters; give one each"
    return _refuses_members(settings)


_VOTING = ModelSpec(
    "voting",
    "Different kinds of learner vote, or are averaged.",
    parameters=(
        Parameter(
            "voters",
            "models",
            ({"name": "tree", "max_depth": 5}, {"name": "knn"}, {"name": "svm"}),
            "The learners, each trained on every row.",
        ),
        Parameter(
            "vote",
            "choice",
            "hard",
            "Count each voter's class (hard), or average their probabilities (soft).",
            words=("hard", "soft"),
            when={"task": ("classification",)},
        ),
        Parameter(
            "weights",
            "floats",
            (),
            "Each voter's say; equal if empty.",
            positive=True,
            high=1e9,
            advanced=True,
        ),
    ),
    start=lazy(f"{_HERE}.voting:VotingStepper"),
    steps=StepSpec("voter", objective="training error"),
    optimizers=("greedy", "direct"),
    refuses=_refuses_voters,
    scaled=False,
    restore=lazy(f"{_HERE}.storage:restore_panel"),
    equivalent=lazy(f"{_HERE}.equivalents:voting"),
)
_BAGGING = ModelSpec(
    "bagging",
    "Copies of one model, each trained on a bootstrap sample.",
    parameters=(
        Parameter("base", "model", {"name": "tree"}, "The model that each member is."),
        _members(50, "The number of members."),
        *_SHORTCUTS,
    ),
    start=lazy(f"{_HERE}.bagging:start_bagging"),
    steps=StepSpec("member", objective="out-of-bag error"),
    optimizers=("greedy",),
    refuses=_refuses_members,
    scaled=False,
    restore=lazy(f"{_HERE}.storage:restore_panel"),
    equivalent=lazy(f"{_HERE}.equivalents:bagging"),
)
_FOREST = ModelSpec(
    "forest",
    "Bagged trees that see a few random features at each split.",
    parameters=(
        _members(100, "The number of trees."),
        Parameter(
            "max_features",
            "int",
            "auto",
            "Features drawn for each split; auto is sqrt for classes and all for regression.",
            low=1,
            words=("auto", "sqrt", "third", "all"),
            usual=(1, 20),
        ),
        *(CRITERION, MAX_DEPTH, MIN_LEAF, replace(MAX_LEAVES, advanced=True), _TWO_WAY, _AUTO_BINS),
    ),
    start=lazy(f"{_HERE}.bagging:start_forest"),
    steps=StepSpec("tree", objective="out-of-bag error"),
    optimizers=("greedy",),
    scaled=False,
    encoding="codes",
    restore=lazy(f"{_HERE}.storage:restore_panel"),
    equivalent=lazy(f"{_HERE}.equivalents:forest"),
)
_ADABOOST = ModelSpec(
    "adaboost",
    "Weak learners in turn, each weighted toward the rows that were missed (SAMME).",
    tasks=("classification",),
    parameters=(
        Parameter("base", "model", {"name": "tree", "max_depth": 1}, "The weak learner."),
        _members(50, "The most rounds."),
        _learning_rate(1.0),
        *_SHORTCUTS,
    ),
    start=lazy(f"{_HERE}.adaboost:AdaBoostStepper"),
    steps=StepSpec("round", objective="exponential loss"),
    optimizers=("greedy",),
    refuses=_refuses_members,
    scaled=False,
    weighted=True,
    restore=lazy(f"{_HERE}.storage:restore_panel"),
    equivalent=lazy(f"{_HERE}.equivalents:adaboost"),
)
_GRADIENT_BOOSTING = ModelSpec(
    "gradient-boosting",
    "Small trees in turn, each fitted to what is still wrong.",
    parameters=(
        _members(100, "The number of rounds; over two classes, each has a tree for every class."),
        _learning_rate(0.1),
        replace(MAX_DEPTH, default=3),
        *(MIN_LEAF, replace(MAX_LEAVES, advanced=True), _TWO_WAY, _AUTO_BINS),
    ),
    start=lazy(f"{_HERE}.gradient_boosting:GradientBoostingStepper"),
    steps=StepSpec("round", objective="training loss"),
    optimizers=("greedy",),
    scaled=False,
    encoding="codes",
    weighted=True,
    loss="log loss",
    restore=lazy(f"{_HERE}.storage:restore_boosted"),
    equivalent=lazy(f"{_HERE}.equivalents:gradient_boosting"),
)

SPECS: tuple[Spec, ...] = (_VOTING, _BAGGING, _FOREST, _ADABOOST, _GRADIENT_BOOSTING)
