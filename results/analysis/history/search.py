"""When levels changed: the best step or drift is taken out, until none stands out from noise."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from results.analysis.columns import Flags, Floats, Ints
from results.analysis.history.levels import Levels
from results.analysis.history.noise import Noise
from results.analysis.history.scopes import Scopes
from results.analysis.statistics import PEERS

_WINDOWS = (4, 16)  # A short dip in a long history is lost in the means of all before and after.
_KNOTS = 16  # The most places at which a drift may begin or end.
_SHORTEST_DRIFT = 4
# As chi-squared: for a step's place, each inner end of a drift, and a further step.
_PLACE_PENALTY, _KNOT_PENALTY, _STEP_PENALTY = 4.0, 8.0, 5.0
_HINT_BOUND = 2.5
_MOST_ROUNDS = 300
Rows = Ints | slice


class Jumps(NamedTuple):
    """What each system shows for each of some steps or drifts."""

    size: Floats
    weight: Floats  # The system's variance divided by this is that of the size. 0: no evidence.


@dataclass(frozen=True, slots=True)
class Step:
    scope: int
    state: int
    hinted: bool = False


@dataclass(frozen=True, slots=True)
class Drift:
    scope: int
    ramp: int
    size: float = 0.0


class Search:
    """After a step each system has a level of its own, so a cause need not hit all alike."""

    def __init__(
        self,
        levels: Levels,
        scopes: Scopes,
        threshold: float,
        chance: float,
        hint: "Search | None" = None,
    ) -> None:
        """`hint` is the search of the average that these levels are part of."""
        self.levels, self.scopes, self.threshold, self.chance = levels, scopes, threshold, chance
        self.noise = noise = Noise(levels, threshold)
        self.seen = ~np.isnan(levels.logs)
        self.logs = np.nan_to_num(noise.clipped)
        self.earlier = np.cumsum(self.seen, axis=1) - self.seen  # Results before each state.
        self.later = self.seen.sum(axis=1, keepdims=True) - self.earlier  # And from it on.
        systems, self.states = self.logs.shape
        self.ends, self.ramps = _ramps(self.states)
        self.windows = [self.states, *(each for each in _WINDOWS if 7 * each < self.states)]
        inner = (self.ends[:, 0] > 0).astype(float) + (self.ends[:, 1] < self.states - 1)
        self._step_count = len(self.windows) * self.states
        self._penalty = np.append(np.full(self._step_count, _PLACE_PENALTY), _KNOT_PENALTY * inner)

        lone = scopes.lone
        shapes = len(self.windows) * max(self.states - 1, 1) + 2
        kinds = 1 if lone.all() else 2
        alone, together = (
            noise.bound(chance / kinds / shapes / max(int(each.sum()), 1)) for each in (lone, ~lone)
        )
        self.bounds = np.where(lone, alone, together)

        self.steps: list[Step] = []
        self.drifts: list[Drift] = []
        self._breaks = levels.seams.astype(np.int64)
        self.drifted = np.zeros(self.logs.shape)
        # For each system and shape: its precision, and that times its size.
        self._precision, self._pull = np.zeros((2, systems, len(self._penalty)))
        self._possible = self._possible_shapes()
        for step in hint.steps if hint else ():
            self.steps.append(replace(step, hinted=True))
            self._breaks[self._rows(step.scope), step.state] += 1
        self._refresh(slice(None))
        for drift in hint.drifts if hint else ():
            self._add(replace(drift, size=0.0))
        self._grow()
        changes: list[Step | Drift] = [*self.steps, *self.drifts]
        as_hinted = hint and len(changes) == len(hint.steps) + len(hint.drifts)
        for _ in range(0 if as_hinted and systems >= PEERS else 2):
            if self._reconsider():
                self._grow()

    def segments(self, rows: Rows = slice(None)) -> tuple[Ints, Ints]:
        """For each state, the first of its system's level, and the first of the next level."""
        breaks, place = self._breaks[rows] > 0, np.arange(self.states)
        first = np.maximum.accumulate(np.where(breaks, place, 0), axis=1)
        later = np.minimum.accumulate(np.where(breaks, place, self.states)[:, ::-1], axis=1)
        return first, np.column_stack([later[:, -2::-1], np.full(len(first), self.states)])

    def fitted(self, logs: Floats) -> tuple[Floats, Floats]:
        """Each system's level in each state, and the number of results that it rests on."""
        first, last = self.segments()
        count = _between(self.seen, first, last)
        total = _between((logs - self.drifted) * self.seen, first, last)
        return self.drifted + total / count.clip(min=1), count

    def jumps(self, logs: Floats, rows: Rows = slice(None), window: int | None = None) -> Jumps:
        """Into each state, from the level before it."""
        seen, place = self.seen[rows], np.arange(self.states)
        flat = (logs[rows] - self.drifted[rows]) * seen
        first, last = self.segments(rows)
        first = np.column_stack([first[:, 0], first[:, :-1]])
        if window:
            first, last = np.maximum(first, place - window), np.minimum(last, place + window)
        before, after = _either_side(seen, first, last)
        sum_before, sum_after = _either_side(flat, first, last)
        size = sum_after / after.clip(min=1) - sum_before / before.clip(min=1)
        weight = before * after / (before + after).clip(min=1) * ~self.levels.seams[rows]
        return Jumps(size, weight)

    def slopes(self, logs: Floats, rows: Rows = slice(None)) -> Jumps:
        """The whole change along each ramp that is not yet explained."""
        seen = self.seen[rows]
        first, last = self.segments(rows)
        flat = (logs[rows] - self.drifted[rows]) * seen
        flat -= seen * _between(flat, first, last) / _between(seen, first, last).clip(min=1)
        row, start = np.nonzero(first == np.arange(self.states))
        parts = seen[row] & (first[row] == start[:, None])
        level = (parts @ self.ramps.T) ** 2 / parts.sum(axis=1, keepdims=True).clip(min=1)
        weight = seen @ self.ramps.T**2 - np.add.reduceat(level, np.flatnonzero(start == 0))
        weight[weight < 1e-9] = 0
        return Jumps(flat @ self.ramps.T / weight.clip(min=1e-9), weight)

    def _possible_shapes(self) -> Flags:
        """For each scope. One host that moved in one state alone has not stepped."""
        members, lone = self.scopes.members, self.scopes.lone[:, None]
        lasting = self.seen & (np.minimum(self.earlier, self.later) > 1)
        steps = np.where(lone, members @ lasting, members @ self.seen) > 0
        inside = ((self.ramps > 0) & (self.ramps < 1)).T.astype(float)
        return np.hstack([*[steps] * len(self.windows), (members @ self.seen > 0) @ inside > 1])

    def _refresh(self, rows: Rows) -> None:
        unbroken = self._breaks[rows] == 0
        steps = [self.jumps(self.logs, rows, window) for window in self.windows]
        found = [each._replace(weight=each.weight * unbroken) for each in steps]
        size, weight = map(np.hstack, zip(*found, self.slopes(self.logs, rows), strict=True))
        self._precision[rows] = precision = weight / self.noise.lasting[rows, None]
        self._pull[rows] = precision * size

    def _scores(self, only: int | None = None) -> tuple[Floats, Floats]:
        """For each scope and shape: how much it would explain, and its standard errors."""
        columns, possible = (self._precision, self._pull), self._possible
        members, shares = self.scopes.members, self.scopes.shares
        if only is not None:
            own = slice(*members.indptr[only : only + 2])
            members, shares = members.data[None, own], shares.data[None, own]
            rows = self._rows(only)
            columns, possible = (self._precision[rows], self._pull[rows]), possible[[only]]
        precision, pull = (members @ column for column in columns)
        precision = precision.clip(min=1e-9)
        size, certainty = pull / precision, (shares @ columns[0]).clip(min=1e-9)
        variance = 1 / certainty
        if self.noise.shared:
            typical = np.median(self.noise.lasting) * self._precision.max(axis=0).clip(min=1e-9)
            variance += self.noise.shared / typical
        worthy = possible & (np.abs(size) >= self.threshold / 3)  # Tiny steps only take time.
        return (pull * size - self._penalty) * worthy, np.abs(size) / np.sqrt(variance) * worthy

    def _grow(self) -> None:
        for _ in range(_MOST_ROUNDS):
            gain, errors = self._scores()
            gain = np.where(
                errors > self.bounds[:, None], gain - self.scopes.penalty[:, None], -np.inf
            )
            scope, shape = map(int, np.unravel_index(gain.argmax(), gain.shape))
            if gain[scope, shape] == -np.inf:
                return
            self._add(self._change(scope, shape))

    def _change(self, scope: int, shape: int) -> Step | Drift:
        """Two steps the same way look like a drift, until both are tried."""
        if shape < self._step_count:
            return Step(scope, shape % self.states)
        gain = self._scores(scope)[0][0]
        best = int(gain[: self._step_count].argmax())
        step = Step(scope, best % self.states)
        self._break(step, 1)
        second = self._scores(scope)[0][0, : self._step_count].max()
        self._break(step, -1)
        if gain[best] > 0 and gain[best] + second - _STEP_PENALTY > gain[shape]:
            return step
        return Drift(scope, shape - self._step_count)

    def _reconsider(self) -> bool:
        """Place each change again, now that the others are known. True if anything moved."""
        earlier, drifts = list(self.steps), [(each.scope, each.ramp) for each in self.drifts]
        for step in earlier:
            self.steps.remove(step)
            self._break(step, -1)
            gain, errors = (each[0, : self._step_count] for each in self._scores(step.scope))
            own = step.state + self.states * int(gain[step.state :: self.states].argmax())
            best = int(gain.argmax())
            if step.hinted and errors[own] > _HINT_BOUND and gain[best] < gain[own] + _KNOT_PENALTY:
                self._add(step)
            elif errors[best] > self.bounds[step.scope]:
                self._add(Step(step.scope, best % self.states))
        if drifts:
            self.drifts, self.drifted = [], np.zeros(self.logs.shape)
            self._refresh(np.unique(np.concatenate([self._rows(scope) for scope, _ in drifts])))
        return bool(drifts) or earlier != self.steps

    def _add(self, change: Step | Drift) -> None:
        if isinstance(change, Step):
            self.steps.append(change)
            self._break(change, 1)
        else:
            self.drifts.append(change)
        changed = self._rows(change.scope)
        for place, drift in enumerate(self.drifts):
            rows, shape = self._rows(drift.scope), self._step_count + drift.ramp
            if np.isin(rows, changed).any():
                more = self._pull[rows, shape].sum() / max(self._precision[rows, shape].sum(), 1e-9)
                self.drifts[place] = replace(drift, size=drift.size + more)
                self.drifted[rows] += more * self.ramps[drift.ramp]
                self._refresh(rows)

    def _break(self, step: Step, by: int) -> None:
        rows = self._rows(step.scope)
        self._breaks[rows, step.state] += by
        self._refresh(rows)

    def _rows(self, scope: int) -> Ints:
        return self.scopes.all[scope].rows


def _between(table: Floats | Flags, first: Ints, last: Ints) -> Floats:
    """The sums of each row from the first places up to the last."""
    _, at_first, at_last = _running_sums(table, first, last)
    return at_last - at_first


def _either_side(table: Floats | Flags, first: Ints, last: Ints) -> tuple[Floats, Floats]:
    """The same sums in two parts: before each place, and from it on."""
    here, at_first, at_last = _running_sums(table, first, last)
    return here - at_first, at_last - here


def _running_sums(table: Floats | Flags, *places: Ints) -> list[Floats]:
    """Along each row: up to each of its places, and up to those given."""
    totals = np.zeros((len(table), table.shape[1] + 1))
    np.cumsum(table, axis=1, out=totals[:, 1:])
    starts = totals.shape[1] * np.arange(len(table))[:, None]
    return [totals[:, :-1], *(totals.take(starts + each) for each in places)]


@lru_cache(8)
def _ramps(states: int) -> tuple[Ints, Floats]:
    """The two ends of each drift to try, and its share of the whole change in each state."""
    knots = np.unique(np.linspace(0, states - 1, _KNOTS).round().astype(np.int64))
    shortest = max(_SHORTEST_DRIFT - (states == 4), math.ceil(states / 8))
    ends = np.array(np.meshgrid(knots, knots)).reshape(2, -1).T
    ends = ends[ends[:, 1] - ends[:, 0] >= shortest]
    first, last = ends[:, :1], ends[:, 1:]
    return ends, ((np.arange(states) - first) / (last - first)).clip(0, 1)
