"""The files of an OpenSSH server that lets this user in with a key of its own."""

import os
import shutil
import subprocess
from pathlib import Path

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


def configure_server(folder, more=""):
    """Write the keys and `sshd_config`, and return the options with which a client logs in."""
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qN", "", "-ted25519", "-f", folder / key], check=True)
    (folder / "sshd_config").write_text(
        f"HostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nPidFile none\n"
        f"StrictModes no\nPasswordAuthentication no\n{more}"
    )
    if os.geteuid() == 0:  # Debian's service makes this, and root's sshd needs it
        Path("/run/sshd").mkdir(exist_ok=True)
    subprocess.run([SSHD, "-t", "-f", folder / "sshd_config"], check=True)
    options = ("StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR")
    return ["-F", "none", "-i", str(folder / "user"), *(f"-o{option}" for option in options)]
