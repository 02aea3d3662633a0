"""What every chart shares: its labels, and the marks that tell its lines apart."""

from collections.abc import Sequence
from html import escape
from typing import Any

from results.reports.pens import LINES, group_pen
from results.reports.text import short_name, short_names

Figure = dict[str, Any]
COLOURS = len(LINES)
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star")


def colour(group: int) -> str:
    return f"var(--series-{group % COLOURS + 1})"


def symbol(group: int) -> str:
    return _SYMBOLS[group % len(_SYMBOLS)]


def dash(group: int) -> str:
    return group_pen(group)[1]


def plain(text: str, width: int = 200) -> str:
    return escape(short_name(text, width), quote=False)


def fitted(names: Sequence[str], width: int) -> list[str]:
    """Like `plain`, for names that stand side by side and must stay different."""
    shorts = short_names(names, width)
    return [escape(shorts[name], quote=False) for name in names]


def named_rows(names: Sequence[str]) -> dict[str, Any]:
    """A vertical axis on which the n-th name stands at n, from the top."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": fitted(names, 60),
        "range": [len(names) - 0.5, -0.5],
        "ticklabelstandoff": 8,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }
