"""A category's steps, drifts and suspects, each with the systems and results that it moved."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from results.analysis.columns import Flags, Floats
from results.analysis.history.causes import Cause, Changes
from results.analysis.history.levels import Category, Levels, Result
from results.analysis.history.model import Kind
from results.analysis.history.noise import Tail, middles
from results.analysis.history.scopes import Scopes
from results.analysis.history.search import Jumps, Search
from results.analysis.losses import FAR
from results.analysis.statistics import MAD, PEERS

# The chance of a false step or drift in a study, by its averages and by its single results.
_BY_AVERAGES, _BY_RESULTS = 0.015, 0.004
_SUSPECTS = 0.3  # Of those again, for the newest state and for the earlier ones each.
FEWEST_STATES, ENOUGH_STATES = 3, 6
_LONG = 30  # States.
_SETTLED = 3.0  # Standard deviations from its level at which a state is clipped for the figures.


@dataclass(frozen=True, slots=True, eq=False)
class Move:
    kind: Kind
    state: int
    until: int
    cause: Cause
    passing: bool = False  # The next state was as before.
    ramps: tuple[int, ...] = ()  # Of a drift.
    steps: tuple[int, ...] = ()  # Of a drift: states with a step that is too small alone.
    odd: int | None = None  # The state that stands out, if that is how it was found.
    results: tuple[Result, ...] = ()

    def overlaps(self, other: "Move") -> bool:
        drifts = (self.kind == "drift", other.kind == "drift")
        at_once = all(drifts) or (not any(drifts) and self.state == other.state)
        return at_once and bool(np.isin(self.cause.rows, other.cause.rows).any())


class Course:
    """One average or result over the states."""

    def __init__(
        self,
        levels: Levels,
        scopes: Scopes,
        threshold_pct: float,
        chance: float,
        hint: Search | None = None,
    ) -> None:
        self.threshold_pct, self.scopes = threshold_pct, scopes
        self.search = search = Search(levels, scopes, math.log1p(threshold_pct / 100), chance, hint)
        self.noise, raw = search.noise, np.nan_to_num(levels.logs)
        level, count = search.fitted(search.logs)
        reach = _SETTLED * np.sqrt(self.noise.variance)[:, None]
        self.logs = np.where(count > 2, raw.clip(level - reach, level + reach), raw)
        level, _ = search.fitted(self.logs)
        # How far each state lies from the others of its level.
        others = np.where(search.seen & (count > 2), count - 1, np.nan)
        self.odd = raw - (level * count - self.logs) / others
        self.odd_variance = self.noise.variance[:, None] * (1 + 1 / others)
        scores = np.abs(self.odd) / np.sqrt(self.odd_variance)
        # Where luck lasts, neighbours differ less than states do.
        spread = np.fmax(MAD * middles(scores.reshape(1, -1))[0], 1)
        spread = spread if search.states > _LONG else 1.0
        self.variance = self.noise.variance * spread**2  # Of a state around its level.
        self.odd_variance *= spread**2
        self.scores = scores / spread
        # Among few states, one that is far out makes the others look odd too.
        largest = scores == np.fmax.reduce(scores, axis=1, keepdims=True)
        self.odd_days = self.scores * (largest | (count >= ENOUGH_STATES))
        self.tails = [Tail([self.odd_days])]

    @cached_property
    def jumps(self) -> Jumps:
        return self.search.jumps(self.logs)

    @cached_property
    def _slopes(self) -> Jumps:
        return self.search.slopes(self.logs)

    @cached_property
    def hosts(self) -> int:
        return self.scopes.hosts_in(np.flatnonzero(self.search.seen.any(axis=1)))

    @cached_property
    def usual_noise(self) -> float:
        return float(np.sqrt(np.median(self.noise.variance[self.search.seen.any(axis=1)])))

    @property
    def is_blurred(self) -> bool:
        """Whether a step of twice the threshold on all its systems could have gone unseen."""
        error = 2 * self.usual_noise / math.sqrt(self.hosts * self.search.states)
        return bool(error * self.search.bounds[0] > 2 * self.search.threshold)

    @cached_property
    def knows_noise(self) -> bool:
        """Whether there is enough to take what differs between states for noise."""
        states = int(self.search.seen.any(axis=0).sum())
        if self.hosts >= PEERS:
            return states >= FEWEST_STATES
        quiet = self.usual_noise <= self.search.threshold
        return states >= ENOUGH_STATES or (states > FEWEST_STATES and quiet)

    def lone_bound(self, chance: float, states: int, most: float = math.inf) -> float:
        """For one system in one of so many states. Heavy tails raise it to `most` at most."""
        systems = max(int(self.search.seen.any(axis=1).sum()), 1)
        each = chance / systems / states
        return max(self.noise.bound(each), min(max(tail.bound(each) for tail in self.tails), most))

    def moves(self) -> list[Move]:
        found = [*self._steps(), *self._drifts(), *self._suspects()]
        found += _added_up(move for move in found if not move.cause.reaches(self.threshold_pct))
        return _joined(move for move in found if move.cause.reaches(self.threshold_pct))

    def change_into(self, state: int) -> Floats:
        """Each system's, from its level before. The first and newest states are not clipped."""
        size, earlier = self.jumps.size[:, state], self.search.seen[:, :state]
        if (second := earlier.sum(axis=1) == 1).any():
            clipped = np.nan_to_num(self.search.levels.logs[:, :state]) - self.logs[:, :state]
            size = size - second * (clipped * earlier).sum(axis=1)
        if state == self.search.states - 1:
            size = size + np.nan_to_num(self.search.levels.logs[:, -1]) - self.logs[:, -1]
        return size * (self.jumps.weight[:, state] > 0)

    def to_level(self) -> Floats:
        """From each system's result before the newest state to the level that it then had."""
        logs, seen = self.search.levels.logs, self.search.seen
        last = (seen[:, :-1] * np.arange(logs.shape[1] - 1)).argmax(axis=1)
        gap = logs[:, -1] - self.change_into(logs.shape[1] - 1) - logs[np.arange(len(logs)), last]
        return np.where(self.jumps.weight[:, -1] > 0, gap, 0.0)

    def shift_like(self, move: Move) -> float:
        """What this shows for another's move, or NaN."""
        if move.kind == "drift":
            changes = [self._along(ramp) for ramp in move.ramps]
            changes += map(self._into, move.steps)
        else:
            changes = [self._into(move.state) if move.odd is None else self._apart(move.odd)]
        causes = [each.of(move.cause.scope, move.cause.rows) for each in changes]
        shifts = [cause.shift for cause in causes if cause.hosts]
        sign = 1 if move.odd in (None, move.state) else -1
        return sign * sum(shifts) if shifts else math.nan

    def size_like(self, move: Move) -> tuple[float, float] | None:
        """The same with half its interval, and whichever spans its own drifts were fitted to."""
        if move.kind == "drift":
            slopes, ramps, steps = self._slopes, list(move.ramps), list(move.steps)
            fitted = self.search.drifted[:, move.until] - self.search.drifted[:, move.state]
            weights = np.hstack([slopes.weight[:, ramps], self.jumps.weight[:, steps]])
            weight = 1 / (1 / weights.clip(min=1e-12)).sum(axis=1)
            size = slopes.size[:, ramps].sum(axis=1) + self.jumps.size[:, steps].sum(axis=1)
            size += fitted
            changes = self._changes(size, weight * (weight > 1e-9))
        else:
            changes = self._into(move.state) if move.odd is None else self._apart(move.odd)
        cause = changes.of(move.cause.scope, move.cause.rows)
        sign = 1 if move.odd in (None, move.state) else -1
        return (sign * cause.shift, cause.half) if cause.hosts else None

    def net_over(self, steps: list[int], among: Flags) -> tuple[float, float]:
        """What these steps did in all to these systems, with half its interval."""
        weight = self.jumps.weight[:, steps]
        spread = ((weight > 0) / weight.clip(min=1e-9)).sum(axis=1)
        size = np.sum([self.change_into(state) for state in steps], axis=0)
        changes = self._changes(size, (spread > 0) / spread.clip(min=1e-9))
        cause = changes.of(self.scopes.all[0], np.flatnonzero(among))
        return cause.shift, cause.half

    def _changes(self, size: Floats, weight: Floats) -> Changes:
        noise, shared = self.noise, self.noise.shared / max(float(weight.max()), 1e-9)
        return Changes(self.scopes, size, weight / noise.lasting, noise.freedom, shared)

    def _into(self, state: int) -> Changes:
        return self._changes(self.jumps.size[:, state], self.jumps.weight[:, state])

    def _along(self, ramp: int) -> Changes:
        search, slopes = self.search, self._slopes
        size = slopes.size[:, ramp].copy()
        for drift in search.drifts:
            size[self.scopes.all[drift.scope].rows] += drift.size * (drift.ramp == ramp)
        return self._changes(size, slopes.weight[:, ramp])

    def _apart(self, state: int) -> Changes:
        weight = self.noise.lasting / self.odd_variance[:, state]
        return self._changes(np.nan_to_num(self.odd[:, state]), np.nan_to_num(weight))

    def _spike_bound(self, state: int) -> float:
        states = 1 if state == self.search.states - 1 else self.search.states - 1
        return self.lone_bound(_SUSPECTS * self.search.chance, states)

    def _steps(self) -> Iterator[Move]:
        search, scopes = self.search, self.scopes
        for state in sorted({step.state for step in search.steps}):
            before, after = search.earlier[:, state], search.later[:, state]
            brief = scopes.lone & (scopes.members @ (np.minimum(before, after) > 1) == 0)
            bounds = np.maximum(search.bounds, brief * self._spike_bound(state))
            for cause in self._into(state).causes(bounds, search.threshold):
                lone = cause.hosts == 1 and after[cause.rows].max() == 1
                yield Move("suspect" if lone else "step", state, state, cause)

    def _drifts(self) -> Iterator[Move]:
        search = self.search
        for ramp in dict.fromkeys(drift.ramp for drift in search.drifts):
            first, last = search.ends[ramp].tolist()
            for cause in self._along(ramp).causes(search.bounds, search.threshold):
                # Systems that were measured for part of it have shown only that part.
                seen = np.flatnonzero(search.seen[cause.rows].any(axis=0))
                start, stop = max(first, int(seen[0])), min(last, int(seen[-1]))
                share = (stop - start) / (last - first)
                part = replace(cause, shift=cause.shift * share, half=cause.half * share)
                yield Move("drift", start, stop, part, ramps=(ramp,))

    def _suspects(self) -> Iterator[Move]:
        search = self.search
        spikes = np.full(search.states, self._spike_bound(0))
        spikes[-1] = self._spike_bound(search.states - 1)
        standing_out = self.scores > spikes
        for state in np.flatnonzero(standing_out.any(axis=0)).tolist():
            bounds = np.maximum(search.bounds * ~self.scopes.lone, spikes[state])
            for cause in self._apart(state).causes(bounds, search.threshold):
                seen = np.flatnonzero(search.seen[cause.rows].any(axis=0)).tolist()
                if state == seen[0]:  # All that came after the first state differs from it.
                    turned = replace(cause, shift=-cause.shift)
                    yield Move("step", seen[1], seen[1], turned, odd=state)
                else:
                    kind: Kind = "suspect" if cause.hosts == 1 else "step"
                    yield Move(kind, state, state, cause, passing=state != seen[-1], odd=state)


class CategoryCourse:
    """The average speaks for its results while they move together."""

    def __init__(
        self, category: Category, among: list[Category], scopes: Scopes, threshold_pct: float
    ) -> None:
        self.category = category
        self.average = Course(category.average, scopes, threshold_pct, _BY_AVERAGES / len(among))
        chance = _BY_RESULTS / max(sum(len(each.results) for each in among), 1)
        hint = self.average.search
        self.results = {
            result: Course(result.levels, scopes, result.threshold_pct, chance, hint)
            for result in category.results
            if category.results[1:] and _could_move(result)
        }
        self.headlines = {
            each: Course(each.levels, scopes, each.threshold_pct, chance, hint)
            for each in category.headlines
            if _could_move(each)
        }

    def course_of(self, result: Result) -> Course | None:
        """None for a result that has hardly moved."""
        if result in self.category.headlines:
            return self.headlines.get(result)
        return self.results.get(result) if self.category.results[1:] else self.average

    def moves(self) -> list[Move]:
        single = [
            (result, replace(move, results=(result,)))
            for result, course in self.results.items()
            for move in course.moves()
        ]
        single = [pair for pair in single if not _only_follows(*pair, single)]
        kept = []
        for move in self.average.moves():
            own = [(result, each) for result, each in single if each.overlaps(move)]
            shares = self._shares(move)
            if (shares > 0.5).mean() >= 2 / 3 or (not own and shares.mean() > 0.5):
                kept.append(move)
                echoes = [pair for pair in own if 0 < pair[1].cause.shift / move.cause.shift < 3]
                single = [pair for pair in single if pair not in echoes]
        kept += [self._named(move, single) for _, move in single]
        return kept + [move for headline in self.headlines for move in self._lone_moves(headline)]

    def _lone_moves(self, headline: Result) -> Iterator[Move]:
        """As between two states: over twice as far as any of its results, and far in all."""
        course = self.headlines[headline]
        results = [each for each in self.category.results if each.test == headline.test]
        courses = [own for each in results if (own := self.course_of(each))]
        lone = [
            move
            for move in course.moves()
            if all((it.size_like(move) or (0, 0))[0] / move.cause.shift < 0.5 for it in courses)
        ]
        for move in lone:
            rows = move.cause.rows
            lasting = (it for it in lone if not it.passing and np.isin(it.cause.rows, rows).any())
            path = np.cumsum([0, *(it.cause.shift for it in sorted(lasting, key=_state))])
            reach = 100 * -math.expm1(-abs(move.cause.shift) if move.passing else -np.ptp(path))
            # Where its results were not recorded, it stands in for them.
            bare = all(np.isnan(it.levels.logs[rows, move.until]).all() for it in results)
            if bare or reach >= FAR * course.threshold_pct:
                yield replace(move, results=(headline,))

    def _named(self, move: Move, single: list[tuple[Result, Move]]) -> Move:
        """Where every result moved alike, that is the category's move."""
        shift = move.cause.shift
        alike = {r for r, it in single if it.overlaps(move) and 0.5 < it.cause.shift / shift < 2}
        averaged = {result for result in self.category.results if result.averaged}
        return replace(move, results=()) if alike >= averaged else move

    def _shares(self, move: Move) -> Floats:
        """How much of an average's move each of its results shows."""
        shifts = np.array([
            course.shift_like(move) if (course := self.course_of(result)) else 0.0
            for result in self.category.results
            if result.averaged and not np.isnan(result.levels.logs[move.cause.rows]).all()
        ])  # fmt: skip
        shifts = shifts[~np.isnan(shifts)]
        return shifts / move.cause.shift if len(shifts) else np.ones(1)


def courses(found: list[Category], scopes: Scopes, threshold_pct: float) -> list[CategoryCourse]:
    """Bad days are too few to be counted in one category alone."""
    each_category = [CategoryCourse(each, found, scopes, threshold_pct) for each in found]
    tail = Tail([np.zeros(0), *(each.average.odd_days for each in each_category)])
    for category in each_category:
        for course in (category.average, *category.results.values(), *category.headlines.values()):
            course.tails.append(tail)
    return each_category


def _state(move: Move) -> int:
    return move.state


def _joined(moves: Iterable[Move]) -> list[Move]:
    """A drift that bends is fitted in pieces, which add up."""
    found: dict[Hashable, Move] = {}
    for move in moves:
        cause = move.cause
        key = (cause.scope.rows.tobytes(), cause.shift < 0) if move.kind == "drift" else move
        if (other := found.setdefault(key, move)) is not move:
            found[key] = _sum(other, move)
    return list(found.values())


def _added_up(small: Iterable[Move]) -> list[Move]:
    """The lasting moves of each scope as one drift, since each patch may cost only a little."""
    found: dict[bytes, list[Move]] = {}
    for move in small:
        pieces = found.setdefault(move.cause.scope.rows.tobytes(), [])
        if move.kind == "drift":
            pieces.append(move)
        elif move.kind == "step" and move.odd is None:
            pieces.append(replace(move, kind="drift", state=move.state - 1, steps=(move.state,)))
    return [reduce(_sum, pieces) for pieces in found.values() if pieces]


def _sum(drift: Move, more: Move) -> Move:
    one, other = drift.cause, more.cause
    return replace(
        drift,
        state=min(drift.state, more.state),
        until=max(drift.until, more.until),
        cause=replace(one, shift=one.shift + other.shift, half=math.hypot(one.half, other.half)),
        ramps=drift.ramps + more.ramps,
        steps=drift.steps + more.steps,
    )


def _only_follows(result: Result, move: Move, single: list[tuple[Result, Move]]) -> bool:
    """A tail that rises as its test's throughput falls is no news."""
    tests = {key[:-1] for key in result.keys}
    return not result.averaged and any(
        other.averaged and each.overlaps(move) and 0 < move.cause.shift / each.cause.shift < 2
        for other, each in single
        if not tests.isdisjoint(key[:-1] for key in other.keys)
    )


def _could_move(result: Result) -> bool:
    logs = result.levels.logs
    reach = np.fmax.reduce(np.fmax.reduce(logs, axis=1) - np.fmin.reduce(logs, axis=1))
    return bool(100 * np.expm1(reach) >= result.threshold_pct / 2)
