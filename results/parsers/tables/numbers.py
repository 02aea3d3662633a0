"""Numbers as people write them. What `1,234` means is settled by the rest of the table."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from results.parsers.errors import NeedsInput, Question
from results.parsers.model import Status
from results.parsers.printed import Printed, printed
from results.parsers.tables.durations import may_be_hours, seconds_in
from results.parsers.tables.table import Row, Stored, Table, fold, quoted

_NOT_TESTED = (
    "|-|--|---|–|—|?|n/a|n.a.|n.a|na|#n/a|nan|null|none|nil|tbd|not tested|untested|not run|"
    "not measured|not available|not applicable|no data|no result|missing|skipped"
)
_FAILED = "failed|fail|failure|error|crashed|aborted|timeout|timed out|dnf|did not finish"
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(_NOT_TESTED.split("|"), "not_tested"),
    **dict.fromkeys(_FAILED.split("|"), "failed"),
}
_NUMBER = re.compile(
    r"(?P<bound>>=?|≥)? ?(?P<sign>[-+]?) ?(?P<digits>[.,]?\d(?:[\d.,']| (?=\d))*)"
    r"(?P<exponent>[eE][-+]?\d{1,3})? ?(?P<suffix>(?:[^\W\d]|[%/°]|1/).{0,24}|\+)?",
)
_POINTED = re.compile(r"\d{1,30}(?:\.(\d{1,30}))?", re.ASCII)
# What reads the same in every locale, and so needs no further look.
PLAIN = re.compile(rf"(?![1-9]\d{{0,2}}\.\d{{3}}$){_POINTED.pattern}", re.ASCII)
_GROUPED = r"[1-9]\d{{0,2}}(?:(?P<gap>[{0} '])\d{{3}}(?:(?P=gap)\d{{3}})*|(?:{0}\d\d)+{0}\d{{3}})"
_STYLES = {
    mark: re.compile(rf"(?:\d*|{_GROUPED.format(re.escape(group))})(?:{re.escape(mark)}\d*)?")
    for mark, group in (".,", ",.")
}
_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_SPELLINGS = str.maketrans("−–’", "--'")
_CLOCK_LAYOUT = re.compile(r"h:mm(?!:ss)|m:ss")
_GROUPS = re.compile(r"\.\d+\.")
_LONGEST = 400


class Value(NamedTuple):
    plain: str  # Such as "-1234.50", for `printed`. Blank unless the status is ok.
    status: Status = "ok"
    lower_bound: bool = False
    suffix: str = ""  # What follows the number, such as "%" or "ms".


def missing_status(text: str) -> Status | None:
    """What a blank, "n/a" or "failed" says. None for any other text."""
    return _STATUSES.get(fold(text).replace("_", " ").strip("()"))


def is_number(text: str) -> bool:
    """True also for a bound, and for a number with a unit after it."""
    match = _match(text)
    return bool(match and _possible_marks(match["digits"]))


class Numbers:
    """Reads the numbers of one table.

    `columns` hold numbers and so count as evidence; by default all do. `default` is the decimal
    mark that the tool writes, which is taken instead of asking.
    """

    def __init__(
        self, table: Table, columns: Iterable[int] | None = None, default: str = ""
    ) -> None:
        self._table = table
        self._columns = list(range(len(table.header)) if columns is None else columns)
        self._default = default
        self._settled: dict[int, str] = {}
        self._pointed: set[int] = set()  # Columns where 1.234 has turned out to be a fraction.

    def plain(self, row: Row, column: int) -> re.Match[str] | None:
        """A cell that `float` reads rightly. The group holds its decimals."""
        return (_POINTED if column in self._pointed else PLAIN).fullmatch(row.cells[column])

    def read(self, row: Row, column: int, scale: float = 1) -> Printed | None:
        """A bare number or percentage; None where the cell says that there is none."""
        value = self.value(row, column)
        if value.lower_bound or value.suffix not in ("", "%"):
            raise self._not_a_number(row, column)
        return printed(value.plain, scale) if value.plain else None

    def value(self, row: Row, column: int) -> Value:
        """Whatever a cell of results may hold."""
        text = row.cells[column]
        if self.plain(row, column):
            return Value(text)
        if (seconds := seconds_in(text)) is not None:
            if may_be_hours(text) and self._counts_hours(row, column):
                seconds *= 60
            return Value(f"{seconds:f}", suffix="s")
        match = _match(text)
        if not match:
            if status := missing_status(text):
                return Value("", status)
            raise self._not_a_number(row, column)
        digits = match["digits"]
        if not digits.isdigit():
            marks = _possible_marks(digits)
            if not marks:
                raise self._not_a_number(row, column)
            if len(marks) > 1 and _is_ambiguous(digits):
                marks = self._mark(row, column, match)
                if marks == "." and _POINTED.fullmatch(text) and not isinstance(text, Stored):
                    self._pointed.add(column)
            group = "," if marks[0] == "." else "."
            digits = digits.translate({ord(c): None for c in f"{group} '"}).replace(",", ".")
        suffix = match["suffix"] or ""
        return Value(
            f"{match['sign']}{digits}{match['exponent'] or ''}",
            lower_bound=bool(match["bound"]) or suffix == "+",
            suffix="" if suffix == "+" else suffix,
        )

    def _counts_hours(self, row: Row, column: int) -> bool:
        """Whether 1:40 is an hour and forty minutes. The heading or the row's unit may say."""
        if layout := _CLOCK_LAYOUT.search(fold(" ".join([self._table.header[column], *row.cells]))):
            return layout[0] == "h:mm"
        answer = self._table.document.answers.get("duration")
        if answer in ("minutes", "hours"):
            return bool(answer == "hours")
        first, second = map(int, row.cells[column].split(":"))
        choices = (("minutes", f"{first} min {second} s"), ("hours", f"{first} h {second} min"))
        text = (
            f"{self._table.where(row, column)}: {quoted(row.cells[column])} could be "
            f"{' or '.join(label for _, label in choices)}. Which is meant?"
        )
        raise NeedsInput(Question("duration", text, choices))

    def _mark(self, row: Row, column: int, match: re.Match[str]) -> str:
        if isinstance(row.cells[column], Stored):
            return "."
        written = match["digits"][-4]
        if match["exponent"]:
            return written
        if answer := _MARKS.get(str(self._table.document.answers.get("decimal_mark"))):
            return answer
        usual = written == "." and self._table.delimiter == ","
        if usual and not self._default and not self._may_prove_a_comma:
            return "."
        if column not in self._settled:
            seen = self._evidence.get(column) or set().union(*self._evidence.values())
            self._settled[column] = "".join(seen)
        marks = self._settled[column]
        if len(marks) == 1:
            return marks
        if self._default:
            return written if marks else self._default
        if usual and not marks:
            return "."
        raise self._question(row, column, match["digits"])

    @cached_property
    def _may_prove_a_comma(self) -> bool:
        """Between commas, only a quoted cell or 1.234.567 can. A search is quicker than a read."""
        return any('"' in text or _GROUPS.search(text) for text in self._table.document.blocks())

    @cached_property
    def _evidence(self) -> dict[int, set[str]]:
        """The decimal marks that each column's unambiguous numbers prove."""
        evidence: dict[int, set[str]] = {column: set() for column in self._columns}
        for cells in (row.cells for row in self._table.records()):
            for column, marks in evidence.items():
                text = cells[column] if column < len(cells) else ""
                if "," not in text and ("." not in text or "." in marks):
                    continue
                if not isinstance(text, Stored) and (match := _match(text)):
                    possible = _possible_marks(match["digits"])
                    marks.update(possible if len(possible) == 1 else "")
        return evidence

    def _question(self, row: Row, column: int, digits: str) -> NeedsInput:
        whole, fraction = digits[:-4] + digits[-3:], f"{digits[:-4]} and {digits[-3:]}/1000"
        point, comma = (fraction, whole) if digits[-4] == "." else (whole, fraction)
        return NeedsInput(
            Question(
                "decimal_mark",
                f"{self._table.where(row, column)}: {quoted(row.cells[column])} could be {whole} "
                f"or {fraction}, and the rest of the file does not settle it. "
                "Which decimal mark does the file use?",
                (("point", f"A point: it is {point}"), ("comma", f"A comma: it is {comma}")),
            )
        )

    def _not_a_number(self, row: Row, column: int) -> Exception:
        text = quoted(row.cells[column])
        return self._table.error(
            row, column, f"{text} is not a number. Write a number, 'not tested' or 'failed'."
        )


def _match(text: str) -> re.Match[str] | None:
    if len(text) > _LONGEST:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SPELLINGS)
    if text[:1] in "'=(":
        # A spreadsheet's ways to keep a number as text, and an accountant's minus.
        text = text.lstrip("'=").strip('"')
        text = f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text
    return _NUMBER.fullmatch(text)


def _possible_marks(digits: str) -> str:
    return "".join([mark for mark, style in _STYLES.items() if style.fullmatch(digits)])


def _is_ambiguous(digits: str) -> bool:
    return "." in digits or "," in digits
