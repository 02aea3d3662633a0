"""The rows of a comparison that lapses speak for."""

from collections.abc import Sequence

import numpy as np

from results.analysis.cells import Cells
from results.analysis.columns import ABSENT, Flags, group
from results.analysis.history.levels import KEY
from results.analysis.history.model import Event
from results.analysis.pairs import EXACT, Pairs


class Excuses:
    """`cells` are the history's. The pairs may be of any dataset with the same labels."""

    def __init__(self, cells: Cells, events: Sequence[Event]) -> None:
        self.cells, self.lapses = cells, [event.lapse for event in events if event.lapse]

    def results(self, pairs: Pairs) -> Flags:
        """Those with a zero or a bound, or that failed. Plain values are judged as ever."""
        odd: Flags = pairs.compared & (~pairs.logarithmic | (pairs.bound != EXACT))
        failed: Flags = (pairs.candidate != ABSENT) & (pairs.cells.n[pairs.candidate] == 0)
        return (odd & self._of(pairs, "zero", "bound")) | (failed & self.failures(pairs))

    def failures(self, pairs: Pairs) -> Flags:
        return self._of(pairs, "failure")

    def _of(self, pairs: Pairs, *kinds: str) -> Flags:
        lapsed = [lapse.newest for lapse in self.lapses if lapse.kind in kinds]
        if not lapsed:
            return np.zeros(pairs.count, dtype=bool)
        own, names = np.concatenate(lapsed), ("system", *KEY)
        line, _ = group(*(np.append(pairs[name], self.cells[name][own]) for name in names))
        return np.isin(line[: pairs.count], line[pairs.count :])
