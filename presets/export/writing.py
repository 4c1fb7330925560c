"""Write files atomically, and overwrite none unless asked to."""

import os
import tempfile
from pathlib import Path

from fitscope.solvers.common.errors import InputError

from .drafts import draft_of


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
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft_of(target) as draft:
            with draft.open("xb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            _refuse_to_replace(path, force)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise _cannot_write(path, error) from None


def _refuse_to_replace(path: Path, force: bool) -> None:
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not an ordinary file"
        raise InputError(f"Cannot write {path}: it is {kind}. Choose another name.")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} already exists. Choose another name, or overwrite with --force.")


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}. Choose another place.")
