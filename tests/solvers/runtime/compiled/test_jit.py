import os
import subprocess
import sys

CALLER = """
from fitscope.solvers.runtime.compiled import kernel
from callees.inner import constant

@kernel
def outer():
    return constant()
"""
CALLEE = """
from fitscope.solvers.runtime.compiled import kernel

@kernel
def constant():
    return {}
"""


def test_a_kernel_is_compiled_anew_when_a_callee_in_another_folder_changes(tmp_path):
    (tmp_path / "callees").mkdir()
    (tmp_path / "caller.py").write_text(CALLER)
    environment = os.environ | {"FITSCOPE_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-B", "-c", "import caller; print(caller.outer())"]
    for value in (1, 2):
        (tmp_path / "callees" / "inner.py").write_text(CALLEE.format(value))
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert int(output) == value
