import signal
import subprocess
import sys

import pytest
from support.worker import AppStandIn

from fitscope.tui.kiosk import Kiosk
from fitscope.tui.worker import messages

ENDLESS = {"optimizer__name": "sgd", "optimizer__schedule": "constant"}
ENDLESS |= {"stop__tolerance": 0, "stop__max_steps": 10**9}


@pytest.mark.parametrize(("tab", "work"), [("fit", "a run"), ("study", "a study")])
def test_endless_work_stops_with_a_message_and_a_frame(tab, work):
    app = AppStandIn(tab)
    app.send(Kiosk(run_seconds=0.2))
    frame = app.run("line-descent", study__kind="cv", **ENDLESS)
    assert (frame.run_status.status, frame.run_status.study_progress) == ("interrupted", None)
    said = [reply.text for reply in app.replies if isinstance(reply, messages.Notification)]
    assert sum(text.startswith(f"This kiosk stops {work} after 0.2 s") for text in said) == 1


def test_the_kernel_ends_a_process_that_computes_on():
    program = "from fitscope.tui.worker.time_limit import restart_processor_timer as restart\n"
    program += "restart(0.05)\nwhile True: pass"
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == -signal.SIGPROF
