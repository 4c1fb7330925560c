"""PGD against the Adversarial Robustness Toolbox's, on the same logistic model and rows.

The target is 5 times as fast, with an accuracy under attack that is no higher. The toolbox runs
twice: with fitscope's 20 steps and all the rows in one batch, and with its own defaults.
"""

import math
import sys
import warnings
from functools import partial

import numpy as np
from measure import interleave, machine
from sklearn.linear_model import LogisticRegression

from fitscope.presets.attack_section import evasion_config
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.attacks.evasion.attacker import Attacker

TARGET, ROUNDS, STEPS = 5.0, 5, 20
SMALL = {"data.name": "breast-cancer", "regularizer.alpha": 1.0}
DIGITS = {"data.name": "digits", "regularizer.alpha": 0.5}
LARGE = {"data.name": "blobs", "data.rows": 50_000, "regularizer.alpha": 1.0}
WORKLOADS = [  # the experiment, the norm and ε
    (SMALL, math.inf, 0.004),
    (SMALL, 2, 0.01),
    (DIGITS, math.inf, 0.1),
    (DIGITS, 2, 0.5),
    (DIGITS, 1, 2.0),
    (LARGE, math.inf, 1.0),
]


def ours(attacker, rows, epsilon):
    found = attacker.attack(rows.X, rows.y, np.array([epsilon]))
    return attacker.threat.around(rows.X, rows.y).perturbed(found.deltas)


def same_model(model):
    peer = LogisticRegression()
    peer.coef_, peer.intercept_ = model.own_weights.coefficients, model.own_weights.intercepts
    peer.classes_ = np.arange(len(model.classes))
    return peer


def theirs(peer, rows, bounds, norm, epsilon, **settings):
    from art.attacks.evasion import ProjectedGradientDescent
    from art.estimators.classification import SklearnClassifier

    classifier = SklearnClassifier(peer, clip_values=bounds)
    attack = ProjectedGradientDescent(classifier, norm, epsilon, verbose=False, **settings)
    return attack.generate(rows.X, np.eye(len(peer.classes_))[rows.y.astype(int)])


def race(values, norm, epsilon):
    logistic = {"model.name": "logistic", "regularizer.name": "ridge"}
    prepared = prepare(Experiment().with_values(logistic | values))
    model, rows = prepared.start().finish(), prepared.sets["validation"]
    is_image = prepared.source.image is not None

    def attack(method):
        config = evasion_config({"norm": norm, "method": method, "steps": STEPS}, None)
        return partial(
            ours, Attacker.of(model, prepared.train, config, image=is_image), rows, epsilon
        )

    peer = same_model(model)
    toolbox = partial(theirs, peer, rows, (0, 1) if is_image else None, norm, epsilon)
    calls = {
        "fitscope": attack("pgd"),
        "toolbox, same steps": partial(
            toolbox, eps_step=2.5 * epsilon / STEPS, max_iter=STEPS, batch_size=len(rows)
        ),
        "toolbox, defaults": partial(toolbox, eps_step=epsilon / 3),  # its own ratio of the two
    }
    measured = interleave(calls, ROUNDS)
    accuracy = {name: np.mean(peer.predict(m.result) == rows.y) for name, m in measured.items()}
    exact = Attacker.of(model, prepared.train, evasion_config({"norm": norm}, None), image=is_image)
    least = np.mean(exact.attack(rows.X, rows.y).distances > epsilon)

    print(f"{values['data.name']}, {len(rows):,} rows, L{norm}, ε = {epsilon}: exactly {least:.3f}")
    met = len(measured) > 1
    for name, found in measured.items():
        ratio = found.seconds / measured["fitscope"].seconds
        time = f"{1000 * found.seconds:8.2f} ms ± {found.spread:3.0%}"
        print(f"  {name:<22}{time}{ratio:8.1f}×   accuracy {accuracy[name]:.3f}")
        met &= name == "fitscope" or (ratio >= TARGET and accuracy["fitscope"] <= accuracy[name])
    return met


def main() -> int:
    warnings.filterwarnings("ignore", module="art")
    print(machine(), end="\n\n")
    outcomes = [race(*workload) for workload in WORKLOADS]
    met = all(outcomes)
    print(f"\nAt least as strong, and {TARGET:g} times as fast: {met}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
