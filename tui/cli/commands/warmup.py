"""fitscope warmup: compiling every kernel ahead of its first use."""

import click

from fitscope.solvers import warmup
from fitscope.solvers.runtime.cache import cache_root

from ..console import Console
from ..exit_status import OK
from ..interruption import InterruptHandler
from ..options import Flags
from ..progress import ProgressBar


def compile_kernels() -> int:
    """Compile with a progress bar, warn of each solver that fails, and return the exit status."""
    console = Console(Flags())
    console.report_plugins()
    try:
        with InterruptHandler(), ProgressBar(console.terminal) as progress:
            errors = warmup.warm_up(lambda name, done: progress.show(f"Warming up {name}", done))
    except OSError as error:
        console.print_error(
            f"Warning: Cannot save kernels in {cache_root()}: {error.strerror}. Each run will "
            "compile what it needs. Set FITSCOPE_CACHE to a folder that can be written."
        )
        return OK
    for message in errors:
        console.print_error(f"Warning: {message}")
    click.echo(f"Every {'other kernel' if errors else 'kernel'} is compiled.")
    return OK
