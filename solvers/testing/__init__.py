"""The contract that every solver must keep, as checks that any test runner can call."""

from .cases import Combination, combinations
from .contract_checks import check_contract, check_parameters, check_solver
from .invariance_checks import check_invariances

__all__ = [
    "Combination",
    "check_contract",
    "check_invariances",
    "check_parameters",
    "check_solver",
    "combinations",
]
