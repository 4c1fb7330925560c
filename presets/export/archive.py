"""A model file's container: a zip of one JSON header and plain .npy arrays. Nothing is pickled."""

import io
import json
import math
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from fitscope.solvers.common.errors import InputError

from ..result import json_text

FORMAT = 2
HEADER = "model.json"
MAX_BYTES = 4_000_000_000
MAX_HEADER_BYTES = 50_000_000
MAX_INFLATION = 100

Arrays = Mapping[str, NDArray[Any]]

# What zipfile, json and NumPy raise on bytes that are not what they claim to be.
_DAMAGE_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError),
    *(KeyError, TypeError, ValueError, SyntaxError, tokenize.TokenError),
)


def pack(header: Mapping[str, Any], arrays: Arrays) -> bytes:
    """Return the archive's bytes. The same model always gives the same bytes."""
    if sum(array.nbytes for array in arrays.values()) > MAX_BYTES:
        raise InputError(f"The model is over the limit of {MAX_BYTES:,} bytes. Shrink it.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        text = json_text({"format": FORMAT, **header}, indented=True)
        archive.writestr(zipfile.ZipInfo(HEADER), text)
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            entry.file_size = array.nbytes
            with archive.open(entry, "w") as stream:
                npy.write_array(stream, np.asarray(array, order="C"), (1, 0), allow_pickle=False)
    return buffer.getvalue()


def unpack(path: Path) -> tuple[dict[str, Any], Arrays]:
    """Read an archive's header and arrays, refusing one that is damaged or too large."""
    try:
        size, stream = path.stat().st_size, path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            entries = {entry.filename: entry for entry in archive.infolist()}
            limit = min(MAX_BYTES, MAX_INFLATION * size)
            total = sum(entry.file_size for entry in entries.values())
            if total > limit or entries[HEADER].file_size > MAX_HEADER_BYTES:
                raise InputError(
                    f"{path} unpacks to {total:,} bytes, more than a model file of its size may. "
                    "Use the file as fitscope saved it."
                )
            header = json.loads(_content(archive, entries.pop(HEADER)))
            _check_format(path, header["format"])
            return header, {
                name.removesuffix(".npy"): _array(_content(archive, entry))
                for name, entry in entries.items()
            }
    except InputError:
        raise
    except _DAMAGE_ERRORS:
        raise InputError(
            f"{path} is not a fitscope model, or it is damaged. Make one with --save FILE."
        ) from None


def _check_format(path: Path, version: object) -> None:
    if type(version) is not int or version < 1:
        raise ValueError
    if version > FORMAT:
        raise InputError(
            f"{path} has the newer format {version}, and this fitscope reads up to {FORMAT}. "
            "Upgrade fitscope."
        )


def _content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Read an entry. Only these two compression methods stop at the requested size."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)


def _array(content: bytes) -> NDArray[Any]:
    """Parse a .npy file. np.load would allocate whatever shape the header claims."""
    stream = io.BytesIO(content)
    npy.read_magic(stream)
    shape, fortran, dtype = npy.read_array_header_1_0(stream)
    n_bytes = math.prod(shape) * dtype.itemsize
    if dtype.kind not in "fiub" or stream.tell() + n_bytes != len(content):
        raise ValueError
    values = np.frombuffer(content, dtype, offset=stream.tell())
    return values.reshape(shape, order="F" if fortran else "C")
