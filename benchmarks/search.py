"""A 5-fold search over 20 values of α on a small preset. The target is under a second, warm."""

import sys
from functools import partial

from measure import interleave, machine
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.presets.studies import executor_for, plan
from fitscope.solvers.studies import fold_numbers

PRESET, TARGET_SECONDS, ROUNDS = "find-alpha", 1.0, 7


def ours(jobs):
    """From reading the preset to the refitted winner."""
    with executor_for(jobs) as executor:
        *_, result = plan(load_preset(PRESET)).run(executor)
    return result


def theirs(alphas):
    prepared = prepare(load_preset(PRESET))
    rows, settings = prepared.train, prepared.settings
    terms = PolynomialFeatures(settings.features["degree"], include_bias=False)
    search = GridSearchCV(
        make_pipeline(terms, StandardScaler(), Ridge()),
        {"ridge__alpha": alphas},
        scoring="neg_mean_squared_error",
        cv=PredefinedSplit(fold_numbers(rows, 5, settings.seed)),
        return_train_score=True,
    )
    return search.fit(rows.X, rows.y).best_params_["ridge__alpha"]


def main() -> int:
    print(machine(), end="\n\n")
    alphas = ours(1).grid["regularizer.alpha"]
    calls = {
        "fitscope": lambda: ours(None).winner["regularizer.alpha"],
        "fitscope, --jobs 1": lambda: ours(1).winner["regularizer.alpha"],
        "scikit-learn": partial(theirs, alphas),
    }
    measured = interleave(calls, ROUNDS)
    for name, found in measured.items():
        time = f"{1000 * found.seconds:6.0f} ms ± {found.spread:3.0%}"
        print(f"{name:<20}{time}   α = {found.result:.4g}")
    met = measured["fitscope"].seconds < TARGET_SECONDS
    agreed = len({found.result for found in measured.values()}) == 1
    print(f"\nUnder {TARGET_SECONDS:g} s: {met}. Same winner: {agreed}.")
    return 0 if met and agreed else 1


if __name__ == "__main__":
    sys.exit(main())
