"""Each linear model is a loss and a predictor."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..evaluation.losses import Hinge, Logistic, Softmax
from .config import regression_loss
from .least_squares.objective import LeastSquaresObjective
from .objective import LinearObjective
from .predictor import HingePredictor, LinearPredictor, LogisticPredictor


def regression(problem: Problem, settings: Settings) -> LinearObjective:
    loss = regression_loss(settings)
    if loss.properties.quadratic:
        return LeastSquaresObjective(problem, settings)
    return LinearObjective(problem, settings, loss, LinearPredictor)


def logistic(problem: Problem, settings: Settings) -> LinearObjective:
    loss = Softmax() if problem.n_classes > 2 else Logistic()
    return LinearObjective(problem, settings, loss, LogisticPredictor)


def linear_svm(problem: Problem, settings: Settings) -> LinearObjective:
    objective = LinearObjective(problem, settings, Hinge(), HingePredictor)
    objective.approximation_warning = (
        "This hinge fit is approximate: gradient steps circle the corners of the loss. "
        "Ridge with the optimizer auto is solved exactly."
    )
    return objective
