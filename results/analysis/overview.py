"""The heat map and the largest changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from results.analysis import statistics
from results.analysis.dataset import System
from results.analysis.formatting import CATEGORY_WORDS
from results.analysis.impacts import Impact
from results.analysis.labels import DETAIL
from results.analysis.losses import Losses
from results.analysis.model import Filter, Row
from results.analysis.pairs import Pairs
from results.analysis.rows import build_row
from results.analysis.statistics import WORSE
from results.analysis.total_members import leftovers

_LARGEST = 10  # Changes that are listed.


@dataclass(frozen=True, slots=True)
class HeatColumn:
    load: str
    category: str
    kind: str
    label: str  # "CPU", or "Storage, application" where both kinds occur. Without the load.


@dataclass(frozen=True, slots=True)
class HeatRow:
    system: System
    cells: tuple[Impact | None, ...]


@dataclass(frozen=True, slots=True)
class HeatMap:
    baseline: str
    state: str
    columns: tuple[HeatColumn, ...]
    rows: tuple[HeatRow, ...]

    @property
    def worst_first(self) -> list[HeatRow]:
        """By each system's worst cell. A settled loss comes before any doubtful one."""

        def worst(row: HeatRow) -> tuple[bool, float]:
            leads = (cell.lead for cell in row.cells if cell)
            ranks = ((lead.verdict != "worse", lead.badness[-1]) for lead in leads)
            return min(ranks, default=(True, float("inf")))

        return sorted(self.rows, key=worst)


def heat_columns(loads: Sequence[str], summaries: Sequence[Impact]) -> tuple[HeatColumn, ...]:
    categories = list(CATEGORY_WORDS)
    both_kinds = len({summary.kind for summary in summaries}) > 1
    distinct = {
        HeatColumn(
            each.load,
            each.category or "other",
            each.kind,
            each.category_text + (f", {each.kind}" if both_kinds else ""),
        )
        for each in summaries
    }
    columns = sorted(
        distinct,
        key=lambda column: (
            loads.index(column.load),
            categories.index(column.category),
            column.kind != "synthetic",
        ),
    )
    return tuple(columns)


def heat_map(pairs: Pairs, summaries: Sequence[Impact]) -> HeatMap:
    """Lay out roll-ups by system and category. Systems with nothing to compare keep their row."""
    labels = pairs.cells.labels
    found = {(each.system, each.load, each.category, each.kind): each for each in summaries}
    columns = heat_columns(labels.loads, summaries)
    # A total's member has a row only for what is its own.
    own = {labels.system_places[each.system.key] for each in summaries if each.system}
    own.update(np.unique(pairs["system"][~leftovers(pairs)]).tolist())
    return HeatMap(
        baseline=labels.states[pairs.sides.baseline],
        state=labels.states[pairs.sides.candidate],
        columns=columns,
        rows=tuple(
            HeatRow(
                system,
                tuple(found.get((system, each.load, each.category, each.kind)) for each in columns),
            )
            for system in (labels.systems[number] for number in sorted(own))
        ),
    )


def largest_changes(by_state: Sequence[Losses], where: Filter) -> tuple[Row, ...]:
    """Settled changes either way, by size: one for each test, and each tail that is news.

    Detail and neutral metrics only fill spare places.
    """
    ranked = []
    for state, losses in enumerate(by_state):
        pairs, tails = losses.pairs, losses.telling_tails
        minor = (pairs["role"] == DETAIL) | (pairs["direction"] == 0) | pairs.from_zero
        # A test whose main figure holds is not represented by a detail that wandered.
        judged = np.isin(losses.tests, losses.tests[losses.groups.member])
        moved = statistics.has_moved(pairs.verdict) & ~leftovers(pairs)
        rows = np.flatnonzero(moved & ~(minor & judged) | tails)
        rows = rows[pairs.matching(where)[rows]]
        minor &= ~tails
        order = (-pairs.size[rows], ~losses.groups.eligible[rows], minor[rows])
        rows = rows[np.lexsort(order)]
        # A gain must not stand for a test that also has a loss.
        finding = 4 * losses.tests[rows] + 2 * tails[rows] + (pairs.verdict[rows] == WORSE)
        rows = rows[np.unique(finding, return_index=True)[1]]
        best = rows[np.lexsort((rows, -pairs.size[rows], minor[rows]))[:_LARGEST]]
        ranked += [(bool(minor[row]), -float(pairs.size[row]), state, int(row)) for row in best]
    largest = sorted(ranked)[:_LARGEST]
    return tuple(build_row(by_state[state].pairs, row) for *_, state, row in largest)


def worst_tests(losses: Losses, limit: int) -> tuple[Row, ...]:
    pairs = losses.pairs
    news = ~losses.tail | losses.newsworthy_tails
    rows = pairs.worst_first(np.flatnonzero(losses.worse & news))
    first = np.sort(np.unique(losses.tests[rows], return_index=True)[1])
    return tuple(build_row(pairs, row) for row in rows[first[:limit]].tolist())
