import json
import subprocess
import sys

from support import kernel_use

from fitscope.solvers import warmup
from fitscope.solvers.core.registry import registry
from fitscope.solvers.plugin import ModelSpec
from fitscope.solvers.testing.cases import Combination


def fresh_process(*arguments):
    command = [sys.executable, "-P", kernel_use.__file__, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_after_warming_up_a_fresh_process_compiles_nothing(tmp_path):
    warmed, worked = fresh_process("warm", tmp_path), fresh_process("work")
    assert worked["compiled"] == []
    # Other tests fill the same cache, so it must be the warm-up itself that reached each kernel.
    assert worked["used"]
    assert set(worked["used"]) - set(warmed["used"]) == set()


def test_a_failing_plugin_is_named_and_only_a_clean_pass_is_remembered(tmp_path, monkeypatch):
    broken = ModelSpec("broken", "", start=lambda problem, settings: 1 / 0)
    trials = [Combination(name, "auto", "none", 2) for name in ("broken", "naive-bayes")]
    monkeypatch.setitem(registry().models, "broken", broken)
    monkeypatch.setattr(warmup, "cache_root", lambda: tmp_path)
    monkeypatch.setattr(warmup, "_trials", lambda: ((each, each.sample()) for each in trials))
    shown = []

    def warm_up():
        return warmup.warm_up(lambda name, fraction: shown.append(name))

    (message,) = warm_up()
    assert "broken" in message and "ZeroDivisionError" in message
    del trials[0]
    assert warm_up() == warm_up() == []
    assert shown == ["broken", "naive-bayes", "naive-bayes"]
