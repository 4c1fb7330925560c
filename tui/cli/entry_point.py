"""Every command with its options and help. What each one does is in `commands`."""

import gc
import os
import sys
import threading
from contextlib import suppress
from typing import Any

import click
from click.shell_completion import get_completion_class

from . import completion, options
from .exit_status import INTERRUPTED, OK
from .options import Flags

TOPICS = ("presets", "datasets", "models", "regularizers", "optimizers", "studies", "lessons")
BLAS_THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class _CommandGroup(click.Group):
    """Turns a command's status into the exit status, and any failure into one message."""

    def __call__(self, *args: Any, **keys: Any) -> Any:
        """Run the command line as the whole process, and exit."""
        for name in ("stdout", "stderr"):
            if getattr(sys, name) is None:  # the shell closed it
                setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
        # Set before NumPy loads, so that BLAS starts no threads here or in the app's worker.
        os.environ.update(dict.fromkeys(BLAS_THREAD_VARIABLES, "1"))
        # Importing Numba makes many objects and little garbage: collecting often only costs time.
        gc.set_threshold(100_000)
        try:
            return super().__call__(*args, **keys)
        except SystemExit as request:
            _exit_now_if_busy(request.code)
            raise
        except OSError as error:  # from click's own output, such as --help
            from .console import Console, cannot_write

            sys.exit(Console(Flags()).failed(cannot_write(error)))
        finally:
            gc.freeze()

    def invoke(self, ctx: click.Context) -> None:
        try:
            status = super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            with suppress(OSError):
                click.echo("Interrupted.", err=True)
            status = INTERRUPTED
        except Exception as error:
            from .console import Console

            status = Console(Flags(ascii=ctx.meta.get("ascii", False))).failed(error)
        ctx.exit(status)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _exit_now_if_busy(status: object) -> None:
    """Leave without waiting for work that was dropped but cannot be stopped, such as LAPACK's."""
    if threading.active_count() == 1 or not isinstance(status, int):
        return
    from fitscope.solvers.runtime.pausing import background_is_busy

    # After Ctrl-C, a study's threads may be inside such a call too.
    if status == INTERRUPTED or background_is_busy():
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(status)


@click.group(
    "fitscope",
    cls=_CommandGroup,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  fitscope                                open the app
  fitscope --data moons --model svm       open it on these choices
  fitscope --preset line-descent          a report with plots
  fitscope --preset lasso --figure a.png  a figure for a slide
  fitscope --data houses.csv --target price --save houses.fitscope
  fitscope predict houses.fitscope new.csv > prices.csv
  fitscope --preset homework/ --expect 'validation.accuracy>=0.9' --json
  fitscope study search --data iris --model knn --grid model.k=1,5,15

\b
Exit status: 0 a usable model, 1 an --expect failed, 2 bad input, 3 diverged,
130 interrupted.""",
)
@options.experiment_options
@options.run_options
@options.study_options
@options.display_options
@options.bandwidth_options
@options.kiosk_options
@click.version_option(package_name="fitscope", message="fitscope %(version)s")
@click.pass_context
def main(ctx: click.Context, /, **arguments: Any) -> int:
    """Watch machine learning models train, in the terminal.

    Alone, it opens the app. With --preset or --headless it prints a report and exits. Flags
    override the preset; --preset, --set, --grid and --expect can be repeated.
    """
    flags = Flags(**arguments)
    if command := ctx.invoked_subcommand:
        if flags != Flags():
            raise click.UsageError(f"Put the options after the command: fitscope {command} ...")
        return OK

    needs_report = {
        "--headless": flags.headless,
        "--json": flags.json,
        "--out": flags.out,
        "--save": flags.save,
        "--figure": flags.figure,
        "--expect": flags.expect,
        "--data -": flags.data == "-",
    }
    reason = next((name for name, value in needs_report.items() if value), None)
    app_flag = "--kiosk" if flags.kiosk else "--tui" if flags.tui else ""
    if app_flag and reason:
        raise click.UsageError(f"{app_flag} opens the app, and {reason} runs without it. Drop one.")
    if reason or (flags.presets and not app_flag):
        from .commands.run import run_headless

        return run_headless(flags)
    from .commands.app import open_app

    return open_app(flags)


@main.command("list")
@click.argument("topic", type=click.Choice(TOPICS, case_sensitive=False), required=False)
@options.json_option
@options.display_options
def list_(topic: str | None, **arguments: Any) -> int:
    """List presets, data sets, models and the other choices."""
    from .commands.list import show_list

    return show_list([topic] if topic else TOPICS, Flags(**arguments))


@main.command(
    epilog="""\b
Examples:
  fitscope study cv --data penguins --model forest --folds 10
  fitscope study search --data quadratic --set features.degree=10 \\
      --regularizer ridge --grid regularizer.alpha=log:1e-4:100:20
  fitscope study learning-curve --data moons --model svm --json"""
)
@click.argument("kind", shell_complete=completion.names("studies"))
@options.experiment_options
@options.study_options
@options.json_option
@options.expect_option("study.auc<=0.6")
@options.save_option("Write a search's winner, refitted, for: fitscope predict.")
@options.output_options
@options.display_options
def study(kind: str, **arguments: Any) -> int:
    """Evaluate a model by fitting it many times, or attack it.

    \b
    KIND is cv, search, learning-curve, validation-curve, bias-variance, path,
    compare or importance; or an attack: evasion, poisoning, backdoor,
    membership or extraction.
    """
    from .commands.study import run_study

    return run_study(kind, Flags(**arguments))


@main.command()
@options.model_and_table
@click.option(
    "--keep", metavar="COLUMN", multiple=True, help="Copy a column of the table; repeatable."
)
@click.option("--as", "prediction_name", metavar="NAME", help="Name the prediction column.")
@options.json_option
def predict(model: str, table: str, **arguments: Any) -> int:
    """Predict a table's rows with a saved model, as CSV.

    Columns are matched by name, in any order, and those of data.id are kept. A TABLE of - is
    standard input.
    """
    from .commands.predict import print_predictions

    return print_predictions(model, table, Flags(**arguments))


@main.command()
@options.model_and_table
@click.option("--target", metavar="COLUMN", help="The true values; by default as in training.")
@options.json_option
@options.display_options
def score(model: str, table: str, **arguments: Any) -> int:
    """Score a saved model on a labelled table.

    The table is read as by predict. A row with no target is left out.
    """
    from .commands.predict import print_scores

    return print_scores(model, table, Flags(**arguments))


@main.command()
@options.experiment_options
def export(**arguments: Any) -> int:
    """Print the experiment as a scikit-learn script."""
    from .commands.export import print_script

    return print_script(Flags(**arguments))


@main.command()
@click.argument(
    "name",
    metavar="[NAME|FILE]",
    required=False,
    shell_complete=completion.names("lessons", files=True),
)
@click.option("--autoplay", is_flag=True, help="Advance unattended, for a demonstration.")
@options.display_options
@options.bandwidth_options
@options.kiosk_options
def lesson(name: str | None, autoplay: bool, **arguments: Any) -> int:
    """Take a guided lesson in the app, or list the lessons."""
    if name is None:
        if flag := "--autoplay" * autoplay or "--kiosk" * arguments["kiosk"]:
            raise click.UsageError(f"{flag} needs a lesson's name. See: fitscope lesson")
        from .commands.list import show_list

        return show_list(["lessons"], Flags(**arguments))
    from .commands.app import open_lesson

    return open_lesson(name, autoplay, Flags(**arguments))


@main.command(
    epilog="""\b
Examples:
  fitscope serve                                  for this machine's browser
  fitscope serve --host 0.0.0.0 --lesson svm      for a class, with a token in the link"""
)
@click.option("--host", metavar="H", default="127.0.0.1", help="By default this machine alone.")
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=8000,
    help="By default 8000; 0 takes a free one.",
)
@click.option(
    "--visitors",
    metavar="N",
    type=click.IntRange(min=1),
    default=20,
    help="The most visitors at once; by default 20.",
)
@click.option("--public-url", metavar="URL", help="The address that a proxy in front gives it.")
@click.option(
    "--lesson",
    metavar="NAME|FILE",
    help="Start each visitor on a lesson.",
    shell_complete=completion.names("lessons", files=True),
)
@options.experiment_options
@options.display_options
@options.bandwidth_options
@options.idle_option
def serve(
    host: str,
    port: int,
    visitors: int,
    public_url: str | None,
    lesson: str | None,
    **arguments: Any,
) -> int:
    """Serve the app to browsers, as a kiosk."""
    from .commands.serve import serve_app

    return serve_app(host, port, visitors, public_url, lesson, Flags(**arguments))


@main.command(
    epilog="""\b
Exit status: 0 every submission passed, 1 one failed, 2 bad input, 130 interrupted."""
)
@click.argument("assignment", shell_complete=completion.names("presets", files=True))
@click.argument(
    "submissions",
    metavar="SUBMISSION...",
    nargs=-1,
    required=True,
    type=click.Path(readable=False),
)
@click.option("--json", is_flag=True, help="Print a line of JSON for each submission.")
@click.option("--csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(min=1), help="How many submissions run at once."
)
@options.display_options
def grade(assignment: str, submissions: tuple[str, ...], **arguments: Any) -> int:
    """Rerun submissions on your copy of an assignment, and check them.

    Each SUBMISSION is a preset, or a folder of them.
    """
    from .commands.grade import grade_submissions

    return grade_submissions(assignment, submissions, Flags(**arguments))


@main.command()
def warmup() -> int:
    """Compile every kernel now, so that no run has to wait."""
    from .commands.warmup import compile_kernels

    return compile_kernels()


@main.command(
    "completion",
    epilog="""\b
Add one line to the shell's start-up file:
  eval "$(fitscope completion bash)"     in ~/.bashrc
  eval "$(fitscope completion zsh)"      in ~/.zshrc
  fitscope completion fish | source      in ~/.config/fish/config.fish""",
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion_script(shell: str) -> int:
    """Print the script that makes Tab complete names."""
    completer = get_completion_class(shell)
    assert completer, "click knows these shells"
    click.echo(completer(main, {}, "fitscope", "_FITSCOPE_COMPLETE").source())
    return OK
