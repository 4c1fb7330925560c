"""Write files atomically, and overwrite none unless asked to."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from fitscope.solvers.common.errors import InputError


def check_writable(path: Path, force: bool = False) -> None:
    """Raise now what `write_atomically` would raise later, without creating anything."""
    try:
        _refuse_to_replace(path, force)
        nearest = next(folder for folder in path.absolute().parents if os.path.lexists(folder))
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise _cannot_write(path, error) from None


def write_atomically(path: Path | str, content: str | bytes, force: bool = False) -> None:
    """Write text as UTF-8, or bytes, making any missing folders."""
    path = Path(path)
    check_writable(path, force)
    target = path.resolve()  # a link keeps pointing at the file
    temporary = target.with_name(f".fitscope-{secrets.token_hex(8)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as stream:
            stream.write(content.encode(errors="replace") if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        _refuse_to_replace(path, force)
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def _refuse_to_replace(path: Path, force: bool) -> None:
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not an ordinary file"
        raise InputError(f"Cannot write {path}: it is {kind}. Choose another name.")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} already exists. Choose another name, or overwrite with --force.")


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}. Choose another place.")
