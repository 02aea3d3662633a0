"""The date in a name such as 2026-04, "Apr 2026" or "KB5034129, 9 Jan 2024"."""

import re
from datetime import date
from functools import lru_cache

_NAMES = "january february march april may june july august september october november december"
MONTHS = {word: n for n, name in enumerate(_NAMES.split(), 1) for word in (name, name[:3])}
MONTHS["sept"] = 9
_WORD = rf"(?<![a-z])(?P<word>{'|'.join(MONTHS)})(?![a-z])\.?"
_YEAR = r"(?P<year>20\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_GAP = "[-_/., ]{0,2}"
_FORMS = tuple(
    re.compile(rf"(?<!\d)(?<!\d\.){form}(?!\d)")
    for form in (
        rf"{_YEAR}(?P<mark>[-_/.])(?P<month>\d\d?)(?P=mark){_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_YEAR}{_GAP}{_WORD}(?:{_GAP}{_DAY})?",
        rf"{_WORD}{_GAP}{_DAY}[-_/., ]{{1,2}}{_YEAR}",
        rf"(?:(?<![a-z]){_DAY}{_GAP})?{_WORD}{_GAP}{_YEAR}",
        rf"{_DAY}\.(?P<month>\d\d?)\.{_YEAR}",
        rf"{_YEAR}[-_/.](?P<month>\d\d)",
        rf"^{_YEAR}[-/](?P<month>\d)$",
        rf"(?<!\d[-/_])(?P<month>\d\d?)[-/.]{_YEAR}",
        rf"{_YEAR}{_GAP}q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4]){_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}w(?P<week>\d\d?)",
        rf"^{_WORD}(?:-| ?')(?P<year>[12]\d)$",  # What a spreadsheet makes of 2026-04.
    )
)


@lru_cache(4096)
def date_in(name: str) -> date | None:
    """A month stands for its first day. 03/04/2026 gives none, since it could be either."""
    for form in _FORMS:
        if match := form.search(name.casefold()):
            try:
                return _date_of({part: text for part, text in match.groupdict().items() if text})
            except ValueError:
                continue
    return None


def _date_of(parts: dict[str, str]) -> date:
    year = 2000 + int(parts["year"]) % 100
    if "week" in parts:
        return date.fromisocalendar(year, int(parts["week"]), 1)
    if "quarter" in parts:
        return date(year, 3 * int(parts["quarter"]) - 2, 1)
    month = MONTHS[parts["word"]] if "word" in parts else int(parts["month"])
    return date(year, month, int(parts.get("day", 1)))
