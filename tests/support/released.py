"""Describe the installed fitscope's interface and results as JSON, in any release.

tests/released/record.py stores a release's description, which the tests compare with today's.
"""

import dataclasses
import importlib
import inspect
import json
import math
import os
import subprocess
import sys
import tomllib
from collections import Counter
from contextlib import chdir
from pathlib import Path

import click
from click.testing import CliRunner

from fitscope.presets.catalogue import DATASETS, fixed_sections
from fitscope.presets.lessons.lesson import LESSON
from fitscope.presets.lessons.step import STEP
from fitscope.solvers.builtin import SPECS
from fitscope.tui.cli import main

# Every import above is one that works in each recorded release.
FOLDER = Path(__file__).parents[1] / "released"
PLUGINS = FOLDER / "example-plugin"
FITSCOPE = ("-c", "from fitscope.tui.cli import main; main()")

UNSTABLE_KEYS = {"message", "title", "about", "help", "accepts", "notes", "warnings", "error"}
UNSTABLE_KEYS |= {"seconds.fit", "seconds.compile", "rows.seconds"}
"""Wording and times. Only their presence is recorded."""

COMMAND_LINES = {
    "list": "list --json",
    "run": "--data penguins --set data.test=0.1 --expect steps>0 --save model --out run --json",
    "predict": "predict model new.csv --json",
    "failed check": "--preset line-exact --expect train.r2>0.99 --json",
    "diverged": "--preset line-diverges --json",
    "bad input": "--data line --model no-such-model --json",
    "bad flag": "--no-such-flag",
    "batch": "--preset line-exact --preset line-diverges --preset no-such-preset --json",
    "study": "study search --data line --grid features.degree=1,2 --folds 3 --out study --json",
    "export": "export --data line",
}
PLUGIN_RUNS = {
    "perceptron": "--data iris --set data.positive=setosa --model perceptron",
    "perceptron-unshuffled": "--data moons --model perceptron --set model.shuffle=false",
    "sign-descent-linear": "--data line --optimizer sign-descent --regularizer lasso",
    "sign-descent-logistic": "--data moons --optimizer sign-descent --set optimizer.stride=1",
    "sign-descent-linear-svm": "--data moons --model linear-svm --optimizer sign-descent",
}
RESULT_SECTIONS = ("status", "steps", "objective", "metrics", "parameters")


def recorded(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def resolve(name):
    """Import "module:attribute.attribute"."""
    module, _, path = name.partition(":")
    found = importlib.import_module(module)
    for part in path.split("."):
        found = getattr(found, part)
    return found


def signature(function):
    """List each parameter's name, kind and default, without **kwargs."""
    return [
        [p.name, p.kind.name, None if p.default is p.empty else _default(p.default)]
        for p in inspect.signature(function).parameters.values()
        if p.kind != p.VAR_KEYWORD
    ]


def _default(value):
    return "<record>" if dataclasses.is_dataclass(value) else repr(value)


def attributes(kind):
    names = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
    return sorted(name for name in names if not name.startswith("_"))


def commands():
    """Describe the flags and arguments of each command."""
    context = click.Context(main)
    each = {"": main} | {n: main.get_command(context, n) for n in main.list_commands(context)}
    found = {}
    for name, command in each.items():
        arguments = [p for p in command.params if isinstance(p, click.Argument)]
        for p in command.params:
            keys = [f"argument {arguments.index(p)}"] if p in arguments else p.opts
            for key in keys:
                found[f"{name} {key}".strip()] = {
                    "takes a value": not getattr(p, "is_flag", False),
                    "repeats": p.multiple,
                    "required": p.required,
                    "words": list(getattr(p.type, "choices", ())),
                }
    return {"names": sorted(each), "parameters": found}


def keys():
    """Describe each key of a preset or a lesson, under its section or the name that declares it."""
    owners = {**fixed_sections(), "lesson": LESSON, "lesson step": STEP}
    owners |= {f"data {name}": dataset.parameters for name, dataset in DATASETS.items()}
    owners |= {f"{type(spec).__name__} {spec.name}": spec.parameters for spec in SPECS}
    return {
        f"{owner}: {p.name}": json.loads(
            json.dumps({"kind": p.kind, "default": p.default, "words": p.words})
        )
        | {"range": [repr(p.low), repr(p.high)]}
        for owner, parameters in owners.items()
        for p in parameters
    }


def run(arguments):
    """Run the command in this process. Return its exit status and its lines of JSON."""
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    lines = done.stdout.splitlines() if "--json" in arguments else []
    return done.exit_code, [json.loads(line) for line in lines]


def names():
    _, (listed,) = run(["list", "--json"])
    topics = {topic: entries for topic, entries in listed.items() if isinstance(entries, list)}
    return {topic: [entry["name"] for entry in entries] for topic, entries in topics.items()}


def outputs(folder):
    """Run `COMMAND_LINES`, for their exit statuses, JSON keys, files and CSV headings."""
    found = {"status": {}, "keys": {}}
    with chdir(folder):
        table = (
            "island,bill_length,bill_depth,flipper_length,body_mass,sex\nDream,40,18,190,3700,\n"
        )
        Path("new.csv").write_text(table)
        for name, line in COMMAND_LINES.items():
            found["status"][name], printed = run(line.split())
            found["keys"][name] = sorted(set(_key_paths(printed)))
        files = sorted(Path().glob("*/*"))
        found["files"] = [path.as_posix() for path in files]
        found["headings"] = {
            path.as_posix(): path.read_text().partition("\n")[0]
            for path in files
            if path.suffix == ".csv"
        }
    return found


def _key_paths(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from _key_paths(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            yield from _key_paths(item, f"{prefix}{key}.")


def stable(value, key="", parent=""):
    """Return a result with True in place of wording and times, and floats to 8 digits."""
    if key in UNSTABLE_KEYS or f"{parent}.{key}" in UNSTABLE_KEYS:
        return True
    if isinstance(value, dict):
        return {name: stable(item, name, key) for name, item in value.items()}
    if isinstance(value, list):
        return [stable(item, key, parent) for item in value]
    return float(f"{value:.8g}") if isinstance(value, float) else value


def preset_result(name):
    _, (result,) = run(["--preset", name, "--json"])
    result["data"]["columns"] = Counter(column["role"] for column in result["data"]["columns"])
    return stable(result)


def install_plugins(site):
    """Write into a folder the metadata by which Python finds the plugins' entry points."""
    project = tomllib.loads((PLUGINS / "pyproject.toml").read_text())["project"]
    entries = [f"{k} = {v}" for k, v in project["entry-points"]["fitscope.solvers"].items()]
    metadata = site / "fitscope_example-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: fitscope-example\nVersion: 1.0"
    )
    (metadata / "entry_points.txt").write_text("\n".join(["[fitscope.solvers]", *entries]))


def python_with_plugins(site, *arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(PLUGINS)])}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=environment, cwd=site, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def plugin_result(site, name):
    printed = python_with_plugins(site, *FITSCOPE, *PLUGIN_RUNS[name].split(), "--json")
    result = json.loads(printed)
    return stable({section: result[section] for section in RESULT_SECTIONS})


def differences(old, new, tolerance, path=""):
    """Yield each place where `new` lacks or changes a value of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "<missing>"), tolerance, f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, tolerance, f"{path}[{index}]")
    elif isinstance(old, float) and isinstance(new, float):
        if not math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance / 100):
            yield f"{path}: {old} became {new}"
    elif path.endswith(".steps") and isinstance(old, int) and isinstance(new, int):
        # Another processor's rounding can end a long L-BFGS run a step sooner or later.
        if abs(old - new) > min(2, old // 10):
            yield f"{path}: {old} became {new}"
    elif old != new:
        yield f"{path}: {old!r} became {new!r}"
