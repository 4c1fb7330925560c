"""The Rényi accountant agrees with the two standard ones."""

import math

import pytest
from pytest import approx

from fitscope.solvers.optimizers.privacy.accountant import epsilon

# Sampling rate, noise, updates and δ; then ε from `get_privacy_spent` of Opacus 1.6.0 and from
# `RdpAccountant` of dp-accounting 0.7.0, each with its default orders. The second only bounds the
# divergence at fractional orders, so its ε is sometimes higher.
FIGURES = [
    (0.1, 1.5, 300, 1e-5, 6.87137902, 6.87359277),
    (256 / 60_000, 1.1, 14_063, 1e-5, 2.59665553, 2.59665553),
    (0.01, 4, 10_000, 1e-5, 1.03549007, 1.03549007),
    (1, 2, 20, 1e-6, 13.37637916, 13.37637916),
    (0.5, 0.7, 10, 1e-3, 15.14673601, 15.16303509),
    (0.02, 0.5, 1000, 1e-5, 27.2785081, 27.72377448),
    (0.1, 1, 1, 1e-5, 2.133006, 2.133006),
    (0.1, 1, 300, 1e-5, 13.60471571, 13.70958332),
    (0.3, 0.1, 30, 1e-5, 1367.56487996, 1367.56487997),
]


@pytest.mark.parametrize("row", FIGURES)
def test_epsilon_is_that_of_opacus_and_near_that_of_dp_accounting(row):
    *mechanism, opacus, dp_accounting = row
    assert epsilon(*mechanism) == approx(opacus, rel=1e-7)
    assert epsilon(*mechanism) == approx(dp_accounting, rel=0.02)


def test_a_tiny_budget_uses_the_high_orders_of_dp_accounting():
    assert epsilon(0.001, 20, 50, 1e-8) == approx(0.0103181032, rel=1e-7)


def test_the_limits():
    assert epsilon(0.1, 1, 0, 1e-5) == 0
    assert epsilon(0.1, 0, 1, 1e-5) == math.inf
    assert epsilon(0.1, 0.009, 1, 1e-5) > epsilon(0.1, 0.011, 1, 1e-5) > 1000
