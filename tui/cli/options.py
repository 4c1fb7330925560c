"""The flags that commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from . import completion

Decorator = Callable[[Any], Any]


@dataclass(frozen=True)
class Flags:
    """The options that were typed. A command that lacks an option gets its default."""

    presets: tuple[str, ...] = ()
    data: str | None = None
    target: str | None = None
    model: str | None = None
    regularizer: str | None = None
    optimizer: str | None = None
    seed: str | None = None
    settings: tuple[str, ...] = ()
    grid: tuple[str, ...] = ()
    folds: str | None = None
    jobs: int | None = None
    headless: bool = False
    tui: bool = False
    json: bool = False
    out: Path | None = None
    save: Path | None = None
    figure: Path | None = None
    keep: tuple[str, ...] = ()
    prediction_name: str | None = None
    force: bool = False
    expect: tuple[str, ...] = ()
    ascii: bool = False
    light: bool = False
    low_bandwidth: bool = False
    fps: int | None = None
    kiosk: bool = False
    idle: int | None = None
    csv: bool = False


def _group(*options: Decorator) -> Decorator:
    """Combine several options into one decorator."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _flag(name: str, text: str) -> Decorator:
    return click.option(name, is_flag=True, help=text)


def _remember(ctx: click.Context, option: click.Parameter, value: bool) -> bool:
    """Record a flag in the context, for the message of an error that no command catches."""
    ctx.meta[str(option.name)] = value
    return value


class _Destination(click.Path):
    """A path to write to, which must not be empty."""

    def __init__(self) -> None:
        super().__init__(path_type=Path, readable=False)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # an unset shell variable, which Path takes for the working folder
            self.fail("It is empty. Give a path.", param, ctx)
        return super().convert(value, param, ctx)


def _choice(section: str, text: str) -> Decorator:
    return click.option(
        f"--{section}", metavar="NAME", help=text, shell_complete=completion.names(f"{section}s")
    )


experiment_options = _group(
    click.option(
        "--preset",
        "presets",
        metavar="NAME|FILE|DIR",
        multiple=True,
        help="Start from a preset.",
        shell_complete=completion.names("presets", files=True),
    ),
    click.option(
        "--data",
        metavar="NAME|FILE|-",
        help="A built-in data set, a table, or standard input.",
        shell_complete=completion.names("datasets", files=True),
    ),
    click.option("--target", metavar="COLUMN", help="The column to predict; by default the last."),
    _choice("model", "The model; see: fitscope list models."),
    _choice("regularizer", "The penalty; by default none."),
    _choice("optimizer", "How to train; by default the most exact way."),
    click.option("--seed", metavar="N", help="Fixes every random draw; by default 42."),
    click.option(
        "--set",
        "settings",
        metavar="SECTION.KEY=VALUE",
        multiple=True,
        help="Any preset key; a list is comma-separated.",
        shell_complete=completion.keys,
    ),
)

study_options = _group(
    click.option(
        "--grid",
        metavar="SECTION.KEY=A,B,C",
        multiple=True,
        help="Values for a study; also KEY=log:LOW:HIGH:N.",
        shell_complete=completion.keys,
    ),
    click.option("--folds", metavar="K", help="Folds of a study's cross-validation."),
    click.option(
        "--jobs",
        metavar="N",
        type=click.IntRange(min=1),
        help="How many of a study's fits run at once.",
    ),
)

model_and_table = _group(
    click.argument("model", type=click.Path(readable=False)),
    click.argument("table", type=click.Path(readable=False, allow_dash=True)),
    click.option(
        "--set",
        "settings",
        metavar="data.KEY=VALUE",
        multiple=True,
        help="How to read the table, such as data.decimal=comma.",
    ),
)

json_option = _flag("--json", "Print the result as JSON, and nothing else.")

output_options = _group(
    click.option(
        "--figure",
        metavar="FILE",
        type=_Destination(),
        help="Draw the chosen view for a slide, as .png, .svg or .pdf.",
    ),
    click.option(
        "--out",
        metavar="DIR",
        type=_Destination(),
        help="Write every result to a folder.",
    ),
    _flag("--force", "Overwrite files that exist."),
)


def save_option(text: str) -> Decorator:
    return click.option("--save", metavar="FILE", type=_Destination(), help=text)


def expect_option(example: str) -> Decorator:
    text = f"Exit with 1 unless it holds: '{example}'."
    return click.option("--expect", metavar="CHECK", multiple=True, help=text)


run_options = _group(
    _flag("--headless", "Print a report instead of opening the app."),
    _flag("--tui", "Open a preset in the app."),
    json_option,
    expect_option("validation.r2>=0.9"),
    save_option("Write the fitted model, for: fitscope predict."),
    output_options,
)

display_options = _group(
    click.option("--ascii", is_flag=True, callback=_remember, help="Write ASCII only."),
    _flag("--light", "Use colours for a light background."),
)

bandwidth_options = _group(
    _flag("--low-bandwidth", "Send little, for a slow link."),
    click.option(
        "--fps", metavar="N", type=click.IntRange(1, 120), help="The app's most redraws a second."
    ),
)

idle_option = click.option(
    "--idle",
    metavar="SECONDS",
    type=click.IntRange(0, 86_400),
    help="Return an idle visitor to the start after this long; by default 900, and 0 is never.",
)

kiosk_options = _group(
    _flag("--kiosk", "For visitors: the app, with no access to files and with limits."),
    idle_option,
)
