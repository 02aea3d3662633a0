"""The colour and dash of each line, which pages and reports share."""

from collections.abc import Sequence
from typing import Literal

from results.analysis.history.model import TrendLine

Dash = Literal["solid", "dash", "dot"]
# The pages' --series-1 to --series-6, as they are on a light ground.
LINES = ("2F6FB8", "DD6B20", "14886B", "A94F9B", "967A0B", "5D6879")
OVERALL = "1A2230"  # All systems, beside their groups.
MOST_GROUPS = 2 * len(LINES)


def group_pen(place: int) -> tuple[int, Dash]:
    """Its place in `LINES`. Dotted once the colours repeat."""
    return place % len(LINES), "dot" if place // len(LINES) % 2 else "solid"


def state_pen(place: int) -> tuple[int, Dash]:
    """The first is the baseline's, in grey."""
    return (place - 1) % len(LINES), "solid" if place else "dash"


def lowest_groups(lines: Sequence[TrendLine], most: int = MOST_GROUPS) -> list[str]:
    """Those that stand lowest, in their own order. By default, all that have a pen."""
    lowest: dict[str, float] = {}
    for line in lines:
        lowest[line.label] = min(lowest.get(line.label, 0), line.newest_pct)
    kept = sorted(lowest, key=lowest.__getitem__)[:most]
    return [label for label in lowest if label in kept]
