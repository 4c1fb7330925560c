"""Each ensemble's invariances: its members', less those that its random draws or votes break."""

from ..core.settings import Settings
from ..core.specs import Invariance
from .config import (
    AdaBoostConfig,
    BaggingConfig,
    ForestConfig,
    GradientBoostingConfig,
    VotingConfig,
    is_boosted_by_resampling,
    plain_tree_config,
)


def voting(settings: Settings) -> set[Invariance]:
    first, *others = map(_of_voter, VotingConfig.read(settings.model).voters)
    found = first.intersection(*others)
    if settings.encoding != "codes" and "column order" not in found:
        found.discard("category names")  # the 0/1 columns are in the order of the names
    return found


def bagging(settings: Settings) -> set[Invariance]:
    return _of_base(BaggingConfig.read(settings.model).member_settings) - {"row order"}


def forest(settings: Settings) -> set[Invariance]:
    tree = ForestConfig.read(settings.model).tree
    found = tree.invariances() - {"row order"}
    # Branches draw their features in turn, and a branch for each category goes by the names.
    return found - {"category names"} if tree.categories == "each" else found


def adaboost(settings: Settings) -> set[Invariance]:
    base = AdaBoostConfig.read(settings.model).member_settings
    return _of_base(base) - {"row order"} if is_boosted_by_resampling(base) else _of_base(base)


def gradient_boosting(settings: Settings) -> set[Invariance]:
    return GradientBoostingConfig.read(settings.model).tree.invariances()


def _of_base(base: Settings) -> set[Invariance]:
    tree = plain_tree_config(base)
    return tree.invariances() if tree else _of_voter(base)


def _of_voter(member: Settings) -> set[Invariance]:
    """A member's ties go to the first class. An inexact one has none, as it votes unconverged."""
    if member.optimizer_spec.start and not member.optimizer_spec.exact:
        return set()
    return set(member.invariances) - {"class names"}
