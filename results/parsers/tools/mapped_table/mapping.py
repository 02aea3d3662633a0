"""What each column of a table means."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from results.parsers.errors import ParseError
from results.parsers.tables import quoted, tidy
from results.parsers.tables.fields import FIELDS
from results.parsers.tables.typed import CHOICES, choice

LAYOUTS = {
    "long": "One value a row",
    "wide": "Several values a row, such as systems or conditions across",
    "series": "A time series",
}
ROLES = ("ignore", "value", "time", *FIELDS)


@dataclass(frozen=True, slots=True)
class Column:
    role: str
    labels: Mapping[str, str] = field(default_factory=dict)  # What a value column's cells share.


@dataclass(frozen=True, slots=True)
class TableMapping:
    """A value's label comes from its column, else from its row, else from the constants."""

    layout: str
    columns: tuple[Column, ...]  # One for each column of the header.
    constants: Mapping[str, str] = field(default_factory=dict)
    header_row: int | None = None  # Its line. 0 if there is no header; None finds it.

    @classmethod
    def from_json(cls, data: object) -> Self:
        """Raises ParseError with a message for the user."""
        if not isinstance(data, Mapping) or not isinstance(data.get("columns"), list):
            raise ParseError("A mapping needs a 'layout' and a list of 'columns'.")
        columns = tuple(_column(one, number) for number, one in enumerate(data["columns"], 1))
        header_row = data.get("header_row")
        if header_row is not None and (type(header_row) is not int or header_row < 0):
            raise ParseError("'header_row' is the header's line number, or 0 if there is none.")
        mapping = cls(str(data.get("layout")), columns, _labels(data.get("constants")), header_row)
        mapping._check()
        return mapping

    def to_json(self) -> dict[str, Any]:
        return {
            "layout": self.layout,
            "columns": [{"role": one.role, "labels": dict(one.labels)} for one in self.columns],
            "constants": dict(self.constants),
        } | ({} if self.header_row is None else {"header_row": self.header_row})

    def positions(self, role: str) -> list[int]:
        return [index for index, column in enumerate(self.columns) if column.role == role]

    def statements(self, *names: str) -> list[dict[str, str]]:
        """What the constants, and then each column, say under these names."""
        said = [self.constants, *(column.labels for column in self.columns)]
        return [{name: labels[name] for name in names if name in labels} for labels in said]

    def _check(self) -> None:
        if self.layout not in LAYOUTS:
            raise ParseError(f"Choose a layout: {', '.join(LAYOUTS)}.")
        if not self.positions("value"):
            raise ParseError("Mark at least one column as a value.")
        for role in ("time", *FIELDS):
            if len(self.positions(role)) > 1 and role != "workload":
                raise ParseError(f"Only one column can give the {role}. Ignore the others.")
        if self.layout == "series" and not self.positions("time"):
            raise ParseError("A time series needs a time column. Mark one.")
        if self.layout != "series" and self.positions("time"):
            raise ParseError("Only a time series has a time column. Choose that, or ignore it.")


def _column(data: object, number: int) -> Column:
    if not isinstance(data, Mapping) or data.get("role") not in ROLES:
        raise ParseError(f"Column {number} needs a role, one of: {', '.join(ROLES)}.")
    return Column(data["role"], _labels(data.get("labels")) if data["role"] == "value" else {})


def _labels(data: object) -> dict[str, str]:
    if not isinstance(data, Mapping | None):
        raise ParseError("Labels and constants are objects, such as {'state': 'Pre'}.")
    labels = {}
    for name, text in (data or {}).items():
        if name not in FIELDS or not isinstance(text, str):
            raise ParseError(f"{quoted(str(name))} must be text, and one of: {', '.join(FIELDS)}.")
        try:
            if tidy(text):
                labels[name] = choice(name, text) if name in CHOICES else tidy(text)
        except ValueError as error:
            raise ParseError(str(error)) from None
    return labels
