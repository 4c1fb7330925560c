"""Which runs can have standard errors, as far as their settings and their size decide it."""

from typing import Self

from ...common.errors import InputError
from ...common.formatting import count
from ...core.settings import Settings

MODELS = ("linear", "logistic")
MAX_TERMS = 1000
MAX_OPERATIONS = 5 * 10**10  # rows × terms²


class NoInferenceError(InputError):
    """Standard errors would be invalid. `cause` is a clause short enough for a caption."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(f"No standard errors: {cause}. {detail}")
        self.cause, self.detail = cause, detail

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (self.cause, self.detail)


def is_regression_model(settings: Settings) -> bool:
    """Whether a reader would look for standard errors, so that their absence needs a reason."""
    return settings.model_spec.name in MODELS


def check_settings(settings: Settings, n_classes: int) -> None:
    """Raise NoInferenceError unless the run maximises a plain likelihood."""
    if not is_regression_model(settings):
        raise NoInferenceError("it needs a linear model", "Choose the model linear or logistic.")
    if n_classes > 2:
        raise NoInferenceError(
            "there are over two classes", "Set data.positive to model one class against the rest."
        )
    if settings.optimizer_spec.private:
        raise NoInferenceError(
            "dp-sgd adds noise", "They would ignore it, and would reveal more about the rows."
        )
    unpenalised = "It biases the coefficients; choose the regularizer none."
    if settings.is_adversarial:
        raise NoInferenceError("the training is adversarial", unpenalised)
    if any(settings.penalty):
        raise NoInferenceError("the fit has a penalty", unpenalised)
    if not n_classes and not settings.loss_properties.quadratic:
        raise NoInferenceError(
            "the loss is robust", "The formulas are for least squares; set model.loss to squared."
        )
    if settings.balances_classes:
        raise NoInferenceError(
            "class weights are balanced",
            "Such weights are not counts of rows; set model.class_weight to none.",
        )


def check_size(n_samples: int, n_terms: int) -> None:
    """Raise NoInferenceError if the covariance matrix would take more than a few seconds."""
    if n_terms > MAX_TERMS:
        raise NoInferenceError(
            "there are too many terms",
            f"The limit is {MAX_TERMS:,}, and this model has {n_terms:,}.",
        )
    if n_samples > (most := MAX_OPERATIONS // n_terms**2):
        raise NoInferenceError(
            "the table is too large",
            f"With {count(n_terms, 'term')}, the limit is {most:,} training rows.",
        )
