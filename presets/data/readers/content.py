"""The bytes of a table, taken out of any compression or archive, within the size limits."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from fitscope.solvers.common.errors import InputError

from ..loaded_data import Progress
from ..names import find_name, format_names
from ..paths import expand_home
from .file_bytes import file_version, read_bytes
from .limits import check_size

ZIP = b"PK\x03\x04"
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
"""A zip file with one of these is a workbook, or another office document."""
_NO_TABLE = re.compile(
    r"(.*/)?(__MACOSX/.*|\.[^/.][^/]*/.*|(\.|~\$)[^/]*|thumbs\.db|desktop\.ini|index"
    r"|_(success|committed|started|metadata|common_metadata)[^/.]*"  # what Spark adds
    r"|(read[-_ ]?me|licen[cs]e|copying|notice|changelog|citation|(data[-_ ])?description)"
    r"(?![-_ ][^/]*\.(csv|tsv|parquet|jsonl?|arff|xlsx)\b)"  # license_plates.csv is a table
    r"([-_ .][^/]*)?|[^/]*\.(md|rst|pdf|docx?|rtf|html?|png|jpe?g|names|info|py|r|ipynb))",
    re.I,
)
_START_BYTES = 100_000
_PIECE_BYTES = 1 << 20
_MAX_KEPT_BYTES = 1 << 26
"""More unpacked data than this is not kept, but unpacked again whenever it is read."""
_MAX_LAYERS = 4


@dataclass(frozen=True)
class Content:
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int
    """The number of bytes. For a compressed file that is streamed, the number before unpacking."""
    notes: tuple[str, ...] = ()
    is_packed: bool = False
    """It is unpacked as it is read, so going back in it is slow."""

    @cached_property
    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(_START_BYTES)

    def pieces(self, size: int = _PIECE_BYTES) -> Iterator[bytes]:
        with self.open() as stream:
            yield from iter(partial(stream.read, size), b"")

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def count(self, character: bytes) -> int:
        return sum(count_byte(piece, character) for piece in self.pieces())


def count_byte(piece: bytes, character: bytes) -> int:
    """Count a character, several times as fast as `bytes.count` does."""
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == character[0]))


def open_content(path: str, member: str, progress: Progress) -> Content:
    """Open a file or a pipe, and unpack it. `member` chooses among the files of an archive."""
    content = _on_disk(path) if file_version(path) else in_memory(read_bytes(path))
    for _ in range(_MAX_LAYERS):
        inner = _decompressed(content) or _archived(content, member)
        if inner is None:
            return content
        content = _measured(inner, progress)
    raise InputError("This is an archive within several others. Unpack it first.")


def open_unlimited(path: str) -> Content:
    """Open a file of any size, to be read piece by piece as often as needed."""
    if not file_version(path, is_limited=False):
        raise InputError("data.stream reads a table many times, so it needs a file, not a pipe.")
    content = _decompressed(_on_disk(path)) or _on_disk(path)
    if content.start.startswith(ZIP) or _is_tar(content):
        raise cannot_stream("an archive or a workbook")
    return content


def cannot_stream(what: str) -> InputError:
    return InputError(
        f"data.stream reads delimited text, JSON Lines, Parquet and Arrow, and this is {what}. "
        "Save the table in one of those, or remove data.stream."
    )


def _on_disk(path: str) -> Content:
    file = expand_home(path)
    return Content(lambda: file.open("rb"), file.stat().st_size)


def in_memory(data: bytes, notes: tuple[str, ...] = ()) -> Content:
    return Content(lambda: io.BytesIO(data), len(data), notes)


def _is_tar(content: Content) -> bool:
    return content.start[257:265] in (b"ustar\x0000", b"ustar  \x00")


@contextmanager
def _unpacking(content: Content, unpack: Callable[[IO[bytes]], Any]) -> Iterator[Any]:
    try:
        with content.open() as packed, unpack(packed) as unpacked:
            yield unpacked
    except (EOFError, OSError, BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError) as error:
        if getattr(error, "filename", None):  # the file itself cannot be opened
            raise
        raise InputError(
            "This is a damaged or incomplete archive or workbook. Download or save it again."
        ) from None


def _decompressed(content: Content) -> Content | None:
    for signature, unpack in _COMPRESSIONS.items():
        if re.match(signature, content.start):
            return Content(partial(_unpacking, content, unpack), content.size, content.notes, True)
    return None


def _archived(content: Content, member: str) -> Content | None:
    """Return the table in a zip or tar archive, or None if this is no such archive."""
    unpack: Callable[[IO[bytes]], Any]
    if _is_tar(content):
        unpack = lambda stream: tarfile.open(fileobj=stream, mode="r:")  # noqa: E731, SIM115
        with _unpacking(content, unpack) as archive:
            sizes = {entry.name: entry.size for entry in archive if entry.isfile()}
    elif content.start.startswith((ZIP, b"PK\x05\x06")):
        with _unpacking(content, unpack := _open_zip) as archive:
            sizes = {e.filename: e.file_size for e in archive.infolist() if not e.is_dir()}
        if _DOCUMENT_PARTS & sizes.keys():
            return None
    else:
        return None
    name = _choose_member(sizes, member)
    check_size(bytes=sizes[name])

    @contextmanager
    def open_member() -> Iterator[IO[bytes]]:
        with _unpacking(content, unpack) as archive:
            try:
                yield archive.open(name) if unpack is _open_zip else archive.extractfile(name)
            except RuntimeError:
                raise InputError(
                    "The archive has a password, or a rare kind of compression. Unpack it first."
                ) from None

    note = f"Read {format_names([PurePosixPath(name).name])} from the archive."
    return Content(open_member, sizes[name], (*content.notes, note))


def _open_zip(stream: IO[bytes]) -> ZipFile:
    try:
        return ZipFile(stream)
    except (ValueError, NotImplementedError):  # from a damaged directory
        raise BadZipFile from None


def _choose_member(sizes: dict[str, int], wanted: str) -> str:
    names = list(sizes)
    paths = {name: name.replace("\\", "/") for name in names}  # PowerShell writes backslashes
    tables = [name for name in names if sizes[name] and not _NO_TABLE.fullmatch(paths[name])]
    if wanted:
        by_ending = [name for name in names if f"/{paths[name]}".endswith(f"/{wanted}")]
        if len(by_ending) == 1:
            return by_ending[0]
        return names[find_name("file in the archive", wanted, names)]
    if len(tables) == 1:
        return tables[0]
    if not tables:
        found = f"only {format_names(names, 12)}" if names else "no file"
        raise InputError(f"The archive holds no table: it has {found}. Check how it was made.")
    raise InputError(
        f"The archive holds {len(tables):,} files that may be tables: {format_names(tables, 12)}. "
        "Choose one with data.member."
    )


def _measured(content: Content, progress: Progress) -> Content:
    """Check the unpacked size against the limit, and keep the bytes if they are few."""
    kept, size = list[bytes](), 0
    for piece in content.pieces():
        size += len(piece)
        check_size(bytes=size)
        if size <= _MAX_KEPT_BYTES:
            kept.append(piece)
        progress("Unpacking", 0)
    if size > _MAX_KEPT_BYTES:
        return Content(content.open, size, content.notes, is_packed=True)
    return in_memory(b"".join(kept), content.notes)
