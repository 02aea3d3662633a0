"""ZIP and tar files as lists of members. A member's path is only ever text."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import IO, Any

from results.parsers import registry
from results.parsers.document import Document
from results.parsers.errors import ParseError

DAMAGE = (
    OSError, EOFError, ValueError, RuntimeError, OverflowError,
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError,
)  # fmt: skip
CHUNK = 2**20
_MB = 2**20
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_LITTER = re.compile(
    r"(^|/)(__MACOSX|\.git|\.svn|\$RECYCLE\.BIN)/"
    r"|(^|/)(\.DS_Store|Thumbs\.db|desktop\.ini|(\._|~\$|\.~lock\.)[^/]*)$",
    re.IGNORECASE,
)
_NOT_A_FILE = "It is a link or a device. Pack the file itself."
_OFFICE_PARTS = {"[content_types].xml", "xl/workbook.xml", "mimetype"}
# Folders and litter do not count as files, but there must be an end to them.
_ENTRIES_PER_FILE = 10


@dataclass(frozen=True, slots=True)
class ArchiveLimits:
    members: int
    unpacked_bytes: int


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    size: int
    open: Callable[[], Any]  # Only until the next member is asked for.
    problem: str = ""
    is_folder: bool = False


def clean_path(path: str) -> str:
    return "/".join(part for part in re.split(r"[\\/]", path) if part not in ("", ".", ".."))


def shared_folders(paths: Sequence[str]) -> list[str]:
    """The folders that are around all of them."""
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]


def is_litter(path: str) -> bool:
    return bool(_LITTER.search(clean_path(path)))


def is_archive(document: Document) -> bool:
    """Workbooks and some tools' results are ZIP files too, but each is one document."""
    try:
        with document.open() as stream:
            if not _is_zip(stream):
                return bool(_decompressed(stream).read(512)[257:262] == b"ustar")
    except DAMAGE:
        return False
    try:
        with document.open() as stream, zipfile.ZipFile(stream) as archive:
            names = {name.lower() for name in archive.namelist()}
    except DAMAGE:
        return document.name.lower().endswith(".zip")
    owned = (p.owns_zip and p.owns_zip(document, names) for p in registry.parsers().values())
    return names.isdisjoint(_OFFICE_PARTS) and not any(owned)


def entries(document: Document, limits: ArchiveLimits) -> Iterator[Entry]:
    files = size = 0
    with _refusing_damage(), document.open() as stream:
        found = _zip_entries(stream) if _is_zip(stream) else _tar_entries(stream)
        for count, member in enumerate(found, 1):
            wanted = not member.is_folder and not is_litter(member.path)
            files, size = files + wanted, size + member.size
            _check(max(files, count // _ENTRIES_PER_FILE), size, limits)
            if wanted:
                yield member


def _check(files: int, size: int, limits: ArchiveLimits) -> None:
    if files > limits.members:
        raise ParseError(
            f"The archive holds more than the limit of {limits.members:,} members. "
            "Split it, or raise BENCHSITE_MAX_ARCHIVE_MEMBERS."
        )
    if size > limits.unpacked_bytes:
        raise ParseError(
            f"The archive unpacks to more than the limit of {limits.unpacked_bytes // _MB:,} MB. "
            "Split it, or raise BENCHSITE_MAX_UNPACKED_MB."
        )


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise ParseError(
            f"The archive is damaged or cut short ({str(error)[:100]}). Pack and send it again."
        ) from None


def _is_zip(stream: IO[bytes]) -> bool:
    magic = stream.read(4)
    stream.seek(0)
    return magic in (b"PK\x03\x04", b"PK\x05\x06")


def _zip_entries(stream: IO[bytes]) -> Iterator[Entry]:
    with zipfile.ZipFile(stream) as archive:
        for entry in archive.infolist():
            problem = ""
            if entry.flag_bits & 1:
                problem = "It is protected by a password. Pack it without one."
            elif stat.S_ISLNK(entry.external_attr >> 16):
                problem = _NOT_A_FILE
            elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # The other methods cannot be unpacked in bounded memory.
                problem = "It is compressed in an unusual way. Pack it as an ordinary ZIP."
            path, is_folder = _zip_name(entry), entry.filename.endswith(("/", "\\"))
            opener = partial(archive.open, entry)
            yield Entry(clean_path(path), entry.file_size, opener, problem, is_folder)


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 names without saying so."""
    try:
        return entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _tar_entries(stream: IO[bytes]) -> Iterator[Entry]:
    source = _SmallReads(_decompressed(stream))
    with tarfile.open(fileobj=source, mode="r:", errors="replace") as archive:  # type: ignore[call-overload]
        for entry in archive:
            problem = "" if entry.isfile() else _NOT_A_FILE
            opener = partial(archive.extractfile, entry)
            yield Entry(clean_path(entry.name), max(entry.size, 0), opener, problem, entry.isdir())
        # The tar reader takes a damaged or missing header for the end. The real end is zeros.
        source.seek(archive.offset)
        ending = source.read(CHUNK)
        if not ending or any(ending):
            raise tarfile.ReadError("its list of files breaks off")


def _decompressed(stream: IO[bytes]) -> Any:
    magic = stream.read(6)
    stream.seek(0)
    opener = next((o for start, o in _COMPRESSIONS.items() if magic.startswith(start)), None)
    return opener(stream) if opener else stream


class _SmallReads:
    """The tar reader would load a header of any claimed size into memory."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 2 * CHUNK:
            raise tarfile.ReadError("a header is far too large")
        return self._stream.read(size)
