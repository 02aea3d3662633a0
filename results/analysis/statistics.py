"""Means, intervals and verdicts, for many cells at once. docs/method.md has the formulas."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
from scipy.special import ndtr, stdtrit

from results.analysis.columns import Flags, Floats, Ints, sums
from results.analysis.model import Verdict

ALPHA = 0.05
FALSE_ALARMS = 0.01  # For all of a comparison's checks of one kind together.
PEERS = 8  # From this many hosts on, what they show between them says what noise is.
MAD = 1.4826  # From a median distance to a standard deviation.
TRIM = 0.2
TRIM_FROM = 7
MOST_RUNS = 100
SLACK = 1e-9  # So that 100 to 97 is 3 %, whatever the last bit says.

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
WORSE, CHANGED, INCONCLUSIVE, UNCHANGED, BETTER, NOT_COMPARABLE, UNPAIRED = range(len(VERDICTS))


@dataclass(frozen=True, slots=True, eq=False)
class Means:
    """One entry per cell, except `influence`, which has one per value."""

    value: Floats
    variance: Floats  # Of the mean, in logarithms if it is a geometric one.
    freedom: Floats
    influence: Floats  # Its squares add up to the cell's variance. Empty for plain means.


def means(values: Floats, cells: Ints, sizes: Ints, *, logarithmic: bool, trimmed: bool) -> Means:
    """The mean of each cell. Values are sorted by cell, then by size; empty cells give NaN."""
    count = len(sizes)
    starts = np.cumsum(sizes) - sizes
    cut = (sizes * TRIM).astype(np.int64) * trimmed
    kept = sizes - 2 * cut
    winsorized, inside = values, np.True_
    if trimmed:
        place = np.arange(len(values))
        nearest = place.clip((starts + cut)[cells], (starts + sizes - cut - 1)[cells])
        winsorized, inside = values[nearest], nearest == place
    # Measuring from the middle value keeps single and identical values exact.
    middle = np.full(count, np.nan)
    middle[sizes > 0] = values[(starts + sizes // 2)[sizes > 0]]
    with np.errstate(all="ignore"):
        offsets = np.log(winsorized / middle[cells]) if logarithmic else winsorized - middle[cells]
        centre = sums(cells, offsets * inside, count) / kept
        offsets -= (sums(cells, offsets, count) / sizes)[cells]
        influence = np.divide(offsets, np.sqrt(np.maximum(kept * (kept - 1), 1))[cells], offsets)
        value = middle * np.exp(centre) if logarithmic else middle + centre
        variance = sums(cells, influence**2, count)
    # Only geometric means are averaged further, and this column is as long as the study.
    return Means(value, variance, kept - 1.0, influence if logarithmic else np.empty(0))


def welch_freedom(
    variance_a: Floats, freedom_a: Floats, variance_b: Floats, freedom_b: Floats
) -> Floats:
    """Satterthwaite's degrees of freedom. With no spread, the sides count equally."""
    total = variance_a + variance_b
    with np.errstate(all="ignore"):
        share = np.where(total > 0, variance_a / total, 0.5)
        freedom: Floats = 1 / (share**2 / freedom_a + (1 - share) ** 2 / freedom_b)
    return freedom


def half_width(
    variance_a: Floats, freedom_a: Floats, variance_b: Floats, freedom_b: Floats
) -> Floats:
    """Half of Welch's 95 % interval: 0 with no spread, and NaN with a single run on a side."""
    total = variance_a + variance_b
    repeated = (freedom_a > 0) & (freedom_b > 0)
    half = np.where(repeated, 0.0, np.nan)
    spread = repeated & (total > 0)
    freedom = welch_freedom(variance_a, freedom_a, variance_b, freedom_b)[spread]
    half[spread] = stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(total[spread])
    return half


class Spread(NamedTuple):
    """One side of many comparisons."""

    moved: Floats  # How far its mean lies from the trimmed one, in the scale of the shift.
    variance: Floats
    freedom: Floats

    def where(self, chosen: Flags, otherwise: "Spread") -> "Spread":
        return Spread(*(np.where(chosen, a, b) for a, b in zip(self, otherwise, strict=True)))

    def with_luck(self, variance: Floats, freedom: Floats) -> "Spread":
        """With its half of the luck that runs share. A single run has no spread of its own."""
        half = variance / 2
        both = welch_freedom(self.variance, self.freedom.clip(min=1), half, freedom / 2)
        return Spread(self.moved, self.variance + half, np.where(half > 0, both, self.freedom))


def shifted(shift: Floats, before: Spread, after: Spread) -> tuple[Floats, Floats, Floats]:
    """A shift between trimmed means as these sides give it, and the ends of its interval."""
    middle = shift + after.moved - before.moved
    half = half_width(before.variance, before.freedom, after.variance, after.freedom)
    return middle, middle - half, middle + half


def wary_end(
    shift: Floats, direction: Ints, trimmed: Sequence[Spread], whole: Sequence[Spread]
) -> Floats:
    """The bad end of the interval, with a side's trimmed runs counted where they add to a loss."""
    before = whole[0].where(whole[0].moved * direction > 0, trimmed[0])
    after = whole[1].where(whole[1].moved * direction < 0, trimmed[1])
    middle, low, high = shifted(shift, before, after)
    return np.where(np.isnan(low), middle, np.where(direction > 0, low, high))


def judge(change: Floats, low: Floats, high: Floats, direction: Ints, threshold: float) -> Ints:
    """Verdicts before rounding is considered. The interval is NaN for single runs."""
    single = np.isnan(low)
    large = (np.abs(change) >= threshold - SLACK) & (change != 0)
    moved = large & (single | (low > 0) | (high < 0))
    steady = ~large & (single | (np.maximum(-low, high) <= 2 * threshold + SLACK))
    gain = np.sign(change) * direction
    return np.select(
        [np.isnan(change), moved & (gain < 0), moved & (gain > 0), moved, steady],
        [INCONCLUSIVE, WORSE, BETTER, CHANGED, UNCHANGED],
        INCONCLUSIVE,
    )


def has_moved(verdicts: Ints) -> Flags:
    moved: Flags = (verdicts == WORSE) | (verdicts == BETTER) | (verdicts == CHANGED)
    return moved


def margin(shift: float, threshold: float, *, logarithmic: bool = True) -> float:
    """How narrow half the interval must become to settle a shift, in the shift's own scale."""
    limit = threshold / 100
    if not logarithmic:
        return abs(shift) if abs(shift) >= limit else 2 * limit - abs(shift)
    if shift >= math.log1p(limit) or -math.expm1(shift) >= limit:
        return abs(shift)
    floor = math.log1p(-2 * limit) if limit < 0.5 else -math.inf
    return min(math.log1p(2 * limit) - shift, shift - floor)


def runs_needed(goal: float, scatter_a: float, scatter_b: float, have: int) -> int | None:
    """Runs a side that narrow the interval to the goal, given each side's variance per run."""
    total = scatter_a + scatter_b
    if not (goal > 0 and total > 0 and math.sqrt(total / MOST_RUNS) < goal):
        return None
    balance = 1 / ((scatter_a / total) ** 2 + (scatter_b / total) ** 2)
    fewest = max(have + 1, int((1.96 * math.sqrt(total) / goal) ** 2))
    for runs in range(fewest, MOST_RUNS + 1):
        if stdtrit(balance * (runs - 1), 1 - ALPHA / 2) * math.sqrt(total / runs) < goal:
            return runs
    return None


def false_alarms(variance: Floats, threshold: float) -> float:
    """About how many of these repeated pairs would be flagged if nothing had changed."""
    error = np.sqrt(variance[variance > 0])
    return float(np.minimum(ALPHA, 2 * ndtr(-threshold / 100 / error)).sum())
