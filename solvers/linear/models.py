"""Each linear model is a loss and a predictor."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..evaluation.losses import Hinge, Logistic, Softmax
from ..optimizers.adversarial.objective import AdversarialRisk
from ..optimizers.objective import EmpiricalRisk
from ..runtime.clock import compiling
from .config import regression_loss
from .cross_entropy.costs import is_large
from .least_squares.objective import LeastSquaresObjective
from .objective import LinearObjective
from .predictor import HingePredictor, LinearPredictor, LogisticPredictor
from .worst_case import LinearWorstCase


def regression(problem: Problem, settings: Settings) -> EmpiricalRisk:
    loss = regression_loss(settings)
    if settings.loss_properties.quadratic:
        return LeastSquaresObjective(problem, settings)
    return _regularized(LinearObjective(problem, settings, loss, LinearPredictor))


def logistic(problem: Problem, settings: Settings) -> EmpiricalRisk:
    loss = Softmax() if problem.n_classes > 2 else Logistic()
    is_exact_and_smooth = settings.optimizer_spec.exact and not settings.penalty.lasso
    if settings.is_adversarial or not (is_exact_and_smooth and is_large(problem)):
        return _regularized(LinearObjective(problem, settings, loss, LogisticPredictor))
    with compiling:
        from .cross_entropy.objective import CrossEntropyObjective  # which imports Numba
    return CrossEntropyObjective(problem, settings, loss, LogisticPredictor)


def linear_svm(problem: Problem, settings: Settings) -> EmpiricalRisk:
    objective = LinearObjective(problem, settings, Hinge(), HingePredictor)
    objective.approximation_warning = (
        "This hinge fit is approximate: gradient steps circle the corners of the loss. "
        "Ridge with the optimizer auto is solved exactly."
    )
    return _regularized(objective)


def _regularized(clean: LinearObjective) -> EmpiricalRisk:
    """The objective has its penalty already, and this adds the attacker if there is one."""
    if not clean.settings.is_adversarial:
        return clean
    return AdversarialRisk(clean) if clean.properties.estimated else LinearWorstCase(clean)
