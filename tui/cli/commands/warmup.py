"""fitscope warmup: compiling every kernel ahead of its first use."""

import click

from fitscope.solvers import warmup

from ..console import Console
from ..exit_status import OK
from ..interruption import InterruptHandler
from ..options import Flags
from ..progress import ProgressBar


def compile_kernels() -> int:
    """Compile with a progress bar, warn of each solver that fails, and return the exit status."""
    console = Console(Flags())
    console.report_plugins()
    with InterruptHandler(), ProgressBar(console.terminal) as progress:
        errors = warmup.warm_up(lambda name, done: progress.show(f"Warming up {name}", done))
    for message in errors:
        console.print_error(f"Warning: {message}")
    click.echo(f"Every {'other kernel' if errors else 'kernel'} is compiled.")
    return OK
