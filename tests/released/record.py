"""Record a release's interface and results in this folder. Run it with that release's Python:

    PYTHONPATH=tests RELEASE/.venv/bin/python tests/released/record.py

The records here are those of commit b123da2. Record again only after another release.
"""

import hashlib
import importlib
import inspect
import json
import os
import tempfile
from pathlib import Path

from support import released

EXPORTING_MODULES = ("solvers", "solvers.plugin", "solvers.testing", "solvers.studies")
EXPORTING_MODULES += ("presets.studies",)
FUNCTIONS = """
    solvers:fit solvers:train solvers:Model.predict solvers:Model.predict_proba
    solvers.plugin:lazy solvers.studies:coefficient_path
    solvers.testing:check_solver solvers.testing:combinations solvers.testing:check_contract
    solvers.testing:check_parameters
    presets.files:load_preset presets.studies:plan presets.studies:Study.run
    presets.export.model_file:load_model presets.preparation:prepare presets.experiment:Experiment
"""
"""The last two are called by exported scripts."""
NOT_CONSTRUCTED = ("Problem", "Settings", "Stored")
"""fitscope makes these and hands them to a plugin."""
DOCUMENTED_ATTRIBUTES = {
    "solvers:Model": "predict predict_proba classes status message steps objective warnings terms "
    "intercept coefficients",
    "presets.studies:Study": "kind experiment warnings run",
    "presets.studies:StudyResult": "kind rows done total message metric warnings grid winner "
    "summary complete as_json",
}


def python_interface():
    def module(name):
        return importlib.import_module(f"fitscope.{name}")

    exports = [f"{name}:{each}" for name in EXPORTING_MODULES for each in module(name).__all__]
    capabilities = inspect.getmembers(module("solvers.capabilities"), inspect.isclass)
    exports += [
        f"solvers.capabilities:{name}"
        for name, kind in capabilities
        if kind.__module__.endswith("capabilities")
    ]
    callables = FUNCTIONS.split()
    attributes = {name: text.split() for name, text in DOCUMENTED_ATTRIBUTES.items()}
    protocols = []
    for name in exports:
        kind = released.resolve(f"fitscope.{name}")
        if not name.startswith(("solvers.plugin", "solvers.capabilities")):
            continue
        if not inspect.isclass(kind) or issubclass(kind, Exception):
            continue
        attributes[name] = released.attributes(kind)
        methods = [each for each, _ in inspect.getmembers(kind, inspect.isfunction)]
        callables += [f"{name}.{each}" for each in methods if not each.startswith("_")]
        if getattr(kind, "_is_runtime_protocol", False):
            protocols.append(name)
        elif not getattr(kind, "_is_protocol", False) and kind.__name__ not in NOT_CONSTRUCTED:
            callables.append(name)
    signatures = {n: released.signature(released.resolve(f"fitscope.{n}")) for n in callables}
    return {
        "imports": exports,
        "protocols": protocols,
        "attributes": attributes,
        "signatures": signatures,
    }


def write(name, record):
    """Write JSON with a line for each entry of each part."""

    def entries(part):
        if isinstance(part, list):
            return json.dumps(part)
        lines = (f"{json.dumps(k)}:{json.dumps(v, separators=(',', ':'))}" for k, v in part.items())
        return "{\n" + ",\n".join(lines) + "\n}"

    parts = ",\n".join(f'"{key}":{entries(part)}' for key, part in record.items())
    (released.FOLDER / f"{name}.json").write_text(f"{{\n{parts}\n}}\n")


def main(folder):
    os.environ["FITSCOPE_HOME"] = str(folder / "home")  # without the user's own presets
    names = released.names()
    write("python", python_interface())
    write("names", {"names": names, "keys": released.keys()})
    write("command-line", released.commands() | released.outputs(folder))
    write("presets", {"results": {name: released.preset_result(name) for name in names["presets"]}})
    released.install_plugins(folder)
    files = [path for path in sorted(released.PLUGINS.iterdir()) if path.is_file()]
    digests = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    results = {name: released.plugin_result(folder, name) for name in released.PLUGIN_RUNS}
    write("plugins", {"sha256": digests, "results": results})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
