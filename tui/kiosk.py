"""What a visitor who is not trusted with the account may use. The app and the worker share it."""

import os
from dataclasses import dataclass

from fitscope.presets import size_caps
from fitscope.presets.data.allowed_tables import allow_only, check_tables
from fitscope.presets.data.loading import read_data_section
from fitscope.presets.experiment import Experiment
from fitscope.presets.process_limits import limit_memory
from fitscope.solvers.core.settings import Settings

IDLE_SECONDS = 900


@dataclass(frozen=True)
class Kiosk:
    tables: frozenset[str] = frozenset()
    """The paths that the command line named, itself or through its preset or lesson."""
    idle_seconds: float = IDLE_SECONDS
    """How long a visitor may be idle before the app returns to the start; 0 is for ever."""
    in_browser: bool = False
    """Whether files can be sent as downloads."""
    run_seconds: float = 60
    """How long a run or a study may compute."""
    megabytes: float = 1000
    """The writable memory of the app, and of the worker."""

    def check(self, experiment: Experiment, settings: Settings) -> None:
        """Raise InputError if the experiment names another file, or is too large."""
        check_tables(experiment.tables, self.tables)
        size_caps.check_data_size(read_data_section(experiment.section("data")))
        size_caps.check_model_size(settings)

    def confine_process(self) -> None:
        """Apply the limits where data is loaded and memory is taken, whatever asks for them."""
        allow_only(self.tables)
        size_caps.are_enforced = True
        limit_memory(self.megabytes)
        # No file can exist below this, so the account's presets and progress stay out of reach.
        os.environ["FITSCOPE_HOME"] = os.devnull
