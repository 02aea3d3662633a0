"""What an answer is written from, and how it names a place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from results.analysis.cells import Cells
from results.analysis.claims import Claim, joined, of_row, quoted
from results.analysis.columns import Flags
from results.analysis.counting import TestCounts
from results.analysis.fleets import Fleet
from results.analysis.formatting import CATEGORY_WORDS, under
from results.analysis.gate import Gate
from results.analysis.impacts import Impact
from results.analysis.losses import Losses
from results.analysis.model import Comparison, Row, Summary
from results.analysis.pairs import Pairs
from results.analysis.rows import build_row
from results.analysis.statistics import SLACK
from results.analysis.sweeps.changes import SweepChanges

KIND_WORDS = {"synthetic": "in synthetic tests", "application": "in applications"}


@dataclass(frozen=True, eq=False)
class SideResult:
    """One state, or one place on another axis, against the baseline."""

    losses: Losses
    asked: Flags  # The rows that pass the filters.
    comparison: Comparison
    overall: Sequence[Impact]  # By load, aspect and kind.
    detailed: Sequence[Impact]  # By system and category as well.
    sweeps: SweepChanges | None  # Between states only.
    fleet: Fleet
    gate: Gate | None  # Between states only.
    confirms: bool  # False if the gate, which allows for chance and rounding, finds no loss.

    @property
    def pairs(self) -> Pairs:
        return self.losses.pairs

    @property
    def name(self) -> str:
        return self.comparison.candidate or ""

    @cached_property
    def tests(self) -> TestCounts:
        return self.losses.counts(np.flatnonzero(self.asked))

    @property
    def unexplained(self) -> bool:
        """Whether it has a loss, or a suspect, beside those of a fleet's groups."""
        losses = self.losses
        found = (losses.clear.any & ~self.fleet.explained()) | losses.beyond_averages
        return bool((found & self.asked).any() or self.fleet.suspects)


class Story:
    def __init__(self, cells: Cells, baseline: str, sides: Sequence[SideResult]) -> None:
        self.baseline, self.threshold = baseline, cells.threshold
        self.sides = [side for side in sides if side.comparison.pairs]
        self.waiting = [side.name for side in sides if not side.comparison.pairs]
        self._unconfirmed = {side.name for side in sides if not side.confirms}
        self.overall = [self._with_held(each) for side in sides for each in side.overall]
        self.detailed = [self._with_held(each) for side in sides for each in side.detailed]
        self.tests = TestCounts(*map(sum, zip(*(side.tests for side in sides), strict=True)))
        self.by_state = sides[0].pairs.sides.axis == "state"
        self.name_states = len(sides) > 1 or self._varies("state")
        self.name_loads, self.name_systems = self._varies("load"), self._varies("system")
        self.any_loss = any(each.lead.is_loss for each in (*self.overall, *self.detailed))

    def held(self, claim: Claim) -> Claim:
        """No loss is surer than the gate finds it. One of just the threshold is within it."""
        is_over = claim.performance_pct is None or -claim.performance_pct > self.threshold + SLACK
        return claim.doubted() if is_over and claim.state in self._unconfirmed else claim

    def _with_held(self, impact: Impact) -> Impact:
        if impact.verdict != "worse":
            return impact
        claims = sorted(map(self.held, impact.claims), key=lambda claim: claim.badness)
        return replace(impact, claims=tuple(claims), verdict=claims[0].verdict)

    def _varies(self, column: str) -> bool:
        found = (side.pairs[column][side.pairs.compared & side.asked] for side in self.sides)
        return bool(np.ptp(np.concatenate(list(found))))

    def place(self, state: str, load: str, system: str = "") -> str:
        return joined(
            f"on {system}" if system and self.name_systems else "",
            under(load) if self.name_loads else "",
            f"with {quoted(state)}" if self.name_states else "",
        )

    def beyond(self, loss: float | None, said: Iterable[float | None]) -> bool:
        """Whether a loss is news beside those that have been given."""
        known = [-100.0 if each is None else each for each in said]
        return not known or (-100.0 if loss is None else loss) < min(known) - self.threshold

    def worst_row(self, flags: Iterable[Flags]) -> Row | None:
        found = [
            (float(side.pairs.rank[row]), place, int(row))
            for place, (side, chosen) in enumerate(zip(self.sides, flags, strict=True))
            for row in side.pairs.worst_first(np.flatnonzero(chosen & side.asked))[:1]
        ]
        if not found:
            return None
        _, place, row = min(found)
        return build_row(self.sides[place].pairs, row)

    def describe(self, row: Row) -> str:
        change = of_row(row).values or row.change_text
        return f"{joined(row.title, self.place(row.state, row.load, row.system.name))}: {change}"


def area(summary: Summary) -> str:
    return "speed" if summary.category == "other" else CATEGORY_WORDS[summary.category or "other"]


def system_of(cell: Impact) -> str:
    return cell.system.name if cell.system else ""
