"""Run as a script, with `warm` or `work`: prints which kernels a fresh process used or compiled."""

import json
import sys
from pathlib import Path

import numpy as np

from fitscope.presets.files import BUILTIN, load_preset
from fitscope.presets.preparation import prepare
from fitscope.solvers import fit, warmup
from fitscope.solvers.runtime.clock import compiling
from fitscope.solvers.testing import check_contract
from fitscope.solvers.testing.cases import combinations


def warm():
    warmup.cache_root = lambda: Path(sys.argv[2])  # hides the marker; kernels keep their cache
    assert warmup.warm_up() == []


def work():
    """Every preset, every model's contract, and large rows in awkward layouts."""
    for path in sorted(set(BUILTIN.glob("*.toml")) - {BUILTIN / "paint.toml"}):  # it has no rows
        prepared = prepare(load_preset(path.stem))
        prepared.start(history=False).finish().predict_encoded(prepared.train.X)

    random = np.random.default_rng(0)
    X = np.asfortranarray(random.normal(size=(12_000, 40)), np.float32)
    frozen = np.ascontiguousarray(X, np.float64)
    frozen.flags.writeable = False
    for each in {(each.model, each.classes): each for each in combinations()}.values():
        check_contract(each)
        rows = 500 if each.model in ("svm", "knn", "voting", "linear-svm") else None
        columns = 1 if each.model == "wave" else None
        y = np.digitize(X[:rows, 0], range(each.classes - 1)) if each.classes else frozen[:rows, 0]
        task = "classification" if each.classes else "regression"
        model = fit(X[:rows, :columns], y, task=task, model=each.model, stop={"max_steps": 2})
        model.predict(frozen[:, :columns])
        model.predict(frozen[:1, :columns])
        model.predict(frozen[::70, :columns])


if __name__ == "__main__":
    compiled = []
    compiling.on_compile = compiled.append
    {"warm": warm, "work": work}[sys.argv[1]]()
    used = [
        f"{kernel.py_func.__module__}.{kernel.py_func.__name__}{signature}"
        for name, module in list(sys.modules.items())
        if name.startswith("fitscope")
        for kernel in vars(module).values()
        if hasattr(kernel, "py_func")
        for signature in kernel.signatures
    ]
    print(json.dumps({"compiled": compiled, "used": used}))
