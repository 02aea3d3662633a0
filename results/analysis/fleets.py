"""Two states of a fleet: hosts are its repetitions, and a group of them may lose alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from results.analysis.columns import ABSENT, Flags, Floats, Ints, split
from results.analysis.history.causes import Cause, Changes
from results.analysis.history.index import History
from results.analysis.history.scopes import Scope
from results.analysis.history.sentences import scope_text
from results.analysis.losses import FAR
from results.analysis.model import Summary
from results.analysis.statistics import FALSE_ALARMS, WORSE
from results.analysis.summaries import FINEST, Groups, Rollups

_BY = ("tool", "category")
_SHARES = np.linspace(0.05, 0.7, 14)[:, None]
_WELL_OVER = 1.5  # Thresholds. The interval of a small quiet fleet often reaches over one.
_WIDE = 4  # Thresholds, as the standard deviation of the hosts' changes.
_TWO_CAMPS = 12.0  # Chi-squared.


@dataclass(frozen=True, slots=True)
class GroupLoss:
    summary: Summary  # The whole fleet's.
    index: int  # Of that among the fleet's roll-ups.
    cause: Cause
    who: str

    @property
    def loss_pct(self) -> float:
        return -100 * math.expm1(self.cause.shift)


class Fleet:
    """The chosen summaries, rolled up over their systems."""

    def __init__(self, history: History, groups: Groups, chosen: Flags) -> None:
        self.history, self.groups, self.chosen = history, groups, chosen
        self.rollups = rollups = Rollups(groups, chosen, _BY)
        # Eight hosts say what their noise is. Fewer will do where their history has said it.
        self.large = rollups.by_hosts | ((rollups.hosts > 1) & rollups.lucky)

    @cached_property
    def group_losses(self) -> list[GroupLoss]:
        """Groups and hosts that are clearly worse, and worse than the rest. The largest first."""
        if not self.large.any():
            return []
        systems = Rollups(self.groups, self.chosen, ("system", *_BY))
        fleet_of = np.full(systems.count, ABSENT)
        fleet_of[systems.of_group[self.chosen]] = self.rollups.of_group[self.chosen]
        found = [
            loss
            for own in split(np.flatnonzero(self.large[fleet_of] & (systems.size > 0)), fleet_of)
            for loss in self._losses(int(fleet_of[own[0]]), systems, own)
        ]
        return sorted(found, key=lambda each: -each.loss_pct * each.cause.hosts**0.5)

    @cached_property
    def worse(self) -> list[Summary]:
        """Those that the hosts show to be worse together, whatever each of them shows alone."""
        found = self.large & (self.rollups.verdict == WORSE)
        return [self.rollups.summary(index) for index in np.flatnonzero(found).tolist()]

    @cached_property
    def unsettled(self) -> list[Summary]:
        """Those that have clearly lost, perhaps over the threshold, or may have lost far more."""
        rollups, threshold = self.rollups, self.history.dataset.threshold_pct
        found = rollups.low < -threshold * np.where(rollups.high < 0, 1, _WELL_OVER)
        found &= rollups.by_hosts & (rollups.performance < 0)
        found &= rollups.verdict != WORSE
        return [rollups.summary(index) for index in np.flatnonzero(found).tolist()]

    @cached_property
    def suspects(self) -> dict[int, Summary]:
        """By the fleet's roll-ups: the worst of the systems that have lost far.

        Only where hosts differ so widely that it may be how they take the change, and not luck.
        """
        groups, threshold = self.groups, self.history.dataset.threshold_pct
        wide = self.chosen & (groups.size > 0) & (groups.luck > _WIDE * threshold / 100)
        far = wide & (100 * np.expm1(groups.shift) <= -FAR * threshold)
        if groups.pairs.of_history or not far.any():
            return {}
        systems, rows = Rollups(groups, far, FINEST), np.flatnonzero(far)
        worst = {int(self.rollups.of_group[g]): g for g in rows[np.argsort(-groups.shift[rows])]}
        return {
            index: systems.summary(systems.of_group[group])
            for index, group in worst.items()
            if self.rollups.verdict[index] != WORSE
        }

    def explained(self) -> Flags:
        """The pairs of the groups that lost."""
        groups, found = self.groups, np.zeros(self.groups.count, dtype=bool)
        for loss in self.group_losses:
            members = np.isin(groups.columns["system"], loss.cause.scope.rows)
            found |= members & (self.rollups.of_group == loss.index)
        return found[groups.of_pair]

    def _losses(self, index: int, systems: Rollups, own: Ints) -> Iterator[GroupLoss]:
        dataset, scopes = self.history.dataset, self.history.scopes
        system, variance = systems.columns["system"][own], systems.variance[own]
        size, precision = np.zeros((2, len(dataset.systems)))
        size[system] = systems.shift[own]
        precision[system] = 1 / variance.clip(min=max(float(np.median(variance)), 1e-8))
        freedom = max(float(np.median(np.nan_to_num(systems.freedom[own]))), (len(own) - 1) / 2)
        searched = self.large.sum() * max(int((~scopes.lone).sum()), 1)
        together = stdtrit(freedom, 1 - FALSE_ALARMS / 2 / searched)
        bounds = np.where(scopes.lone, max(systems.bound[own].max(), together), together)
        changes = Changes(scopes, size, precision, freedom)
        causes = changes.causes(bounds, math.log1p(dataset.threshold_pct / 100))
        causes = [each for each in causes if each.scope is not scopes.all[0]]
        causes = [each for each in causes if each.shift < 0]
        if all(each.hosts == 1 for each in causes):
            others = np.setdiff1d(system, [row for each in causes for row in each.rows])
            causes += _hidden_camp(changes, others) if len(others) else []
        for cause in causes:
            members = [dataset.systems[row] for row in cause.scope.rows if precision[row]]
            if cause.reaches(dataset.threshold_pct) and cause.shift + cause.half < 0:
                who = scope_text(dataset, cause.scope, members)
                yield GroupLoss(self.rollups.summary(index), index, cause, who)


def _hidden_camp(changes: Changes, rows: Ints) -> list[Cause]:
    """Some that lost among others that did not, where noise is too large to say which."""
    shifts, count = changes.size[rows], changes.scopes.hosts_in(rows)
    mean, variance = float(shifts.mean()), float(shifts.var())
    if mean >= -3 * math.sqrt(variance / count) or not variance:
        return []
    loss = mean / _SHARES
    within = (variance - _SHARES * (1 - _SHARES) * loss**2).clip(min=variance / 100)
    fits = np.logaddexp(
        np.log(_SHARES) + _density(shifts - loss, within),
        np.log1p(-_SHARES) + _density(shifts, within),
    ).sum(axis=1)
    best = int(fits.argmax())
    gain = 2 * (fits[best] - _density(shifts - mean, variance).sum()) * count / len(rows)
    worst = np.sort(rows[np.argsort(shifts)[: round(float(_SHARES[best, 0]) * len(rows))]])
    if gain < _TWO_CAMPS or changes.scopes.hosts_in(worst) < 3:
        return []
    cause = changes.of(Scope(worst, named=False), worst)
    return [replace(cause, shift=float(loss[best, 0]))]


def _density(offsets: Floats, variance: Floats | float) -> Floats:
    logs: Floats = -(offsets**2 / variance + np.log(variance)) / 2
    return logs
