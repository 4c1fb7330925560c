"""The start and the automatic learning rate of a streamed run, which has few epochs to spare."""

import math
from dataclasses import replace

import numpy as np

from ...common.data import Floats
from ..config import StartConfig
from ..descent.config import RateConfig
from ..descent.curvature import Curvature
from ..descent.epoch import DescentConfig
from ..descent.learning_rate import automatic_rate
from ..descent.schedules import Exponential
from ..objective import EmpiricalRisk
from ..starting_point import starting_point

FINAL_RATE, FINAL_RATE_OF_EVEN_STEPS = 3.0, 0.2
"""The last automatic rate is the first times this, over the number of updates. It is lower for a
rule whose steps do not shrink as the gradient does."""
MIN_RATIO = 10.0  # of the first rate to the last


def centred_start(risk: EmpiricalRisk) -> Floats:
    """Start a regression at the target's mean, which steps would take epochs to reach."""
    is_open = StartConfig.read(risk.settings.optimizer).init == "auto"
    if is_open and risk.knows_curvature and not risk.problem.n_classes:
        at_mean = risk.target_scaling()[0]
        if at_mean.any():
            return at_mean
    return starting_point(risk)


def first_rate(curvature: Curvature, config: DescentConfig, start: Floats) -> float:
    """The usual automatic rate. Where that is in the unit of the errors, they are those here."""
    risk, rate = curvature.objective, automatic_rate(curvature, config)
    usual = starting_point(risk)
    if (risk.properties.smooth and not config.rule.relative_rate) or np.array_equal(start, usual):
        return rate
    here, there = (
        float(
            np.linalg.norm(
                risk.predictor(theta).predict(risk.problem.design).values - risk.problem.y
            )
        )
        for theta in (start, usual)
    )
    return rate * here / there if 0 < here < there < math.inf else rate


def annealed(curvature: Curvature, config: DescentConfig, n_updates: int) -> DescentConfig:
    """Let an automatic schedule fall over so many updates, so that they end with little noise."""
    risk, rule, rate = curvature.objective, config.rule, config.schedule.rate
    if RateConfig.read(risk.settings.optimizer).schedule != "auto":
        return config
    if risk.properties.singular:
        return config  # a network learns more at its usual rate than it loses to noise
    ratio = n_updates / (FINAL_RATE_OF_EVEN_STEPS if rule.needs_decay else FINAL_RATE)
    if not rule.relative_rate:  # a rate that outliers keep low need not fall as far
        ratio *= min(rate * curvature.lipschitz(risk.n_samples) / (1 - rule.beta), 1.0)
    return replace(
        config, schedule=Exponential(rate, n_updates / math.log10(max(ratio, MIN_RATIO)))
    )


def is_limited_by_outliers(risk: EmpiricalRisk, config: DescentConfig) -> bool:
    """Whether the longest row sets the rate. The sample may not have that row."""
    return config.automatic and risk.properties.quadratic and not config.rule.relative_rate
