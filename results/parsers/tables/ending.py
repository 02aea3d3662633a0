"""Whether a table that ends without a line break was cut inside its last cell.

Nothing in such a file marks the end, so the cell is held against those that should be like it.
"""

import re
from collections.abc import Iterator

from results.parsers.errors import NeedsInput, Question
from results.parsers.tables.dates import is_moment
from results.parsers.tables.durations import is_duration
from results.parsers.tables.fields import PLACE
from results.parsers.tables.headings import ASIDE, SETTING, is_state, role_named
from results.parsers.tables.numbers import is_number, missing_status
from results.parsers.tables.table import Row, Table, fold, quoted

CODE, WHOLE, CUT = "last_line", "whole", "cut"
_DIGITS = re.compile(r"\d[\d.,' ]*(?<! )")
_GROUPS = re.compile(r"[1-9]\d{0,2}(?:[.,' ]\d{3})+")
_MOST_PEERS = 1000


def check_ending(table: Table, last: Row) -> None:
    """Ask if the cell is out of line. With nothing to hold it against, say so."""
    text, role = last.cells[-1], role_named(table.names[-1])
    if len(last.cells) != len(table.names) or role == ASIDE:
        return
    is_figure = _is_figure(text) and role in ("", "value")
    peers = _like_figures(table, last) if is_figure else _labels(table, last)
    if not text and not role and not any(map(_is_figure, peers)):
        return
    if not peers and is_figure and not _decimals(text) and text[-1].isdigit():
        others = [cells[-1] for cells in _others(table, last) if _is_figure(cells[-1])]
        if len(others) > 1 and all(map(_decimals, others)):
            raise _question(table, last, others[-1])
        table.unchecked = last
        table.warn(
            "cut_short",
            f"{table.where(last)}: the file ends in {quoted(text)}, without a line break or a "
            "like value to check it by. Make sure that it was not cut short.",
        )
    elif is_figure and text[-1] in ".,":
        raise _question(table, last, "")
    elif peers and text not in peers and (not is_figure or _lacks_digits(text, peers, table)):
        raise _question(table, last, peers[0])


def question(place: str, text: str, like: str) -> NeedsInput:
    """`like` is a value that this one falls short of."""
    ending = f"ends in {quoted(text)}" if text else "ends before this cell,"
    beside = f", where a like value is {quoted(like)}" if like else ""
    return NeedsInput(
        Question(
            CODE,
            f"{place}: the file {ending} without a line break{beside}. Was it cut short?",
            ((WHOLE, "No, the line is whole"), (CUT, "Yes, leave that line out")),
        )
    )


def _question(table: Table, last: Row, like: str) -> NeedsInput:
    return question(table.where(last, len(table.names) - 1), last.cells[-1], like)


def _is_figure(text: str) -> bool:
    return is_number(text) or is_duration(text)


def _others(table: Table, last: Row) -> Iterator[list[str]]:
    rows = (row.cells for row in table.records() if row.line != last.line)
    return (cells for cells in rows if len(cells) == len(last.cells))


def _labels(table: Table, last: Row) -> list[str]:
    """The other texts of the last column that begin like this one."""
    start = fold(last.cells[-1])
    found = {fold(one): one for *_, one in _others(table, last) if fold(one).startswith(start)}
    return [] if start in found or (start and missing_status(start)) else list(found.values())


def _like_figures(table: Table, last: Row) -> list[str]:
    """Of the same metric in other rows; else beside it in a wide table; else its whole column."""
    roles = list(map(role_named, table.names))
    labels = [n for n, cell in enumerate(last.cells[:-1]) if roles[n] != ASIDE and cell]
    labels = [n for n in labels if roles[n] not in ("", "value") or not _is_figure(last.cells[n])]
    subject = [
        n
        for n in labels
        if roles[n] not in (*PLACE, SETTING, "better", "category", "kind")
        and not (is_state(last.cells[n]) or is_moment(last.cells[n]))
    ]
    by_likeness: dict[int, list[str]] = {}
    column: list[str] = []
    follows = 0
    for cells in _others(table, last):
        if not cells[-1][-1:] or not _is_figure(cells[-1]):
            continue
        if len(column) < _MOST_PEERS:
            column.append(cells[-1])
            follows += 1 if _are_near(*cells[-2:]) else -1
        if all(cells[n].casefold() == last.cells[n].casefold() for n in subject):
            # Another state's value of this test is nearer than this state's of another test.
            shared = (n for n in labels if cells[n] == last.cells[n])
            likeness = sum(10 if roles[n] == SETTING else 1 for n in shared)
            by_likeness.setdefault(likeness, []).append(cells[-1])
    beside = last.cells[-2]
    is_wide = roles[-1] != "value" and not roles[-2] and _is_figure(beside) and follows >= 0
    is_wide &= bool(column) or "metric" in roles or is_state(table.names[-1])
    if is_wide and not (subject and by_likeness):
        return [beside]
    if by_likeness:
        return by_likeness[max(by_likeness)]
    return [] if "metric" in roles else column


def _are_near(one: str, other: str) -> bool:
    return _is_figure(one) and _size(one) <= 3 * _size(other) <= 9 * _size(one)


def _lacks_digits(text: str, peers: list[str], table: Table) -> bool:
    digits, rest = _digits(text), _rest(text)
    if all(len(_rest(peer)) > len(rest) for peer in peers):
        return True  # It stops before a unit, an exponent or a duration's seconds.
    if is_duration(text):
        return False
    sizes = [_size(peer) for peer in peers]
    size, least = _size(text), min(sizes)
    if any("e" in _rest(peer).lower() for peer in peers) and size > 3 * max(sizes):
        return True
    mark = re.search(r"[.,' ](?=\d*$)", digits)
    may_group = mark and (mark[0], table.delimiter) != (".", ",") and not _GROUPS.fullmatch(digits)
    if may_group and all(_GROUPS.fullmatch(_digits(peer)) for peer in peers):
        return True  # 1,2 of 1,234
    lost = min(map(_decimals, peers)) - _decimals(text)
    if lost > 0 and len(re.sub(r"\D", "", digits).lstrip("0")) <= 1:
        return lost > 1 or size < 0.95 * least  # 1 of 1.87, where the decimals matter.
    if _decimals(text) or len(digits) >= min(len(_digits(peer)) for peer in peers):
        return False
    return falls_short(size, least, lacks_decimals=lost > 0)


def falls_short(whole_number: float, least: float, *, lacks_decimals: bool) -> bool:
    """Each digit lost divides a number by ten. The margin leaves room for a true change."""
    return abs(whole_number) < least * (0.75 if lacks_decimals else 0.5)


def _digits(text: str) -> str:
    return match[0] if (match := _DIGITS.search(text)) else ""


def _rest(text: str) -> str:
    """What follows the first number, without its digits."""
    return re.sub(r"[\d., ]", "", text.partition(_digits(text) or text)[2])


def _decimals(text: str) -> int:
    digits = _digits(text)
    match = re.search(r"[.,](\d+)$", digits)
    return len(match[1]) if match and not _is_grouped(digits) else 0


def _is_grouped(digits: str) -> bool:
    marks = re.sub(r"\d", "", digits)
    return bool(_GROUPS.fullmatch(digits)) and len(set(marks)) == 1 and marks != "."


def _size(text: str) -> float:
    """Near enough for this purpose, without the question what 1,234 means."""
    figure = int(re.sub(r"\D", "", _digits(text))[:300] or 0) / 10 ** min(_decimals(text), 300)
    exponent = re.search(r"\d[eE]([-+]?\d{1,3})$", text)
    return float(f"{figure:f}e{exponent[1]}") if exponent else figure
