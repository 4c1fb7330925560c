"""The [study] section of a preset, and the study of an experiment that it describes."""

from fitscope.solvers.studies import StudyResult

from .grids import parse_grid
from .keys import KINDS, STUDY
from .planning import Study, executor_for, plan

__all__ = ["KINDS", "STUDY", "Study", "StudyResult", "executor_for", "parse_grid", "plan"]
