"""Every regularizer as two strengths: the penalty is l1·‖w‖₁ + l2·‖w‖²."""

from ..common.parameters import Section


def split_alpha(regularizer: Section) -> tuple[float, float]:
    """The parts of α that go to the lasso and to ridge."""
    alpha = regularizer.get("alpha", 0.0)
    mix = regularizer.get("l1_ratio", float(regularizer["name"] == "lasso"))
    return mix * alpha, (1 - mix) * alpha


def strengths(regularizer: Section, rows: int) -> tuple[float, float]:
    lasso, ridge = split_alpha(regularizer)
    return 2 * lasso, ridge / rows
