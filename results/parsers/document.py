"""The one place where bytes become text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, Any, Self

import chardet

from results.parsers.errors import ParseError

HEAD_SIZE = 2**20
_BLOCK_SIZE = 2**15
_LINE = re.compile(r".+\n?|\n")
_LINES_ALWAYS_ALLOWED = 1_000_000
# Unicode and Windows' code pages. With those of DOS too, "µs" and "®" are misread.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030", "big5"),
)
_ASCII_LINE = re.compile(rb"^[^\0\n\x80-\xff]++$\n?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Limits:
    values: int = 2_000_000
    series_points: int = 100_000_000
    nesting: int = 100
    unpacked_bytes: int = 2 * 2**30

    def check_values(self, count: int) -> None:
        if count > self.values:
            raise ParseError(
                f"The file holds more than the limit of {self.values:,} values. "
                "Split it, or raise BENCHSITE_MAX_VALUES."
            )

    def check_lines(self, count: int) -> None:
        """A report takes many times its size in memory before its values can be counted."""
        if count > (most := max(self.values, _LINES_ALWAYS_ALLOWED)):
            raise ParseError(
                f"The report is longer than the limit of {most:,} lines. "
                "Split it, or raise BENCHSITE_MAX_VALUES."
            )

    def check_points(self, count: int) -> None:
        if count > self.series_points:
            raise ParseError(
                f"The file is over the limit of {self.series_points:,} series points. "
                "Split it, or raise BENCHSITE_MAX_SERIES_POINTS."
            )


class Document:
    """A file to be parsed, with people's answers to earlier questions about it.

    Its text has LF line ends, plain spaces for no-break ones, and no byte order marks.
    """

    def __init__(
        self,
        name: str,
        opener: Callable[[], IO[bytes]],
        answers: Mapping[str, Any] | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.name = name
        self.open = opener
        self.answers = answers or {}
        self.limits = limits or Limits()

    @classmethod
    def from_bytes(
        cls, data: bytes, name: str = "", answers: Mapping[str, Any] | None = None
    ) -> Self:
        return cls(name, lambda: io.BytesIO(data), answers)

    @classmethod
    def from_path(cls, path: Path, answers: Mapping[str, Any] | None = None) -> Self:
        return cls(path.name, lambda: path.open("rb"), answers)

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_SIZE)

    @cached_property
    def head(self) -> str:
        """The first megabyte, which is all that detection may look at."""
        with self._open_text() as stream:
            return _tidy(stream.read(HEAD_SIZE))

    @cached_property
    def text(self) -> str:
        blocks, lines = [], 0
        for block in self.blocks():
            lines += block.count("\n")
            self.limits.check_lines(lines)
            blocks.append(block)
        return "".join(blocks)

    def blocks(self) -> Iterator[str]:
        """The text as a stream, many whole lines at a time."""
        if len(self.head_bytes) < _BLOCK_SIZE:
            yield self.head
            return
        with self._open_text() as stream:
            while block := stream.read(_BLOCK_SIZE) + stream.readline():
                yield _tidy(block)

    def lines(self) -> Iterator[str]:
        """The text as a stream, line ends included."""
        return chain.from_iterable(map(_LINE.findall, self.blocks()))

    @cached_property
    def _encoding(self) -> str:
        if not (sample := self._sample()):
            return "utf-8"
        found = chardet.detect(sample, include_encodings=_ENCODINGS)
        marks = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        if (found["encoding"] or "").lower() == "utf-16" and not self.head_bytes.startswith(marks):
            raise ParseError(
                "The file changes to UTF-16 part of the way through, as when PowerShell appends "
                "to another program's file. Save each part by itself."
            )
        return found["encoding"] or "cp1252"  # None is for bytes that look like no text.

    def _sample(self) -> bytes:
        """The first lines that are not plain ASCII, however late. The rest would drown them."""
        with self.open() as stream:
            while block := stream.read(HEAD_SIZE) + stream.readline(HEAD_SIZE):
                if not block.isascii() or b"\0" in block:
                    return _ASCII_LINE.sub(b"", block)
        return b""

    def _open_text(self) -> IO[str]:
        return io.TextIOWrapper(self.open(), self._encoding, errors="replace")


def _tidy(text: str) -> str:
    if text.isascii():
        return text
    return text.replace("\ufeff", "").replace("\u00a0", " ").replace("\u202f", " ")
