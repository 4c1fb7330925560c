"""One line on what is wrong with a run, computed from the run, with the settings that mend it."""

import math

import numpy as np

from ..common.data import Data, Floats
from ..common.formatting import number
from ..core.capabilities import HasDiagnosis
from ..core.contract import Diagnosis
from ..evaluation.metrics import loss
from .history import History
from .loop import Run
from .model import Model
from .remedies import change_flexibility

SAMPLE_ROWS = 600
NEIGHBOURS = 5
FEWEST_HELD_OUT = 8
AMPLE_ROWS_A_WEIGHT = 10


def diagnose(run: Run, model: Model, sets: dict[str, Data]) -> Diagnosis | None:
    """The most pressing finding, or None for a healthy run. `sets` holds "train" and the rest."""
    if isinstance(run.stepper, HasDiagnosis) and (finding := run.stepper.diagnose()):
        return finding
    if run.status == "diverged":
        return Diagnosis(model.message)
    judged = _may_overfit(model, sets)
    if finding := _unscaled(run) or (_rising_validation(run, sets) if judged else None):
        return finding
    if run.status in ("running", "interrupted"):
        return None
    return (_overfit(model, sets) if judged else None) or _underfit(run, model)


def _may_overfit(model: Model, sets: dict[str, Data]) -> bool:
    """Otherwise a poor validation score is the luck of the split, which no setting mends."""
    if len(sets.get("validation", ())) < FEWEST_HELD_OUT:
        return False
    weights = model.coefficients if model.settings.features["degree"] == 1 else None
    return weights is None or len(sets["train"]) < AMPLE_ROWS_A_WEIGHT * weights.size


def _unscaled(run: Run) -> Diagnosis | None:
    """For models that measure distances. An optimizer judges its own conditioning."""
    settings, problem = run.settings, run.problem
    if settings.features["scale"] != "none" or not settings.scaled or settings.model_spec.objective:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        spreads = problem.design[_sample(len(problem.y))].std(axis=0)
    varying = np.flatnonzero(spreads > 0)
    if len(varying) < 2:
        return None
    widest, narrowest = varying[spreads[varying].argmax()], varying[spreads[varying].argmin()]
    ratio = spreads[widest] / spreads[narrowest]
    if not ratio > 30:
        return None
    return Diagnosis(
        f"The features need scaling: {problem.terms[widest].name} varies {number(ratio, 2)} times "
        f"as much as {problem.terms[narrowest].name}.",
        {"features.scale": "standard"},
    )


def _rising_validation(run: Run, sets: dict[str, Data]) -> Diagnosis | None:
    history = run.history
    if len(history.validation) < 10 or run.settings.stop["patience"]:
        return None
    if not run.settings.steps.iterative or not np.isfinite(history.validation).all():
        return None
    best = int(np.argmin(history.validation))
    recent = min(history.validation[-5:])
    still_learning = history.train[-1] < history.train[best]
    if best == 0 or not still_learning or recent < 1.25 * history.validation[best]:
        return None
    if recent - history.validation[best] < _chance_rise(history, len(sets["validation"])):
        return None
    step = history.steps[best]
    return Diagnosis(
        f"Validation loss has risen since {run.settings.steps.noun} {step:,}, from "
        f"{number(history.validation[best], 3)} to {number(history.validation[-1], 3)}.",
        {"stop.patience": max(10, min(step // 2, (run.steps - step) // 2))},
    )


def _chance_rise(history: History, rows: int) -> float:
    """A rise that a few unlucky rows, or a nearly perfect fit, could explain."""
    if history.loss_name == "MSE":
        return 0.02 * history.validation[0]
    floor = max(4 / rows, 0.05)
    if history.loss_name == "error rate":  # two standard errors of a difference between two rates
        rate = history.validation[-1]
        return max(floor, 2 * math.sqrt(2 * rate * (1 - rate) / rows))
    return floor


def _overfit(model: Model, sets: dict[str, Data]) -> Diagnosis | None:
    train, held_out = (
        sets[name].take(_sample(len(sets[name]))) for name in ("train", "validation")
    )
    name = "error rate" if train.n_classes else "MSE"
    seen, unseen = (loss(name, rows.y, model.on_rows(rows.X)) for rows in (train, held_out))
    if train.n_classes:
        clear = unseen - seen > max(0.15, 4 / len(held_out))
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            clear = unseen > 3 * seen and unseen - seen > 0.15 * np.var(train.y)
    remedy = change_flexibility(model, more=False)
    if not (clear and remedy):
        return None
    return Diagnosis(
        f"Overfitting: the {name} is {number(seen, 3)} on training rows but "
        f"{number(unseen, 3)} on validation rows.",
        remedy,
    )


def _underfit(run: Run, model: Model) -> Diagnosis | None:
    """Poor scores may be noise. They are not if a row's neighbours predict it far better."""
    problem = run.problem
    rows = _sample(len(problem.y))
    if len(rows) < 30 or problem.n_classes != len(model.target.categories):
        return None
    y, name = problem.y[rows], "error rate" if problem.n_classes else "MSE"
    own = loss(name, y, model.on_design(problem.design[rows]))
    with np.errstate(all="ignore"):
        nearby = y[_neighbours(problem.base[rows])]
        if problem.n_classes:
            votes = (nearby[:, :, None] == nearby[:, None, :]).sum(axis=2)
            local = float(np.mean(nearby[np.arange(len(y)), votes.argmax(axis=1)] != y))
            clear = own > 1.5 * local and own - local > max(0.06, 5 / len(y))
        else:
            local = float(np.mean((nearby.mean(axis=1) - y) ** 2))
            clear = own > 1.5 * local and own - local > 0.05 * np.var(y)
    if not clear:
        return None
    return Diagnosis(
        f"Underfitting: the training {name} is {number(own, 3)}, where asking each row's "
        f"neighbours gives {number(local, 3)}.",
        change_flexibility(model, more=True),
    )


def _neighbours(base: Floats) -> np.ndarray:
    """Each row's nearest other rows, on standardised columns."""
    spread = base.std(axis=0)
    points = np.nan_to_num((base - base.mean(axis=0)) / np.where(spread > 0, spread, 1))
    distances = (points**2).sum(axis=1) - 2 * points @ points.T  # up to a constant in each row
    np.fill_diagonal(distances, np.inf)
    return np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]


def _sample(rows: int) -> np.ndarray:
    return np.linspace(0, rows - 1, min(rows, SAMPLE_ROWS)).astype(np.int64)
