"""Runs made back to back share their day's luck. Peers and history show how much of it there is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from results.analysis.columns import Flags, Floats, Ints, group, medians, split, sums, tally
from results.analysis.statistics import FALSE_ALARMS, MAD, PEERS

_OUTLYING = 3.5
_FREEDOM = 0.75  # For each host, as the scatter is a robust one.
_BEYOND_RUNS = 1.5  # Scatter that is less than this many times the runs' own needs no luck.
_CLEARLY = 4.5  # Standard errors.
_HIGHEST_FLOOR = 6.0
_WIDEST_USUAL = 0.09  # Beyond this, a host stands out in a steady result however noisy the rest.


class Past(NamedTuple):
    """What one result shows from state to state."""

    variance: Floats  # Of the change between the two sides, for each system.
    freedom: float
    bound: float  # The standard errors from which one system among so many stands apart.


Pasts = Mapping[tuple[int, ...], Past]  # By the places of load, target, workload and metric.


@dataclass(frozen=True, slots=True, eq=False)
class Luck:
    """One entry for each pair."""

    variance: Floats  # Beyond that of the runs; 0 where none is known.
    freedom: Floats
    bound: Floats  # As a past's, and 0 for a system without peers.
    common: Floats  # The shift of its peers, where they clearly moved together; else 0.


def no_luck(count: int) -> Luck:
    return Luck(*np.zeros((4, count)))


@dataclass(frozen=True, slots=True, eq=False)
class Witnesses:
    host: Ints  # Of each system.
    is_guest: Flags
    attributes: Sequence[Ints]  # Each system's value of each, as a number.
    pasts: Pasts

    def luck(
        self, columns: Mapping[str, Ints], shift: Floats, of_runs: Floats, repeated: Flags
    ) -> Luck:
        """The shift is NaN for pairs that have none in logarithms."""
        found = no_luck(len(shift))
        rows = np.flatnonzero(np.isfinite(shift))
        if not len(rows) or (not self.pasts and self.host.max() + 1 < PEERS):
            return found
        at = {name: column[rows] for name, column in columns.items()}
        system, shift, of_runs = at["system"], shift[rows], of_runs[rows]
        sets, hosts = self._peers(at)
        centre, scatter, company = self._centred(sets, system, shift)
        variance = np.where(hosts >= PEERS, scatter, 0.0)
        freedom = _FREEDOM * (hosts - 1.0).clip(min=1)
        summaries = len(group(system, at["load"], at["category"])[1])
        # Bad days outdo a normal curve, and two states are too few to show by how much.
        floor = min(math.log(summaries) + 0.4, _HIGHEST_FLOOR)
        distinct, place = np.unique(freedom, return_inverse=True)
        bound = np.maximum(stdtrit(distinct, 1 - FALSE_ALARMS / summaries), floor)[place]
        result = (at["load"], at["target"], at["workload"], at["metric"])
        for own in split(np.arange(len(rows)), *result) if self.pasts else ():
            if past := self.pasts.get(tuple(int(column[own[0]]) for column in result)):
                variance[own], freedom[own] = past.variance[system[own]], past.freedom
                bound[own] = past.bound

        usual = (sums(sets, of_runs, 0) / tally(sets, 0))[sets]
        lucky = (variance > _BEYOND_RUNS * usual) | ~repeated[rows]
        found.variance[rows] = lucky * (variance - usual * repeated[rows]).clip(min=0)
        found.freedom[rows], found.bound[rows] = freedom, bound * (hosts > 1)
        together = (company > 2) & (centre**2 * company > _CLEARLY**2 * variance)
        found.common[rows] = centre * together
        return found

    def _peers(self, at: Mapping[str, Ints]) -> tuple[Ints, Ints]:
        """Each pair's set of peers, and the hosts in it. Targets count where enough share one."""
        host = self.host[at["system"]]
        alike = (at["load"], at["workload"], at["metric"], self.is_guest[at["system"]])
        sets, _ = group(*alike, at["target"])
        sets, _ = group(*alike, (at["target"] + 1) * (_hosts(sets, host) >= PEERS))
        return sets, _hosts(sets, host)

    def _centred(self, sets: Ints, system: Ints, shift: Floats) -> tuple[Floats, Floats, Ints]:
        """The middle of each pair's peers, their scatter around it, and the hosts that share it.

        Where an attribute clearly parts them, each value has a middle of its own.
        """
        host = self.host[system]
        centre, scatter = _fitted(sets, sets, shift)
        best, hosts = scatter, (company := _hosts(sets, host))
        for values in self.attributes:
            parts, sample = group(sets, values[system])
            count = tally(sets[sample], 0)[sets]
            if not (3 * count <= hosts).any():
                continue
            own, within = _fitted(sets, parts, shift)
            price = np.exp((3.0 * count + 9) / np.maximum(hosts, count))
            better = (within * price < best) & (3 * count <= hosts)
            best, scatter = (
                np.where(better, within * price, best),
                np.where(better, within, scatter),
            )
            centre = np.where(better, own, centre)
            company = np.where(better, _hosts(parts, host), company)
        return centre, scatter, company


def _hosts(sets: Ints, host: Ints) -> Ints:
    _, sample = group(sets, host)
    return tally(sets[sample], 0)[sets]


def _fitted(sets: Ints, parts: Ints, values: Floats) -> tuple[Floats, Floats]:
    """The mean of each one's part, and the variance of its set around those means.

    Both leave out the values that stand out.
    """
    # The lower median lies in one camp if there are two of a size.
    middle, count = medians(parts, values, lower=True), tally(sets, 0)
    sizes = np.abs(values - middle)
    # Among few, the lower median of the distances runs low.
    reach = _OUTLYING * MAD * medians(sets, sizes, lower=True) * (1 + 8 / tally(parts, 0)[parts])
    # A few hosts may agree by chance. What is usual in the other results then does not stand out.
    kept = sizes <= np.maximum(reach, min(float(np.median(reach)), _WIDEST_USUAL))
    centre = middle + (sums(parts, (values - middle) * kept, 0) / sums(parts, kept, 0))[parts]
    squares = sums(sets, (values - centre) ** 2 * kept, len(count))
    freedom = sums(sets, kept - 1 / tally(parts, 0)[parts], len(count))
    return centre, (squares / freedom.clip(min=1))[sets]
