"""The nearest network in scikit-learn."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from ..optimizers.descent.start import resolved_descent_config
from ..optimizers.descent.update_rules import Adam, Momentum, Nesterov
from ..optimizers.to_sklearn import defence_caveat
from .inputs import NetworkInput
from .objective import NetworkObjective

ACTIVATIONS = {"leaky-relu": "relu", "sigmoid": "logistic", "linear": "identity"}
SKLEARN_BATCH_SIZE = 200
WEIGHTED_PIPELINE = '''\
class WeightedPipeline(Pipeline):
    """A pipeline that hands sample weights to its network."""

    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y, network__sample_weight=sample_weight)'''


def to_sklearn(problem: Problem, settings: Settings) -> SklearnEquivalent:
    objective = NetworkObjective(problem, settings)
    shape, target = objective.architecture, objective.target
    name = "MLPClassifier" if problem.n_classes else "MLPRegressor"
    solver, batch_size, missing = _solver(objective)
    # scikit-learn adds (alpha/2)·‖w‖² to each batch's summed loss, and halves a squared error.
    alpha = settings.penalty.ridge * batch_size / len(problem.y) * (2 if problem.n_classes else 1)
    arguments = [
        f"hidden_layer_sizes={shape.hidden}",
        f'activation="{ACTIVATIONS.get(shape.activation, shape.activation)}"',
        f"alpha={alpha:.6g}",
        *solver,
        f"random_state={settings.seed}",
    ]
    call = f"{name}({', '.join(arguments)})"
    imports, definitions = [f"from sklearn.neural_network import {name}"], []
    if target.offset or target.unit != 1:
        call = f"TransformedTargetRegressor({call}, transformer=StandardScaler())"
        imports.append("from sklearn.compose import TransformedTargetRegressor")
        imports.append("from sklearn.preprocessing import StandardScaler")
    if shape.inputs:
        columns = ", ".join(map(_column, shape.inputs))
        inputs = f"FunctionTransformer(lambda X: np.column_stack([{columns}]))"
        call = f'WeightedPipeline([("inputs", {inputs}), ("network", {call})])'
        imports.append("from sklearn.pipeline import Pipeline")
        imports.append("from sklearn.preprocessing import FunctionTransformer")
        definitions.append(WEIGHTED_PIPELINE)

    missing += ["leaky ReLU"] * (shape.activation == "leaky-relu")
    missing += ["dropout"] * objective.properties.random
    missing += ["L1 penalty"] * objective.has_l1
    caveat = "scikit-learn draws another start and other batches, so its fit will differ."
    caveat += f" It has no {' and no '.join(missing)}." if missing else ""
    caveat = f"{defence_caveat(settings)} {caveat}".lstrip()
    return SklearnEquivalent(tuple(imports), call, caveat, tuple(definitions))


def _solver(objective: NetworkObjective) -> tuple[list[str], int, list[str]]:
    """The optimizer's arguments, its batch size, and what scikit-learn lacks of it."""
    optimizer, n_steps = objective.settings.optimizer_spec, objective.settings.stopping.max_steps
    if (config := resolved_descent_config(objective)) is None:
        if optimizer.private:  # its few noisy epochs say nothing of how long Adam needs
            return [], min(SKLEARN_BATCH_SIZE, objective.n_samples), []
        missing = [] if optimizer.name == "lbfgs" else [optimizer.name]
        return ['solver="lbfgs"', f"max_iter={n_steps}"], objective.n_samples, missing
    rule, rate, missing = config.rule, config.schedule.rate, []
    if isinstance(rule, Adam):
        arguments = [f"beta_1={rule.beta}", f"beta_2={rule.rho}"] * (rule != Adam(0.9, 0.999))
    elif rule.is_plain or isinstance(rule, Momentum):
        arguments = ['solver="sgd"', f"momentum={rule.beta}"]
        arguments += [f"nesterovs_momentum={isinstance(rule, Nesterov)}"] * bool(rule.beta)
        rate *= 1 if objective.problem.n_classes else 2 * objective.unit
    else:
        arguments, missing = [], [type(rule).__name__]
    n_epochs = -(-n_steps // config.n_batches) if config.by_update else n_steps
    arguments += [f"learning_rate_init={rate:.3g}", f"batch_size={config.batch_size}"]
    return [*arguments, f"max_iter={n_epochs}", "n_iter_no_change=30"], config.batch_size, missing


def _column(each: NetworkInput) -> str:
    product = " * ".join(f"X[:, {factor}]" for factor in each.factors)
    return f"np.sin({each.frequency:g} * {product})" if each.frequency else product
