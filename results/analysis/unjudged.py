"""What a verdict does not cover: other states, and metrics that have no direction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from results.analysis import statistics
from results.analysis.checks import Outcome
from results.analysis.claims import clause, of_row, quoted
from results.analysis.formatting import counted, listed
from results.analysis.labels import ASPECTS
from results.analysis.losses import FAR, Losses
from results.analysis.model import Answer, Filter
from results.analysis.rows import build_row

MOST_STATES = 5  # Each takes a gate of its own.
_WOULD = {"regression": "would fail", "inconclusive": "would be inconclusive", "pass": "would pass"}


def other_states(baseline: str, candidate: str, count: int, outcomes: Mapping[str, Outcome]) -> str:
    """`outcomes` has the newest of the `count` states that were left aside."""
    parts = [
        f"{listed(names, most=MOST_STATES)} {would}"
        for outcome, would in _WOULD.items()
        if (names := [quoted(state) for state, own in outcomes.items() if own == outcome])
    ]
    earlier = count - len(outcomes)
    untried = f"; {counted(earlier, 'earlier state')} went untried" * bool(earlier)
    return (
        f"This judges only {quoted(candidate)} against {quoted(baseline)}. "
        f"As the candidate, {listed(parts)}{untried}."
    )


def without_direction(sides: Sequence[Losses], where: Filter) -> str:
    """The largest clear move of a primary result that is neither better nor worse."""
    found = []
    for losses in sides:
        pairs = losses.pairs
        moved = losses.groups.eligible & pairs.matching(where) & (pairs["direction"] == 0)
        moved &= statistics.has_moved(pairs.verdict) & (pairs["aspect"] == ASPECTS.index("speed"))
        moved &= np.abs(pairs.change) >= FAR * pairs.cells.threshold
        found += [(abs(pairs.change[row]), pairs, row) for row in np.flatnonzero(moved).tolist()]
    if not found:
        return ""
    _, pairs, row = max(found, key=lambda each: each[0])
    claim = of_row(build_row(pairs, row))
    has, be = ("have", "are") if claim.is_plural else ("has", "is")
    return f"{clause([claim])}, but {has} no direction and {be} not judged"


def named_in(answer: Answer, move: str) -> Answer:
    """Beside a loss it would only distract. Beside good news it may be the real story."""
    if not move or answer.verdict not in ("unchanged", "better"):
        return answer
    return replace(answer.with_clause(move), verdict="changed")
