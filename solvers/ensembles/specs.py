"""The ensembles' declarations."""

from ..core.settings import Settings
from ..core.specs import ModelSpec, Spec, StepSpec, lazy
from . import invariances
from .config import (
    AdaBoostConfig,
    BaggingConfig,
    ForestConfig,
    GradientBoostingConfig,
    VotingConfig,
)

MAX_VOTERS = 100


def _refuses_members(settings: Settings) -> str | None:
    if any(member.stopping.patience for member in settings.members):
        return "a member has no validation rows to stop early on; remove its stop.patience"
    return None


def _refuses_voters(settings: Settings) -> str | None:
    config = VotingConfig.read(settings.model)
    n_voters, n_weights = len(config.voters), len(config.weights)
    if not 1 <= n_voters <= MAX_VOTERS:
        return f"it takes 1 to {MAX_VOTERS} voters; list them in model.voters"
    if n_weights and n_weights != n_voters:
        return f"model.weights has {n_weights} entries for {n_voters} voters; give one each"
    return _refuses_members(settings)


_VOTING = ModelSpec(
    "voting",
    "Different kinds of learner vote, or are averaged.",
    parameters=VotingConfig.parameters(),
    start=lazy(f"{__package__}.voting:VotingStepper"),
    steps=StepSpec("voter", objective="training error"),
    optimizers=("greedy", "direct"),
    refuses=_refuses_voters,
    scaled=False,
    weighted=True,
    invariances=invariances.voting,
    restore=lazy(f"{__package__}.storage:restore_voting"),
    equivalent=lazy(f"{__package__}.to_sklearn:voting"),
)
_BAGGING = ModelSpec(
    "bagging",
    "Copies of one model, each trained on a bootstrap sample.",
    parameters=BaggingConfig.parameters(),
    start=lazy(f"{__package__}.forest:start_bagging"),
    steps=StepSpec("member", objective="out-of-bag error"),
    optimizers=("greedy",),
    refuses=_refuses_members,
    scaled=False,
    weighted=True,
    invariances=invariances.bagging,
    restore=lazy(f"{__package__}.storage:restore_bagging"),
    equivalent=lazy(f"{__package__}.to_sklearn:bagging"),
)
_FOREST = ModelSpec(
    "forest",
    "Bagged trees that see a few random features at each split.",
    parameters=ForestConfig.parameters(),
    start=lazy(f"{__package__}.forest:start_forest"),
    steps=StepSpec("tree", objective="out-of-bag error"),
    optimizers=("greedy",),
    scaled=False,
    encoding="codes",
    weighted=True,
    invariances=invariances.forest,
    restore=lazy(f"{__package__}.storage:restore_forest"),
    equivalent=lazy(f"{__package__}.to_sklearn:forest"),
)
_ADABOOST = ModelSpec(
    "adaboost",
    "Weak learners in turn, each weighted toward the misclassified rows (SAMME).",
    tasks=("classification",),
    parameters=AdaBoostConfig.parameters(),
    start=lazy(f"{__package__}.adaboost:AdaBoostStepper"),
    steps=StepSpec("round", objective="exponential loss"),
    optimizers=("greedy",),
    refuses=_refuses_members,
    scaled=False,
    weighted=True,
    invariances=invariances.adaboost,
    restore=lazy(f"{__package__}.storage:restore_adaboost"),
    equivalent=lazy(f"{__package__}.to_sklearn:adaboost"),
)
_GRADIENT_BOOSTING = ModelSpec(
    "gradient-boosting",
    "Small trees in turn, each fitted to the residuals of those before.",
    parameters=GradientBoostingConfig.parameters(),
    start=lazy(f"{__package__}.gradient_boosting:GradientBoostingStepper"),
    steps=StepSpec("round", objective="training loss"),
    optimizers=("greedy",),
    scaled=False,
    encoding="codes",
    weighted=True,
    loss="log loss",
    invariances=invariances.gradient_boosting,
    restore=lazy(f"{__package__}.storage:restore_gradient_boosting"),
    equivalent=lazy(f"{__package__}.to_sklearn:gradient_boosting"),
)

SPECS: tuple[Spec, ...] = (_VOTING, _BAGGING, _FOREST, _ADABOOST, _GRADIENT_BOOSTING)
