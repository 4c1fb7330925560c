"""Each ensemble's objective and update rule, and its last step worked with its own numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection, Member
from ..core.contract import Problem
from ..trees.explanation import MAX_SHOWN, branch_tests, leaves, section
from ..trees.kernels.statistics import SUMS, WEIGHT
from ..trees.predictor import Tree
from .boosting_losses import BoostingLoss
from .members import Estimator, label
from .out_of_bag import BaggedMember, OutOfBag


class AdaBoostRound(NamedTuple):
    member: Estimator
    n_wrong: int
    error: float
    alpha: float


def explain_voting(n_classes: int, is_soft: bool) -> list[ExplanationSection]:
    if n_classes:
        vote = "Pⱼ(k | x)" if is_soft else "[hⱼ(x) = k]"
        formula = f"ŷ = the class k with the largest Σ wⱼ·{vote}"
    else:
        formula = "ŷ = Σ wⱼ·hⱼ(x) / Σ wⱼ"
    return [
        section("Objective", "Each voter hⱼ minimises its own; their errors may cancel.", formula),
        section("Update rule", "Each step trains the next voter on every row."),
    ]


def explain_voters(
    voters: Sequence[Member], loss_name: str, errors: Sequence[float], joint_error: float
) -> ExplanationSection:
    lines = [
        f"{voter.label}:  w = {number(voter.weight)},  training {loss_name} {number(error)}"
        for voter, error in zip(voters, errors, strict=True)
    ]
    together = f"together:  training {loss_name} {number(joint_error)}"
    return section(f"Voter {len(voters)}", *lines, together)


def explain_bagging(problem: Problem, n_draws: int, max_features: int) -> list[ExplanationSection]:
    formula = "the class that most members choose" if problem.n_classes else "mean of hⱼ(x)"
    rule = [f"Draw {n_draws:,} rows with replacement, and train a member hⱼ on them."]
    if max_features < (n_features := problem.design.shape[1]):
        rule.append(
            f"Each split chooses among {max_features:,} of the {n_features:,} features, at random."
        )
    objective = section(
        "Objective",
        f"ŷ = {formula}",
        "Averaging lowers variance. The out-of-bag error predicts each row",
        "with the members that were not trained on it.",
    )
    return [objective, section("Update rule", *rule)]


def explain_bagged_member(
    step: int, bagged: BaggedMember, out_of_bag: OutOfBag
) -> ExplanationSection:
    m, n_left_out, name = out_of_bag.n_units, len(bagged.left_out), out_of_bag.loss_name
    lines = [
        f"Model: {label(bagged.member)}",
        f"left out: {n_left_out:,} of {m:,} rows = {n_left_out / m:.1%};  "
        f"expected (1 − 1/m)ᵐ = {(1 - 1 / m) ** m:.1%}",
    ]
    if n_left_out and (joint_error := out_of_bag.error()) is not None:
        own_error = out_of_bag.error_on(bagged.left_out, bagged.predicted)
        lines.append(f"its {name} on those rows: {number(own_error)}")
        lines.append(f"out-of-bag {name} of all {step:,}: {number(joint_error)}")
    return section(f"Member {step:,}", *lines)


def explain_adaboost(trains_on: str) -> list[ExplanationSection]:
    objective = section(
        "Objective",
        "J = mean of exp(Σⱼ αⱼ·([hⱼ(x) ≠ y] − (K − 1)/K)),  for K classes",
        "ŷ = the class k with the largest Σⱼ αⱼ·[hⱼ(x) = k]",
    )
    rule = section(
        "Update rule",
        f"Train hⱼ on {trains_on}.",
        "ε = the weight of the rows that it gets wrong",
        "αⱼ = η·(ln((1 − ε)/ε) + ln(K − 1))",
        "Multiply the weights of those rows by exp(αⱼ); rescale to sum 1.",
    )
    return [objective, rule]


def explain_adaboost_round(
    step: int, last: AdaBoostRound, learning_rate: float, max_weight: float, problem: Problem
) -> ExplanationSection:
    member, error, alpha = last.member, number(last.error), number(last.alpha)
    lines = [f"Model: {label(member)}"]
    if isinstance(member, Tree) and (split := member.node(0).split):
        lines[0] += f", split at {branch_tests(split, problem)[0]}"
    lines.append(f"wrong on {count(last.n_wrong, 'row')}:  ε = {error}")
    if last.error:
        rate, odds = number(learning_rate), f"{number(1 - last.error)}/{error}"
        lines.append(f"α = {rate}·(ln({odds}) + ln {problem.n_classes - 1}) = {alpha}")
        lines.append(f"the largest row weight is now {max_weight:.1%} of the total")
    else:
        lines.append(f"α = {alpha}, enough to decide alone")
    return section(f"Round {step:,}", *lines)


def explain_gradient_boosting(loss: BoostingLoss, learning_rate: float) -> list[ExplanationSection]:
    scores = loss.initial_scores
    start = ", ".join([*map(number, scores[:MAX_SHOWN]), *["…"] * (len(scores) > MAX_SHOWN)])
    update = f"F ← F + η·tree(x),  η = {number(learning_rate)}"
    return [
        section("Objective", *loss.objective_lines, f"F starts at {start}"),
        section("Update rule", *loss.rule_lines, update),
    ]


def explain_boosting_round(
    step: int,
    tree: Tree,
    loss: BoostingLoss,
    learning_rate: float,
    before_and_after: tuple[float, float],
    problem: Problem,
) -> ExplanationSection:
    """Explain the first tree of a round."""
    of_class = f" for {problem.target.categories[0]}" if len(loss.initial_scores) > 1 else ""
    lines = [f"The tree{of_class} has {leaves(tree.n_leaves)}."]
    if split := tree.node(0).split:
        lines[0] += f" Its first split is {branch_tests(split, problem)[0]}."
    effect = np.abs(tree.nodes["value"]) * tree.stats[:, WEIGHT]
    leaf = int(np.where(tree.is_leaf, effect, -1).argmax())
    node, (residuals, weight) = tree.node(leaf), tree.stats[leaf, [SUMS, WEIGHT]]
    lines += [
        f"The leaf with the most effect has {count(int(node.rows), 'row')}:",
        f"  Σr / {loss.leaf_divisor} = {number(residuals)}/{number(weight)}"
        f" = {number(residuals / weight)},  so F moves by {number(learning_rate * node.value)}",
        f"J: {' → '.join(map(number, before_and_after))}",
    ]
    return section(f"Round {step:,}", *lines)
