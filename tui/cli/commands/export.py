"""fitscope export: the experiment as a scikit-learn script."""

from fitscope.presets.export.script import script_for
from fitscope.presets.preparation import prepare

from ..console import write_utf8
from ..exit_status import OK
from ..experiment_from_flags import one_experiment
from ..options import Flags


def print_script(flags: Flags) -> int:
    """Print the script, and return the exit status."""
    write_utf8(script_for(prepare(one_experiment(flags))))
    return OK
