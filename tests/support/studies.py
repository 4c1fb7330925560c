"""Studies run to their end."""

import numpy as np

from fitscope.presets.experiment import Experiment
from fitscope.presets.studies import plan


def last(results):
    *_, result = results
    return result


def studied(kind, values, executor=None):
    return last(plan(Experiment().with_values(values), kind).run(executor))


def column(result, key):
    return np.array([row[key] for row in result.rows], dtype=float)
