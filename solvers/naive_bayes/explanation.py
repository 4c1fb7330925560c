"""Naive Bayes in words, with the numbers of the run."""

from dataclasses import replace

from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from .predictor import NaiveBayes
from .tally import Tally

SHOWN_CLASSES = 6


def method(fit: NaiveBayes, smoothing: float, floor: float) -> list[ExplanationSection]:
    objective = (
        "p(class | x) ∝ p(class) · Πⱼ p(xⱼ | class), as if the terms were independent",
        "minimise  −(1/m) Σᵢ [log p(yᵢ) + Σⱼ log p(xᵢⱼ | yᵢ)]",
    )
    rule = ["p(class) = its share of the rows"]
    if len(fit.tables) < fit.means.shape[1]:
        rule.append("a number:  p(x | class) = exp(−(x − μ)² / 2σ²) / √(2πσ²)")
        rule.append(f"μ and σ² are the class's own; σ² is raised by {number(floor, 2)}")
    if fit.tables:
        rule.append("a category:  p(v | class) = (count + α) / (class count + α · categories)")
        rule.append(f"α = {number(smoothing)}")
    return [
        ExplanationSection("Objective", objective),
        ExplanationSection("Estimates", tuple(rule)),
    ]


def last_step(problem: Problem, found: Tally, fit: NaiveBayes) -> list[ExplanationSection]:
    """The priors, then what the newest term does to the first training row."""
    names = [f"{name:.24}" for name in problem.target.categories[:SHOWN_CLASSES]]
    rows = number(found.totals.sum())
    priors = tuple(
        f"p({name}) = {number(total)} / {rows} = {number(share)}"
        for name, total, share in zip(names, found.totals, fit.shares, strict=False)
    )
    if not fit.heard:
        return [ExplanationSection("Priors", priors)]

    term, row = fit.heard - 1, problem.design[:1]
    column, value = problem.terms[term], row[0, term]
    before = replace(fit, heard=term).predict(row).probabilities
    after = fit.predict(row).probabilities
    assert before is not None and after is not None
    shown = f"{column.categories[int(value)]:.24}" if column.categories else number(value)
    lines = [f"Training row 1 has {shown}. Multiply, then rescale to add up to 1:"]
    for label, likelihood in enumerate(fit.density(term, row[:, term])[:SHOWN_CLASSES, 0]):
        if term in fit.tables:
            count, total = found.counts[term][label, int(value)], found.totals[label]
            source = f"{number(count)} of {number(total)} rows"
        else:
            mean, spread = fit.means[label, term], fit.variances[label, term] ** 0.5
            source = f"μ = {number(mean)}, σ = {number(spread)}"
        product = f"{number(before[0, label], 3)} × {number(likelihood, 3)}"
        lines.append(f"{names[label]} ({source}):  {product} → {number(after[0, label], 3)}")
    title = f"Term {fit.heard:,}: {column.name:.40}"
    return [ExplanationSection("Priors", priors), ExplanationSection(title, tuple(lines))]
