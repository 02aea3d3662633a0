"""HTML for the cells of large tables, where templates take most of a page's time."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape

from django.utils.safestring import SafeString

_escaped = lru_cache(1024)(escape)  # Most of a row's words are those of the row above.


def html(pattern: str, *parts: object) -> SafeString:
    """Like format_html, with less overhead: every part is escaped unless it is marked safe."""
    escaped = [part if isinstance(part, SafeString) else _escaped(str(part)) for part in parts]
    return SafeString(pattern.format(*escaped))


def joined(pieces: Iterable[SafeString]) -> SafeString:
    return SafeString("".join(pieces))
