"""Run every check, and look findings up by comparison row."""

from dataclasses import replace

import numpy as np

from results.analysis.columns import ints
from results.analysis.dataset import Dataset, System
from results.analysis.findings import comparability, contradictions, copies, mitigations, precision
from results.analysis.findings.case import CODES, NO_MARKS, Case
from results.analysis.formatting import listed
from results.analysis.model import Finding, Row

CHECKS = (
    copies.check,
    mitigations.check,
    comparability.check,
    contradictions.check,
    precision.check,
)
_UNNAMED = {
    "identical_results": "Results of {} are the same as those of another system or state.",
    "against_trend": "{} moves the other way from other systems of the study.",
    "": "This shows in the results of {} when they are seen beside another system or state.",
}


class Findings:
    def __init__(self, case: Case) -> None:
        codes = list(CODES)
        # The checks work on whole columns, including the NaN of cells that they then skip.
        with np.errstate(all="ignore"):
            flagged = [each for check in CHECKS for each in check(case)]
        flagged.sort(key=lambda each: codes.index(each.finding.code))
        self.all = tuple(each.finding for each in flagged)
        self._kinds = {each.finding.key: (each.finding.code, each.cause) for each in flagged}
        self._case = case
        marks = np.concatenate([NO_MARKS, *(each.marks for each in flagged)])
        owners = np.repeat(np.arange(len(flagged)), ints(len(each.marks) for each in flagged))
        order = np.argsort(marks)
        self._marks, self._owners = marks[order], owners[order]

    def of_row(self, row: Row) -> tuple[Finding, ...]:
        if not self.all:
            return ()
        case = self._case
        cells = ints(cell.position for cell in (row.baseline, row.candidate) if cell)
        state = case.dataset.states.index(row.state)
        wanted = np.concatenate([case.marks(cells), case.marks(cells, state)])
        ranges = zip(
            self._marks.searchsorted(wanted), self._marks.searchsorted(wanted + 1), strict=True
        )
        owners = {owner for first, last in ranges for owner in self._owners[first:last].tolist()}
        return tuple(self.all[owner] for owner in sorted(owners))

    def within(self, part: "Findings") -> tuple[Finding, ...]:
        """Those that concern a part of the study, in words that name nothing outside it."""
        case, shown = self._case, part._case.dataset
        cell, side = np.divmod(self._marks, len(case.dataset.states) + 1)
        kept = set(shown.systems)
        has_system = np.array([each in kept for each in case.dataset.systems], dtype=bool)
        has_state = np.array([True, *(each in shown.states for each in case.dataset.states)])
        system = case.cells["system"][cell]
        inside = has_system[system] & has_state[case.cells["state"][cell] + 1] & has_state[side]
        own = {each.key: each for each in part.all}
        regrouped = [each for each in part.all if each.key not in self._kinds]
        found = []
        for owner, finding in enumerate(self.all):
            places = np.unique(system[inside & (self._owners == owner)])
            if finding.key in own:
                found.append(own[finding.key])
            elif len(places):
                systems = [case.dataset.systems[place] for place in places]
                kind = self._kinds[finding.key]
                same = [each for each in regrouped if part._kinds[each.key] == kind]
                found.append(_retold(finding, systems, same, shown))
        return tuple(found)


def _retold(
    finding: Finding, systems: list[System], regrouped: list[Finding], shown: Dataset
) -> Finding:
    """In the words of what the part shows by itself, and without details where it shows nothing."""
    runs = shown.runs.keys() & finding.run_ids
    alike = [each for each in regrouped if not runs.isdisjoint(each.run_ids)]
    told = {shown.runs[run].system for each in alike for run in each.run_ids}
    messages = [each.message for each in alike]
    if untold := [each.name for each in systems if each not in told]:
        messages.append(_UNNAMED.get(finding.code, _UNNAMED[""]).format(listed(untold)))
    return replace(
        finding,
        message=" ".join(messages),
        system=systems[0] if len(systems) == 1 else None,
        run_ids=tuple(sorted(runs)),
    )
