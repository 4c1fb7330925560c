"""The Explain view of naive Bayes: its estimates, and the last step with its numbers."""

from dataclasses import replace

import numpy as np

from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from .config import NaiveBayesConfig
from .estimation import has_own_floors, shared_floor
from .predictor import NaiveBayes
from .sufficient_statistics import SufficientStatistics

MAX_CLASSES_SHOWN = 6
OBJECTIVE = ExplanationSection(
    "Objective",
    (
        "p(class | x) ∝ p(class) · Πⱼ p(xⱼ | class), as if the terms were independent",
        "minimise  −(1/m) Σᵢ [log p(yᵢ) + Σⱼ log p(xᵢⱼ | yᵢ)]",
    ),
)
MULTINOMIAL = (
    "a count:  multiply by θ for each occurrence, so by θˣ",
    "θ = (count + α) / (the class's count of all terms + α · terms)",
)
BERNOULLI = (
    "present (above 0) or absent:  multiply by θ, or by 1 − θ",
    "θ = (the class's rows that have it + α) / (the class's rows + 2α)",
)


def sections(
    problem: Problem, config: NaiveBayesConfig, statistics: SufficientStatistics, model: NaiveBayes
) -> list[ExplanationSection]:
    names = [f"{name:.24}" for name in problem.target.categories[:MAX_CLASSES_SHOWN]]
    found = [OBJECTIVE, _estimates(config, statistics), _priors(names, statistics, model)]
    if model.n_features_used:
        found.append(_last_step(names, problem, statistics, model))
    return found


def _estimates(config: NaiveBayesConfig, statistics: SufficientStatistics) -> ExplanationSection:
    lines = ["p(class) = its fraction of the rows"]
    if statistics.is_gaussian.any():
        floor = number(shared_floor(statistics, config), 2)
        if has_own_floors(statistics):
            floor = f"{number(config.var_smoothing, 2)} of the term's variance"
        lines.append("a number:  p(x | class) = exp(−(x − μ)² / 2σ²) / √(2πσ²)")
        lines.append(f"μ and σ² are the class's own; σ² is raised by {floor}")
    if statistics.counts:
        lines.append("a category:  p(v | class) = (count + α) / (class count + α · categories)")
    if statistics.counted:
        lines += BERNOULLI if statistics.counted.is_bernoulli else MULTINOMIAL
    if not statistics.is_gaussian.all():
        lines.append(f"α = {number(config.smoothing)}")
    return ExplanationSection("Estimates", tuple(lines))


def _priors(
    names: list[str], statistics: SufficientStatistics, model: NaiveBayes
) -> ExplanationSection:
    totals = statistics.class_totals
    lines = (
        f"p({name}) = {number(total)} / {number(totals.sum())} = {number(prior)}"
        for name, total, prior in zip(names, totals, model.class_priors, strict=False)
    )
    return ExplanationSection("Priors", tuple(lines))


def _last_step(
    names: list[str], problem: Problem, statistics: SufficientStatistics, model: NaiveBayes
) -> ExplanationSection:
    """Show what the newest feature does to the probabilities of one training row."""
    feature, counted = model.n_features_used - 1, model.counted
    position = counted.position(feature) if counted else None
    # Most rows lack a given word, so the example is the first that has it.
    index = 0 if position is None else int((problem.design[:, feature] > 0).argmax())
    row = problem.design[index : index + 1]
    column, value = problem.terms[feature], row[0, feature]
    before = replace(model, n_features_used=feature).predict(row).probabilities
    after = model.predict(row).probabilities
    assert before is not None and after is not None
    shown = f"{column.categories[int(value)]:.24}" if column.categories else number(value)
    lines = [f"Training row {index + 1:,} has {shown}. Multiply, then rescale to add up to 1:"]
    likelihoods = model.density(feature, row[:, feature])[:, 0]
    for label, name in enumerate(names):
        factor = number(likelihoods[label], 3)
        if feature in model.tables:
            count = statistics.counts[feature][label, int(value)]
            source = f"{number(count)} of {number(statistics.class_totals[label])} rows"
        elif counted and position is not None:
            fraction = f"{number(counted.occurrences[label, position])} of "
            fraction += f"{number(counted.trials[label])}{' rows' * counted.is_bernoulli}"
            theta = number(np.exp(counted.log_present[label, position]), 3)
            source = f"{fraction}, θ = {theta}"
            if not counted.is_bernoulli and value != 1:  # the power itself may underflow
                factor = f"θ^{shown}"
        else:
            mean, variance = model.means[label, feature], model.variances[label, feature]
            source = f"μ = {number(mean)}, σ = {number(variance**0.5)}"
        product = f"{number(before[0, label], 3)} × {factor}"
        lines.append(f"{name} ({source}):  {product} → {number(after[0, label], 3)}")
    return ExplanationSection(f"Term {feature + 1:,}: {column.name:.40}", tuple(lines))
