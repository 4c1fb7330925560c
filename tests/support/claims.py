"""What a lesson's step or a preset gives once it has run, for any seed."""

from functools import cache, cached_property

import numpy as np

from fitscope.presets.files import load_preset
from fitscope.presets.lessons import load_lesson
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.presets.studies import plan

SEEDS = (1, 2, 3, 4, 5)
"""A general claim must hold on each of these, as well as on the seed that is shown."""


class Outcome:
    """An experiment with some keys changed. Its run and its study happen when first asked for.

    Without a history of its losses, a network's run takes a third of the time.
    """

    def __init__(self, experiment, changes=None, *, history=True):
        self._has_history = history
        self.experiment = experiment.with_values(changes or {})

    def changed(self, changes):
        return Outcome(self.experiment, changes, history=self._has_history)

    def seeds(self, seeds=SEEDS):
        """Return this outcome, and the same experiment's with each other seed."""
        return [self, *(self.changed({"seed": seed}) for seed in seeds)]

    @cached_property
    def compared(self):
        """The outcome of each run of view.compare."""
        entries = self.experiment.get("view.compare")
        return [self.changed({k: v for k, v in e.items() if k != "label"}) for e in entries]

    @cached_property
    def result(self):
        prepared = prepare(self.experiment)
        run = prepared.start(history=self._has_history)
        run.advance()
        return Result(prepared, run)

    @cached_property
    def study(self):
        *_, last = plan(self.experiment).run()
        return last

    run = property(lambda self: self.result.run)
    model = property(lambda self: self.result.model)
    history = property(lambda self: self.run.history)
    train = property(lambda self: self.result.scores["train"])
    valid = property(lambda self: self.result.scores["validation"])

    @property
    def diagnosis(self):
        return self.result.diagnosis.message if self.result.diagnosis else ""

    def column(self, key):
        """Return one column of the study's rows."""
        return np.array([row[key] for row in self.study.rows])


def answers(lesson, *, history=True):
    """Return the outcome of each step, as it is once its answer shows."""
    return [Outcome(step.revealed, history=history) for step in load_lesson(lesson).steps]


def questions(lesson, *, history=True):
    """Return the outcome of each step's experiment before `reveal` changes it."""
    return [Outcome(step.experiment, history=history) for step in load_lesson(lesson).steps]


@cache
def _goal_of(lesson, index):
    return load_lesson(lesson).steps[index].goal


def meets_goal(lesson, index, outcome):
    result = outcome.result.as_json()
    return all(e.evaluate(result).holds for e in _goal_of(lesson, index).expectations)


def preset(name, changes=None):
    return Outcome(load_preset(name), changes)
