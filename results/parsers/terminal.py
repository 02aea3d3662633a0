"""What a terminal, a logger or a mail adds to a tool's output."""

import re
from collections.abc import Callable
from functools import lru_cache, partial, reduce

from results.parsers.texts import mentions

_ESCAPE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_QUOTE = re.compile(r"^(?:[ \t]*+(?:>|// |#{2,6} ))++", re.M)
_DAY = r"\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d?[-/.]\w{1,3}[-/.]\d{2,4},? |(?:[A-Z][a-z]{2} ){1,2} ?\d\d? "
_MOMENT = (
    rf"(?:{_DAY})?\d\d?:\d\d:\d\d(?:[.,]\d{{1,9}})?(?: [AP]M)?"
    r"(?:Z| ?[-+]\d\d:?\d\d| (?:UTC|GMT|[A-Z]{1,2}[ESD]T))?(?: \d{4}(?=\]))?"
)
_LEVEL = "(?:INFO|DEBUG|TRACE|NOTICE|WARN|WARNING|STDOUT)"
_STAMP = re.compile(
    r"^(?:[^\t\n]{1,80}\t){0,2}"  # A job's and a step's name, in a log fetched from a CI server.
    rf"(?:\[{_MOMENT}\](?:[ A-Za-z]?:)?|\[ *\d{{1,10}}\.\d{{3,9}}\]|{_MOMENT}(?::| [-|](?= |$))?)"
    rf"(?: \d\d[OE]\+?| +(?:\[{_LEVEL} ?\]|{_LEVEL}(?::| [-|](?= |$))?)| stdout F)?"
    r"(?:([ \t]+)|$)",
    re.M,
)
_CLOCK = re.compile(r":\d\d:\d\d")  # Far quicker to look for than a whole stamp.
# A container, machine, program or build step.
_TAG = re.compile(
    r"[ \t]*+(?:\[[^\]\n]{1,80}\]:?|[\w./@-]{1,60}(?: [\w./@-]{1,60})?(?:\[\d+\])?(?::| +\|))"
    r"(?=[ \t]|$)"
)
_VALUE = re.compile(r"\s*+\d(?![\d/:. -]{0,30}[,;][^\n]*[,;])")  # Not a row of a table.
_SAMPLE = 100_000  # Characters.
_FEWEST_TAGGED = 5
_LONGEST_LINE = 1000


def plain(text: str) -> str:
    """The text without colour and cursor codes."""
    return _ESCAPE.sub("", text) if "\x1b" in text else text


def unlogged(text: str) -> str:
    """Plain text without what a CI server or a logger puts before each line."""
    return unlogger(text)(text)


def unlogger(opening: str) -> Callable[[str], str]:
    """`unlogged` for the lines of a stream, whose opening shows what is put before them."""
    return _unlogger(opening[:_SAMPLE])


@lru_cache(8)  # Every reader that looks at a file asks.
def _unlogger(opening: str) -> Callable[[str], str]:
    steps: list[Callable[[str], str]] = [plain]
    sample = plain(opening)
    for tags_left in (2, 1, 0):
        # Indentation is kept, since some reports are read by their columns.
        gaps = _STAMP.findall(sample) if _CLOCK.search(sample) or "]" in sample else []
        if margin := min(map(len, filter(None, gaps)), default=0):
            steps.append(partial(_STAMP.sub, partial(_indent, margin)))
            sample = steps[-1](sample)
        if not tags_left or not (tag := _common_tag(sample)):
            break
        steps.append(partial(re.compile(rf"^{re.escape(tag)}[ \t]?", re.M).sub, ""))
        sample = steps[-1](sample)
    return partial(reduce, lambda text, step: step(text), steps) if steps[1:] else plain


def unquoted(text: str) -> str:
    """The same, and without the marks of a quotation in an e-mail or a comment."""
    return _without_quotes(unlogged(_without_quotes(plain(text))))


def _without_quotes(text: str) -> str:
    return _QUOTE.sub("", text) if mentions(text, ">", "// ", "## ") else text


def margin_like(prefix: str) -> re.Pattern[str]:
    """Matches what a logger put before one line at the start of the others, whatever the time."""
    parts = re.findall(r"\s+|\d+|[A-Z][a-z]{2}\b|.", prefix.strip()[:200])
    kinds = (r"\s+", r"\d+", r"[A-Z][a-z]{2}")
    shapes = (next((k for k in kinds if re.fullmatch(k, p)), re.escape(p)) for p in parts)
    return re.compile(rf"^\s*+{''.join(shapes)}")


def _indent(margin: int, stamp: re.Match[str]) -> str:
    return (stamp[1] or "")[margin:]


def _common_tag(text: str) -> str:
    """A report has such words too, so only one that heads nearly every line is a logger's.

    The lines of several machines in one log keep their tags, and so are never mixed.
    """
    lines = list(filter(str.strip, text[:_SAMPLE].split("\n", 300)[:300]))
    # In sorted order, what heads most lines heads the middle one.
    if not lines or not (tag := _TAG.match(sorted(lines)[len(lines) // 2])):
        return ""
    tagged = [line for line in lines if line.startswith(tag[0])]
    # Before a bare number it is the name of a value.
    count = sum(not _VALUE.match(line, tag.end()) for line in filter(_TAG.match, tagged))
    return tag[0] if count >= _FEWEST_TAGGED and len(tagged) >= 0.8 * len(lines) else ""


def short_lines(text: str) -> list[str]:
    """A report's lines, unindented, and cut to a length that is safe to match patterns against."""
    return [line.strip()[:_LONGEST_LINE] for line in unlogged(text).split("\n")]
