"""What the real app says about a run with several faults, and about one that stalls."""

import numpy as np
import pandas as pd
from support.terminal import Terminal


def test_a_leak_leads_and_the_other_warnings_are_a_key_away(tmp_path):
    celsius = np.random.default_rng(0).normal(15, 8, 60)
    labels = np.repeat(["no", "yes"], 30)
    frame = pd.DataFrame({"Seat": range(60), "C": celsius, "K": celsius + 273, "label": labels})
    pd.concat([frame] * 3).to_csv(tmp_path / "t.csv", index=False)
    with Terminal("--data", str(tmp_path / "t.csv")) as terminal:
        terminal.wait_for("Possible leak: Seat")
        terminal.wait_for("i: 2 warnings · m: leave out")
        terminal.type("m")
        terminal.wait_for("held-out rows repeat training rows")
        terminal.type("i")
        terminal.wait_for("Collinear terms: C and K")


def test_a_stall_shows_its_cause_and_its_remedy(tmp_path):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    frame = pd.DataFrame({"income": 5e4 + 2e4 * a, "rate": b / 100, "price": a + b + noise / 4})
    frame.to_csv(tmp_path / "t.csv", index=False)
    flags = "--optimizer", "mini-batch", "--set", "features.scale=none"
    with Terminal("--data", str(tmp_path / "t.csv"), *flags) as terminal:
        terminal.wait_for("! stalled")
        terminal.wait_for("The features need scaling")
        assert "warning" not in terminal.line(21) + terminal.line(22)
        assert "m: set scale standard" in terminal.line(22)
