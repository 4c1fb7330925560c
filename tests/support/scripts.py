"""Running an exported scikit-learn script."""

import numpy as np


def executed(script):
    """Run the script and return its variables, whether they are the module's or main's."""
    names = {}
    exposed = script.replace("\n\n\n# The rows as", "\n    globals().update(locals())\n\n\n# The")
    exec(compile(exposed.encode(), "script.py", "exec"), names)
    return names


def assert_same_rows(names, prepared):
    for name, rows in prepared.sets.items():
        np.testing.assert_allclose(names["X"][names[name]], rows.X, rtol=1e-13, atol=1e-13)
        np.testing.assert_allclose(names["y"][names[name]], rows.y, rtol=1e-13, atol=1e-13)
        if rows.sample_weight is not None:
            np.testing.assert_array_equal(names["weights"][names[name]], rows.sample_weight)
