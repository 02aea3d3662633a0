"""A table that was printed into a CI server's log, with a prefix on each line."""

import re
from collections.abc import Iterator
from functools import cached_property

from results.parsers.document import Document
from results.parsers.terminal import plain, unlogger

_OPENING = 20_000  # Characters.
_NUMBER_CELL = re.compile(r"(?:^|[,;|\t]|  ) ?\"?-?[\d.]+\"? ?(?:$|[,;|\t]|  )")
_NAMES = re.compile(r"[^\W\d].*(?:[,;|\t]|  ).*[^\W\d]")


class Unlogged(Document):
    def __init__(self, logged: Document) -> None:
        super().__init__(logged.name, logged.open, logged.answers, logged.limits)
        self._logged, self._strip = logged, unlogger(logged.head)

    @cached_property
    def head(self) -> str:
        return self._strip(self._logged.head)

    def blocks(self) -> Iterator[str]:
        return map(self._strip, self._logged.blocks())


def in_a_log(document: Document) -> bool:
    """Rows may begin with a time of their own. It is a logger's only if the header has one too."""
    opening = plain(document.head[:_OPENING])
    strip = unlogger(opening)
    if strip is plain:
        return False
    lines = opening.split("\n", 100)[:-1]
    for line in lines:
        rest = strip(line)
        if rest != line and _NUMBER_CELL.search(rest):
            break
        if rest != line and _NAMES.search(rest):
            return all(strip(each) != each for each in lines if each.strip())
    return False
