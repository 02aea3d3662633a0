"""The losses that an average could hide. The gate and the answer both take them from here."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from results.analysis import statistics
from results.analysis.columns import Flags, Floats, Ints, group, least, medians, tally
from results.analysis.counting import TestCounts, distinct, major, number_tests
from results.analysis.cuts import Cutter, used
from results.analysis.faults import Faults
from results.analysis.labels import DETAIL, HEADLINE
from results.analysis.pairs import EXACT
from results.analysis.statistics import BETTER, FALSE_ALARMS, SLACK, WORSE
from results.analysis.summaries import FINEST, Groups, Rollups
from results.analysis.tails import tail_rows, tail_threshold
from results.analysis.total_members import explained_by_share
from results.analysis.traits import Name, Traits, name_of

FAR = 3  # Budgets. A loss of this size counts on a single run.
_FAR_OUT = 6.0  # Standard errors that prevent a pass, however few the peers.
_BORROWED = 4  # Degrees of freedom that a result may take from the noise of its neighbours.
_MEDIAN_TO_MEAN = 1.2  # Of variances from a few runs.


class Found(NamedTuple):
    """Rows that are over their limit."""

    sure: Flags
    suspected: Flags  # Too large to pass, but chance could explain it among so many.

    @property
    def any(self) -> Flags:
        return self.sure | self.suspected


class Losses:
    """Each primary result and each tail, judged alone, with an allowance for their number."""

    def __init__(self, groups: Groups) -> None:
        self.groups, self.pairs = groups, groups.pairs
        pairs, threshold = self.pairs, self.pairs.cells.threshold
        self.traits = Traits(pairs)
        self.tail = tail_rows(pairs) & ~groups.member
        self.tail &= (pairs.bound == EXACT) | (pairs.verdict == WORSE)
        self.tail &= ~explained_by_share(pairs, self.tail, tail_threshold(threshold))
        self.watched = groups.member | self.tail
        self.thresholds = np.where(self.tail, tail_threshold(threshold), float(threshold))
        # A percentile that a team made a main result gets less room, where runs show its noise.
        main = self.tail & pairs.repeated & (pairs["role"] != DETAIL)
        self.thresholds[main] = min(tail_threshold(threshold), FAR * threshold)
        self.loss = -pairs["direction"] * pairs.change  # A time up 10 % has lost 10 %.
        self._alpha = FALSE_ALARMS / max(int(self.watched.sum()), 1)

    @cached_property
    def tests(self) -> Ints:
        return number_tests(self.pairs)

    @cached_property
    def left_out(self) -> Flags:
        """Results with a direction that no average takes in, such as a bound or a zero."""
        found: Flags = self.groups.eligible & ~self.groups.member & (self.pairs["direction"] != 0)
        return found | self.lone_headlines

    @cached_property
    def lone_headlines(self) -> Flags:
        """Those that lose far, and over twice as much as any result that stands in for them."""
        pairs, groups = self.pairs, self.groups
        far: Flags = (pairs["role"] == HEADLINE) & ~groups.eligible & (pairs.verdict == WORSE)
        far &= self.loss >= FAR * pairs.cells.threshold
        if not far.any():
            return far
        far &= ~pairs.among_peers | self._beyond(pairs.luck.bound)
        slots, sample = group(groups.of_pair, pairs["workload"])
        worst = least(slots[groups.eligible], pairs.rank[groups.eligible], len(sample))
        far &= pairs.rank / 2 < worst[slots]
        return far

    @cached_property
    def faults(self) -> Faults:
        counted = self.watched | (self.left_out & self.pairs.compared)
        return Faults(self.pairs, counted, FAR * self.thresholds)

    @cached_property
    def failing(self) -> Flags:
        """Results of which a larger share of the runs failed than before."""
        pairs, cells = self.pairs, self.pairs.cells
        before, after = pairs.baseline, pairs.candidate
        more = cells.failures[after] * cells.n[before] > cells.failures[before] * cells.n[after]
        found: Flags = more & pairs.compared & self.groups.eligible & (pairs["direction"] != 0)
        return found

    @cached_property
    def beyond_averages(self) -> Flags:
        """Losses that no mean shows: a bound or a zero, and runs that are bad or that fail."""
        worse = self.left_out & (self.pairs.verdict == WORSE)
        found: Flags = worse | self.comes_and_goes.any | self.failing
        return found

    @cached_property
    def sides(self) -> "LosingSides":
        return LosingSides(self.groups, self.traits)

    @cached_property
    def clear(self) -> Found:
        """Results over the threshold: alone, or as part of a summary or a side that is worse."""
        groups, pairs = self.groups, self.pairs
        alone = self.results(self.thresholds)
        summaries = Rollups(groups, np.ones(groups.count, dtype=bool), FINEST)
        worse = (summaries.verdict == WORSE)[summaries.of_group[groups.of_pair]]
        together = groups.member & (worse | self.sides.rows)
        together &= pairs.performance <= SLACK - pairs.cells.threshold
        sure = alone.sure | together | (self.left_out & (pairs.verdict == WORSE))
        return Found(sure, alone.suspected & ~sure)

    @cached_property
    def telling_tails(self) -> Flags:
        """Tails that lose clearly more than their test's throughput, which they rise with."""
        rank = self.pairs.rank
        tails: Flags = self.tail & self.clear.any
        if tails.any():
            slower = np.flatnonzero(self.groups.member & self.clear.sure)
            lost = least(self.tests[slower], rank[slower], self.pairs.count)[self.tests]
            tails &= rank < lost - np.log1p(self.thresholds / 100)
        return tails

    @cached_property
    def unsure_tails(self) -> Flags:
        """Worse by their own verdict and over their threshold, but not clearly among so many."""
        over = self.tail & (self.pairs.verdict == WORSE) & (self.loss > self.thresholds)
        found: Flags = over & ~self.clear.any
        return found

    @cached_property
    def newsworthy_tails(self) -> Flags:
        some_runs = self.tail & self.comes_and_goes.any
        found: Flags = self.telling_tails | self.unsure_tails | some_runs
        return found

    @cached_property
    def shorter_tails(self) -> Flags:
        found: Flags = self.tail & (self.pairs.verdict == BETTER) & (self.pairs.ratio <= 0.5)
        return found

    @cached_property
    def comes_and_goes(self) -> Found:
        return self.runs(self.thresholds)

    @cached_property
    def in_averages(self) -> Flags:
        found: Flags = (self.clear.any | self.comes_and_goes.any) & self.groups.member
        return found

    @cached_property
    def worse(self) -> Flags:
        """Primary results that are worse by their own verdict, and tails over their threshold."""
        primary = self.groups.eligible & (self.pairs.verdict == WORSE) & ~self.pairs.among_peers
        found: Flags = primary | self.unsure_tails | self.clear.sure | self.comes_and_goes.sure
        return found

    def counts(self, rows: Ints) -> TestCounts:
        pairs, tests = self.pairs, self.tests
        main = major(pairs, rows)
        compared = main[pairs.compared[main]]
        repeated = compared[pairs.has_interval[compared]]
        one_each = repeated[np.unique(tests[repeated], return_index=True)[1]]
        variance = pairs.variance_before[one_each] + pairs.variance_after[one_each]
        headline = (pairs["role"][rows] == HEADLINE) & ~pairs.among_peers[rows]
        worse = rows[self.worse[rows] | (headline & (pairs.verdict[rows] == WORSE))]
        # What rounding could explain is not counted, even inside an average that is worse.
        worse = worse[~pairs.coarse[worse] | self.comes_and_goes.sure[worse]]
        judged = np.concatenate([compared, worse])
        sure = self.clear.sure[worse] | self.comes_and_goes.sure[worse]
        return TestCounts(
            compared=distinct(tests[judged]),
            single=distinct(tests[judged]) - distinct(tests[judged[pairs.has_interval[judged]]]),
            worse=distinct(tests[worse]),
            clearly_worse=distinct(tests[worse[sure]]),
            by_chance=statistics.false_alarms(variance, pairs.cells.threshold),
            not_compared=distinct(tests[main]) - distinct(tests[compared]),
        )

    def results(self, limits: Floats) -> Found:
        """A tail's limit is on its own change, and any other on performance, like a summary's."""
        pairs = self.pairs
        allowed = self._allowed(limits)
        over = self.watched & (self.loss > allowed + SLACK) & ~pairs.touching
        far = over & (self.loss >= FAR * limits - SLACK)
        sure = far & ~pairs.has_interval
        rows = np.flatnonzero(over & pairs.has_interval)
        # A wider budget moves the level that the loss must clearly exceed up from zero.
        floor = (allowed - self._allowed(self.thresholds))[rows].clip(min=0)
        sure[rows] = self._least_loss(rows) > floor
        suspected = far & ~sure
        rows = np.flatnonzero(suspected)
        seen = np.where(pairs["direction"] > 0, pairs.high < 0, pairs.low > 0)[rows]
        suspected[rows] = seen | (self._closest_runs(rows) >= FAR * limits[rows])
        if (peers := pairs.among_peers).any():
            in_company = -pairs["direction"] * 100 * np.expm1(pairs.luck.common) > allowed
            sure = np.where(
                peers, over & (in_company | (sure & self._beyond(pairs.luck.bound))), sure
            )
        far_out = pairs.luck.bound.clip(-ndtri(self._alpha), _FAR_OUT)
        return Found(sure, suspected & ~sure & (~pairs.lucky | self._beyond(far_out)))

    def _beyond(self, errors: Floats) -> Flags:
        """Results that have moved by so many standard errors."""
        pairs = self.pairs
        error = np.sqrt(pairs.variance_before + pairs.variance_after)
        found: Flags = np.abs(pairs.shift) >= errors * error
        return found

    def runs(self, limits: Floats) -> Found:
        """Results with two or more runs over the limit. One may have been disturbed."""
        faults = self.faults
        over = (faults.bad > 1) & (faults.loss > self._allowed(limits)[faults.rows])
        sure, suspected = np.zeros((2, self.pairs.count), dtype=bool)
        sure[faults.rows] = over & (faults.chance <= self._alpha)
        suspected[faults.rows] = over & (faults.chance > self._alpha)
        return Found(sure, suspected)

    def _allowed(self, limits: Floats) -> Floats:
        """As a metric's own change in the bad direction."""
        as_time = (self.pairs["direction"] < 0) & ~self.tail
        return np.where(as_time, longer(limits), limits)

    def _least_loss(self, rows: Ints) -> Floats:
        """The near end of an interval that holds for all results at once.

        Three runs say little about noise, so a result also draws on its neighbours' noise, though
        never to look quieter than it is.
        """
        if not len(rows):
            return np.zeros(0)
        pairs = self.pairs
        before, after = pairs.variance_before[rows], pairs.variance_after[rows]
        own, direction = before + after, pairs["direction"][rows]
        freedom = statistics.welch_freedom(
            before, pairs.freedom_before[rows], after, pairs.freedom_after[rows]
        )
        usual, neighbours = self._neighbours
        borrowed = np.minimum(_BORROWED, 2 * neighbours[rows])
        blended = (freedom * own + borrowed * usual[rows]) / (freedom + borrowed)
        reach = np.minimum(
            stdtrit(freedom, 1 - self._alpha) * np.sqrt(own),
            stdtrit(freedom + borrowed, 1 - self._alpha) * np.sqrt(np.maximum(own, blended)),
        )
        with np.errstate(over="ignore"):
            return -direction * pairs.percent(pairs.shift[rows] + direction * reach, rows)

    @cached_property
    def _neighbours(self) -> tuple[Floats, Ints]:
        """The usual variance of the results like each row, and how many others there are."""
        pairs = self.pairs
        rows = np.flatnonzero(self.watched & pairs.repeated & pairs.logarithmic)
        alike, _ = group(self.groups.of_pair[rows], self.tail[rows])
        usual, others = np.zeros(pairs.count), np.zeros(pairs.count, dtype=np.int64)
        variance = pairs.variance_before[rows] + pairs.variance_after[rows]
        usual[rows] = _MEDIAN_TO_MEAN * medians(alike, variance)
        others[rows] = np.bincount(alike)[alike] - 1
        return usual, others

    def _closest_runs(self, rows: Ints) -> Floats:
        """The loss from the baseline's worst run to the candidate's best."""
        pairs, cells = self.pairs, self.pairs.cells
        before, after = pairs.baseline[rows], pairs.candidate[rows]
        direction = pairs["direction"][rows]
        worst = cells.values[cells.start[before] + (cells.n[before] - 1) * (direction < 0)]
        best = cells.values[cells.start[after] + (cells.n[after] - 1) * (direction > 0)]
        with np.errstate(all="ignore"):
            loss: Floats = 100 * direction * (worst - best) / np.abs(worst)
        return loss


def longer(loss: Floats) -> Floats:
    """How much longer things take, in percent, after these losses of speed."""
    more: Floats = 1e4 / (100 - loss).clip(min=1e-9) - 100
    return more


class LosingSides:
    """In each summary, the side of a setting that is worse and stands apart, such as its writes.

    Forty writes that are each 4 % down are a clear loss, although none of them alone is.
    """

    def __init__(self, groups: Groups, traits: Traits) -> None:
        pairs, self._settings = groups.pairs, traits.settings
        self.rows = np.zeros(pairs.count, dtype=bool)
        self.groups: list[int] = []  # Those that have one.
        if not self._settings:
            return
        self._members = rows = np.flatnonzero(groups.member)
        self._sets = sets = groups.of_pair[rows]
        shift, threshold = pairs.gain(rows), pairs.cells.threshold / 100
        cutter = Cutter(rows, sets, groups.count, shift)
        self._cut = cut = cutter.by(self._settings, depth=2)
        ways = float(sum(2 * len(trait.words) for trait in self._settings))
        tried = groups.count * np.where(cut.traits & (cut.traits - 1), ways**2, ways)
        freedom = (cutter.n - 2).clip(min=1)
        scatter = (cutter.squares - cut.score).clip(min=1e-18) / freedom
        apart = stdtr(freedom, -np.sqrt(cut.score / scatter)) * tried <= FALSE_ALARMS
        apart &= (tally(sets[cut.low], groups.count) > 1) & (cutter.n > 3)
        apart &= cutter.means(cut.low, shift) <= -threshold
        if apart.any():
            self.rows[rows] = cut.low & apart[sets]
            self.rollups = Rollups(groups.only(self.rows), apart, FINEST)
            worse = apart & (self.rollups.verdict == WORSE)[self.rollups.of_group]
            self.rows &= worse[groups.of_pair]
            self.groups = np.flatnonzero(worse).tolist()

    def name(self, group: int) -> Name:
        own = self._sets == group
        traits = used(self._settings, int(self._cut.traits[group]))
        return name_of(traits, self._members[own & self._cut.low], self._members[own]) or Name()
