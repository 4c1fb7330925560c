"""Write docs/reference.md from the declarations: python docs/make_reference.py"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from fitscope.presets.catalogue import fixed_sections
from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.data.readers.keys import READING
from fitscope.presets.export.command import format_setting
from fitscope.presets.studies.keys import EVERY_KIND
from fitscope.solvers.api import SEED
from fitscope.solvers.attacks.config import CONFIGS
from fitscope.solvers.builtin import SPECS
from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.core.settings import CLASS_WEIGHT, THRESHOLD
from fitscope.solvers.core.specs import ModelSpec, OptimizerSpec, RegularizerSpec, StepSpec
from fitscope.solvers.linear.specs import INTERIOR_POINT, INTERIOR_POINT_STEPS

PAGE = Path(__file__).with_name("reference.md")

INTRODUCTION = """\
# Reference

Every key of a preset and every built-in name. `--set SECTION.KEY=VALUE` sets any of them from the
[command line](batch.md). `python docs/make_reference.py` writes this page from the declarations."""
TOP = (
    Parameter("format", "int", 1, "The version of the preset format.", low=1),
    Parameter("title", "text", "", "Shown in the picker and above the report."),
    Parameter("about", "text", "", "A sentence or two on what to notice."),
    SEED,
)
ORIGIN = (
    Parameter("name", "text", "moons", "A built-in data set, from the table below."),
    Parameter("file", "text", "", "In place of a name: a table, relative to the preset."),
)


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = list(header)
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in r) + " |" for r in lines)


def default(parameter: Parameter) -> str:
    if parameter.default in ("", (), {}):
        return ""
    value = parameter.default
    return f"`{value:g}`" if isinstance(value, float) else f"`{format_setting('k', value)[2:]}`"


def meaning(parameter: Parameter) -> str:
    conditions = [
        f"`{fact}` is " + " or ".join(map(str, values)).lower()
        for fact, values in parameter.when.items()
        if fact not in ("iterative", "has a tolerance")
    ]
    return parameter.help + (f" Only when {' and '.join(conditions)}." if conditions else "")


def keys(parameters: Iterable[Parameter]) -> str:
    rows = [(f"`{p.name}`", default(p), p.accepts, meaning(p)) for p in parameters]
    return table(("Key", "Default", "Takes", "Meaning"), rows) if rows else ""


def stopping(steps: StepSpec) -> str:
    if not steps.iterative and steps.noun != "solve":
        return f"A step is one {steps.noun}, and there is no tolerance."
    if not steps.iterative:
        return "It is solved in one step, so of `[stop]` only `seconds` applies."
    text = f"A step is one {steps.noun}; `stop.max_steps` defaults to {steps.limit:,}"
    if steps.tolerance is None:
        return f"{text}."
    bound = steps.tolerance_help[:1].lower() + steps.tolerance_help[1:].rstrip(".")
    return f"{text} and `stop.tolerance` to {steps.tolerance:g}{bound and f', on {bound}'}."


def data() -> Iterator[str]:
    yield "## data"
    yield keys([*ORIGIN, *(p for p in fixed_sections()["data"] if p not in READING)])
    yield "For a file:"
    yield keys(READING)
    yield "### Data sets"
    yield table(
        ("Name", "Task", "What it is", "Its own keys"),
        (
            (
                f"`{d.name}`",
                d.task,
                d.help,
                ", ".join(f"{p.name} {default(p)}" for p in d.parameters),
            )
            for d in DATASETS.values()
        ),
    )
    own = {(p.name, p.help): p for dataset in DATASETS.values() for p in dataset.parameters}
    rows = ((f"`{p.name}`", p.accepts, p.help) for p in own.values())
    yield table(("Key", "Takes", "Meaning"), rows)


def models() -> Iterator[str]:
    yield "## model"
    yield "`name` defaults to `linear` for regression and `logistic` for classes. All take:"
    yield keys([THRESHOLD, CLASS_WEIGHT])
    for spec in (spec for spec in SPECS if isinstance(spec, ModelSpec)):
        yield f"### {spec.name}"
        penalty = ", with any regularizer" if spec.penalised else ""
        method = ", ".join(f"`{name}`" for name in spec.optimizers)
        training = f"`auto` tries, in order: {method}."
        if spec.start and spec.steps is not INTERIOR_POINT_STEPS:
            training = stopping(spec.steps)
        yield f"{spec.help} For {' and '.join(spec.tasks)}{penalty}. {training}"
        yield keys(spec.parameters)


def choices(section: str, kind: type, usual: str) -> Iterator[str]:
    yield f"## {section}"
    yield f"`name` defaults to {usual}."
    specs = [spec for spec in SPECS if isinstance(spec, kind)]
    # Keys that several choices share are listed once.
    every = [p for spec in specs for p in spec.parameters]
    shared = list({repr(p): p for p in every if every.count(p) > 1}.values())
    yield keys(shared)
    for spec in specs:
        yield f"### {spec.name}"
        steps = stopping(spec.steps) if getattr(spec, "start", None) else ""
        if spec is INTERIOR_POINT:  # the models that it trains declare its steps
            steps = stopping(INTERIOR_POINT_STEPS)
        names = ", ".join(f"`{p.name}`" for p in spec.parameters if p in shared)
        yield " ".join(filter(None, [spec.help, steps, names and f"It takes {names}."]))
        yield keys(p for p in spec.parameters if p not in shared)


def attacks() -> Iterator[str]:
    yield "## attack"
    yield "Each [attack](security.md) reads its own keys. Evasion's also set the attack on the fit."
    for kind, config in CONFIGS.items():
        yield from (f"### {kind}", keys(config.parameters()))


def blocks() -> Iterator[str]:
    fixed = fixed_sections()
    yield from (INTRODUCTION, "## Top level", keys(TOP))
    yield from data()
    yield from ("## features", keys(fixed["features"]))
    yield "In a preset and on the command line, `scale` defaults to `standard` if scale matters."
    yield from models()
    yield from choices("regularizer", RegularizerSpec, "`none`")
    yield from choices("optimizer", OptimizerSpec, "`auto`: the most exact one for the model")
    yield from ("## stop", keys(fixed["stop"]), "## study", keys(fixed["study"]))
    yield table(
        ("Kind", "What it does"), ((f"`{name}`", text) for name, text in EVERY_KIND.items())
    )
    yield from attacks()
    yield from ("## view", keys(fixed["view"]))
    yield from ("## assignment", keys(fixed["assignment"]))


def reference() -> str:
    return "\n\n".join(filter(None, blocks())) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
