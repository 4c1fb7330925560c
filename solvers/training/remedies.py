"""Which setting to change to make a model more or less flexible, or to let its training finish."""

from typing import Any

from .model import Model

MAX_TERMS_TO_EXPAND = 40
MAX_WIDTH = 128


def relax_limit(model: Model) -> dict[str, Any]:
    """The setting to change when a limit of steps, time or patience has stopped a run early."""
    settings, stop = model.settings, model.settings.stopping
    if model.status == "time-limit":
        return {"stop.seconds": 10 * stop.seconds}
    if model.status == "early-stopped":
        return {"stop.patience": 10 * stop.patience}
    if settings.steps.tolerance and not stop.tolerance:
        return {"stop.tolerance": "auto"}
    if settings.steps.limit > stop.max_steps:
        return {"stop.max_steps": settings.steps.limit}
    spec = settings.model_spec
    if spec.objective and settings.optimizer_spec.name not in spec.auto_optimizers:
        return {"optimizer.name": "auto"}
    return {"stop.max_steps": 10 * stop.max_steps}


def change_flexibility(model: Model, *, more: bool) -> dict[str, Any]:
    """Preset keys and their new values; empty if no key of this model would serve."""
    keys = {
        f"{section}.{key}": value
        for section, table in model.settings.tables().items()
        for key, value in table.items()
    }
    return _more_flexible(model, keys) if more else _less_flexible(model, keys)


def _more_flexible(model: Model, keys: dict[str, Any]) -> dict[str, Any]:
    alpha, weights = keys.get("regularizer.alpha", 0), model.coefficients
    if alpha > 1 or (alpha and weights is not None and not weights.any()):
        return {"regularizer.alpha": alpha / 10}
    if model.settings.loss_properties.singular and "model.hidden" in keys:
        return _larger_network(keys)
    if keys.get("model.kernel", "rbf") != "rbf":
        return {"model.kernel": "rbf"}
    if "model.gamma" in keys:
        gamma = keys["model.gamma"]
        larger_gamma = 10 / len(model.terms) if isinstance(gamma, str) else 10 * gamma
        return {"model.gamma": larger_gamma, "model.C": max(keys.get("model.C", 1), 10)}
    if isinstance(depth := keys.get("model.max_depth"), int):
        return {"model.max_depth": depth + 3}
    if keys.get("model.k", 0) > 5:
        return {"model.k": 5}
    if model.settings.model_spec.penalised and len(model.terms) <= MAX_TERMS_TO_EXPAND:
        return {"features.degree": keys["features.degree"] + 1}
    return {}


def _larger_network(keys: dict[str, Any]) -> dict[str, Any]:
    hidden, alpha = keys["model.hidden"], keys.get("regularizer.alpha", 0)
    if keys["regularizer.name"] != "ridge" and alpha > 1e-4:
        return {"regularizer.alpha": alpha / 10}
    activation = {"model.activation": "relu"} if keys["model.activation"] == "linear" else {}
    if hidden and activation:
        return activation
    if "model.inputs" in keys and len(keys["model.inputs"]) == 1:
        return {"model.inputs": []}
    wider = [max(8, width if width >= MAX_WIDTH else 2 * width) for width in hidden]
    larger = wider + wider[-1:] * (len(hidden) == 1) if hidden else [8]
    return activation | ({"model.hidden": larger} if larger != hidden else {})


def _less_flexible(model: Model, keys: dict[str, Any]) -> dict[str, Any]:
    if "regularizer.alpha" in keys:
        return {"regularizer.alpha": max(10 * keys["regularizer.alpha"], 0.01)}
    if model.settings.is_adversarial:  # ridge would take its place
        hidden, degree = keys.get("model.hidden", []), keys["features.degree"]
        if max(hidden, default=0) > 1:
            return {"model.hidden": [max(1, width // 2) for width in hidden]}
        return {"features.degree": degree - 1} if degree > 1 else {}
    if model.settings.model_spec.penalised:
        return {"regularizer.name": "ridge", "regularizer.alpha": 1.0}
    if isinstance(gamma := keys.get("model.gamma"), float):
        return {"model.gamma": gamma / 10}
    if "model.C" in keys:
        return {"model.C": keys["model.C"] / 10}
    if "model.k" in keys:
        return {"model.k": 2 * keys["model.k"] + 3}
    # Averaged deep trees fit their training rows by design, so only a single tree is pruned.
    if "model.min_leaf" in keys and "model.members" not in keys:
        return {"model.min_leaf": 3 * keys["model.min_leaf"] + 5}
    return {}
