"""Trained models to attack, and small tables that are awkward for an attack."""

import numpy as np

from fitscope.presets.attack_section import evasion_config
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.attacks.evasion.attacker import Attacker

NORMS = (1, 2, np.inf)
DUAL = {1: np.inf, 2: 2, np.inf: 1}


def trained(values):
    """The prepared experiment, its final model and its validation rows."""
    prepared = prepare(Experiment().with_values(values))
    return prepared, prepared.start().finish(), prepared.sets["validation"]


def attacker_of(prepared, model, **keys):
    is_image = prepared.source.image is not None
    return Attacker.of(model, prepared.train, evasion_config(keys, None), image=is_image)


def adversarial(attacker, rows, epsilons=None):
    """The inputs that the attack finds, and their distances."""
    found = attacker.attack(rows.X, rows.y, epsilons)
    return attacker.threat.around(rows.X, rows.y).perturbed(found.deltas), found.distances


def write_table(folder, columns, name="table.csv"):
    """Write columns of cells as a file, and return the keys that load it. The target is y."""
    lines = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    (folder / name).write_text("\n".join([",".join(columns), *lines]) + "\n")
    return {"data.file": str(folder / name), "data.target": "y"}


def mixed_table(folder, n_rows=150, n_classes=2):
    """Numbers in very different units, a gap, a category, and true or false."""
    rng = np.random.default_rng(3)
    a, b, c = rng.standard_normal((3, n_rows))
    colour, flag = rng.choice(["red", "green", "blue"], n_rows), rng.random(n_rows) < 0.4
    signal = a - b + 0.5 * c + (colour == "red") + flag + 0.6 * rng.standard_normal(n_rows)
    ranks = signal.argsort().argsort() * n_classes // n_rows
    return write_table(
        folder,
        {
            "a": a.round(4),
            "colour": colour,
            "income": (5000 + 300 * b).round(1),
            "flag": np.where(flag, "true", "false"),
            "c": np.where(rng.random(n_rows) < 0.15, "", c.round(4).astype(str)),
            "y": np.array(["no", "yes", "maybe", "never"])[ranks],
        },
    )
