"""Choose a study's metric, and refuse one that its target or its models cannot have."""

from collections.abc import Sequence
from contextlib import suppress

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.evaluation.metrics import CONFIDENCE_METRICS, metrics_of, score_rows
from fitscope.solvers.studies import TrialSetup, Values
from fitscope.solvers.studies.folds import subsample
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem

from .setup_factory import SetupFactory, distinct_models

PROBE_ROWS = 50
_TARGET_KEYS = ("data.target", "data.target_transform", "data.positive", "data.classes")


def choose_metric(
    name: str, factory: SetupFactory, candidates: Sequence[Values]
) -> tuple[str, list[str]]:
    """Return the metric, and a note on the models that lack it. One candidate must have it."""
    targets = _targets(factory, candidates)
    if name == "auto":  # one far prediction, once exponentiated, would decide a log target's MSE
        is_log = all(target.fit_log for target in targets)
        return "log_rmse" if is_log else metrics_of(targets[0])[0], []
    _check_target(name, targets)
    if name not in CONFIDENCE_METRICS:
        return name, []
    gives: list[tuple[str, bool]] = []
    for values in distinct_models(candidates):
        with suppress(InputError):  # the study reports a candidate that cannot be fitted
            setup = factory(values)
            gives.append((setup.settings.model_spec.name, _has_metric(setup, name)))
    if not (lacking := " or ".join(dict.fromkeys(model for model, has in gives if not has))):
        return name, []
    needed = "probabilities" if name == "log_loss" else "probabilities or scores"
    reason = f"The metric {name} needs {needed}, which this {lacking} model does not give."
    if any(has for _, has in gives):
        return name, [f"{reason} It is not ranked."]
    raise InputError(f"{reason} Choose another study.metric, such as accuracy, or another model.")


def _targets(factory: SetupFactory, candidates: Sequence[Values]) -> list[Column]:
    """List the targets of the candidates that can be loaded."""
    changes = [{k: v for k, v in values.items() if k in _TARGET_KEYS} for values in candidates]
    targets = []
    for values in {repr(values): values for values in changes}.values():
        with suppress(InputError):
            targets.append(factory(values).train.target)
    return targets or [factory.base.train.target]


def _check_target(name: str, targets: Sequence[Column]) -> None:
    if any(name in metrics_of(target) for target in targets):
        return
    n_classes, offered = len(targets[0].categories), ", ".join(metrics_of(targets[0]))
    if name == "average_precision" and n_classes:
        raise InputError(
            f"The metric {name} is for two classes, and {targets[0].name} has {n_classes:,}. "
            f"Set data.positive to one class, or choose from: {offered}."
        )
    if name == "log_rmse" and not n_classes:
        raise InputError(
            f"The metric {name} is for a target that is fitted on the log scale. "
            f"Set data.target_transform to log, or choose from: {offered}."
        )
    task = "classification" if n_classes else "regression"
    raise InputError(f"The metric {name} is not for {task}. Choose from: {offered}.")


def _has_metric(setup: TrialSetup, name: str) -> bool:
    """No model declares what it predicts, so take one step on a few rows and see."""
    rows = subsample(setup.train, max(PROBE_ROWS, 2 * setup.train.n_classes), seed=0)
    run = Run(setup.settings, make_problem(setup.settings, rows))
    run.advance(1)
    model = run.snapshot()
    run.interrupt()
    if model.status == "diverged":
        return True
    scores = score_rows(rows, model.predict_encoded(rows.X))
    return ("log_loss" if name == "log_loss" else "roc_auc") in scores
