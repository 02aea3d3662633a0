"""The gate's checks of summaries. On a fleet they are the fleet's, not each system's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from results.analysis.checks import Check, group_check, summary_check, with_suspect, with_worst
from results.analysis.columns import Flags, Floats, Ints, least
from results.analysis.fleets import Fleet
from results.analysis.rows import build_row
from results.analysis.statistics import SLACK, WORSE
from results.analysis.summaries import FINEST, Rollups


class SummaryChecks:
    """A fleet passes by its own interval. Its groups and its systems can only fail."""

    def __init__(self, fleet: Fleet) -> None:
        self.fleet, self.groups = fleet, (groups := fleet.groups)
        self.filled = fleet.chosen & (groups.size > 0)
        self.in_fleet = self.filled & np.append(fleet.large, False)[fleet.rollups.of_group]
        self.failed = np.zeros(groups.count, dtype=bool)  # Groups that a failed check speaks for.

    def of_fleets(self, limits: Floats) -> Iterator[Check]:
        """With each group's limit."""
        fleets, groups, own = self.fleet.rollups, self.groups, self.in_fleet
        if not own.any():
            return
        limit = least(fleets.of_group[own], limits[own], fleets.count).tolist()
        said = np.zeros(groups.count)  # The loss that a failed check has given for each.
        for index in np.unique(fleets.of_group[own]).tolist():
            check = summary_check(fleets, index, limit[index])
            if check.outcome == "regression":
                said[fleets.of_group == index] = check.loss_pct
            elif suspect := self.fleet.suspects.get(index):
                check = with_suspect(check, suspect)
            yield replace(check, system=f"all {fleets.hosts[index]:,} hosts")
        for loss in self.fleet.group_losses:
            if loss.cause.hosts > 1 and loss.loss_pct > limit[loss.index] + SLACK:
                members = np.isin(groups.columns["system"], loss.cause.scope.rows)
                said[members & (fleets.of_group == loss.index)] = loss.loss_pct
                yield group_check(loss, limit[loss.index])
        self.failed |= said > 0
        systems = Rollups(groups, own, FINEST)
        index = systems.of_group[own]
        loss_pct = -systems.performance[index]
        news = systems.stands_apart[index] & (loss_pct > np.maximum(limits, 1.5 * said)[own])
        checks = self._of_systems(systems, np.flatnonzero(own)[news], limits)
        yield from (check for check in checks if check.outcome == "regression")

    def of_the_rest(self, limits: Floats) -> Iterator[Check]:
        rest = self.filled & ~self.in_fleet
        yield from self._of_systems(
            Rollups(self.groups, rest, FINEST), np.flatnonzero(rest), limits
        )
        yield from self._together(rest, limits)

    def _together(self, chosen: Flags, limits: Floats) -> Iterator[Check]:
        """Losses that are each too noisy may be clear in their average, which the answer gives."""
        groups = self.groups
        rollups = Rollups(groups, chosen, ())
        worse = (rollups.verdict == WORSE) & (rollups.size > 1)
        # A change that rounding could explain must not be what makes the loss clear.
        coarse, firm = groups.pairs.coarse & groups.member, rollups
        if worse.any() and coarse.any():
            firm = Rollups(groups.only(~coarse), chosen, ())
        for index in np.flatnonzero(worse & (firm.verdict == WORSE)).tolist():
            own = rollups.of_group == index
            limit = float(limits[own].max())
            check, without = (summary_check(it, index, limit, "average") for it in (rollups, firm))
            if check.outcome == without.outcome == "regression" and not self.failed[own].any():
                yield check

    def _of_systems(self, rollups: Rollups, chosen: Ints, limits: Floats) -> Iterator[Check]:
        groups, worst = self.groups, self._worst_rows()
        for group in chosen.tolist():
            check = summary_check(rollups, rollups.of_group[group], float(limits[group]))
            self.failed[group] |= check.outcome == "regression"
            if check.outcome == "regression" and groups.size[group] > 1:
                check = with_worst(check, build_row(groups.pairs, worst[group]))
            yield check

    def _worst_rows(self) -> dict[int, int]:
        rows = np.flatnonzero(self.groups.member)
        rows = rows[np.argsort(self.groups.pairs.rank[rows], kind="stable")]
        groups, first = np.unique(self.groups.of_pair[rows], return_index=True)
        return dict(zip(groups.tolist(), rows[first].tolist(), strict=True))
