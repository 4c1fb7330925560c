"""Whether a multiplexer such as tmux stands between the app and the terminal, and who attached."""

import os
import subprocess
from contextlib import suppress

VARIABLES = {"TMUX", "STY", "ZELLIJ", "DVTM"}  # STY is GNU screen's
TERM_PREFIXES = ("tmux", "screen", "dvtm")  # TERM alone survives sudo and a further hop of SSH
TMUX_TIMEOUT = 1.0


def is_in_multiplexer() -> bool:
    has_variable = any(os.environ.get(name) for name in VARIABLES)
    return has_variable or os.environ.get("TERM", "").startswith(TERM_PREFIXES)


def is_tmux_attached_over_ssh() -> bool:
    """Ask tmux about its latest client, since a pane keeps the environment that it began with."""
    with suppress(OSError, subprocess.TimeoutExpired):
        answer = subprocess.run(
            ["tmux", "show-environment", "SSH_CONNECTION"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TMUX_TIMEOUT,
        )
        return answer.stdout.startswith(b"SSH_CONNECTION=")
    return False
