"""What an answer cannot speak for: results that lack a side, or that there are none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from results.analysis.cells import Cells
from results.analysis.claims import joined, quoted
from results.analysis.columns import ABSENT, Flags, Ints, group, numbered
from results.analysis.counting import distinct
from results.analysis.formatting import counted, listed
from results.analysis.losses import Losses
from results.analysis.model import Answer
from results.analysis.total_members import lacking_members, leftovers

_MOST_NAMED = 3
_FEW_ABSENT = 0.2  # In any month some of a fleet is away. Up to this share, the rest speaks for it.


def why_nothing(cells: Cells, baseline: str | None) -> tuple[str, ...]:
    tested = [cells.labels.states[state] for state in np.unique(cells["state"][cells.n > 0])]
    failed = np.setdiff1d(cells["state"][cells.failures > 0], cells["state"][cells.n > 0])
    if len(tested) < 2 and len(failed):
        states = listed([quoted(cells.labels.states[state]) for state in failed])
        return (
            f"Every run in {states} failed, so there is nothing to compare.",
            "Find out why, and upload runs that succeed.",
        )
    if not tested:
        return (
            "There are no results yet.",
            "Upload a run from before the change and one from after.",
        )
    if len(tested) == 1:
        step = "another state" if baseline in (None, *tested) else quoted(baseline or "")
        return (
            f"Only {quoted(tested[0])} has results, so there is nothing to compare yet.",
            f"Upload the same tests for {step}.",
        )
    if baseline is None or baseline not in tested:
        return "The baseline has no results.", "Upload them, or choose another baseline."
    hosts = cells.labels.host_of[cells["system"]]
    before = cells["state"] == cells.labels.states.index(baseline)
    remedy = "Check that both sides have the same system, load, target and workload."
    if not np.isin(hosts[~before], hosts[before]).any():
        remedy = "Each state has its own machines. If they are twins, pair them on the Overview."
    return f"No result in another state matches one in {quoted(baseline)}.", remedy


def lacking_systems(losses: Losses, asked: Flags) -> list[str]:
    """As in "2 of 8 systems (vm7 and vm8) have no result in “after”", for either side."""
    pairs = losses.pairs
    before, after = _systems(losses, asked)
    total, (baseline, candidate) = len(np.union1d(before, after)), pairs.side_names
    sides = ((np.setdiff1d(before, after), candidate), (np.setdiff1d(after, before), baseline))
    return [
        _lack(len(absent), total, "system", name, _names(pairs.cells, absent.tolist()))
        for absent, name in sides
        if len(absent)
    ]


def with_absent(answer: Answer, losses: Losses, asked: Flags) -> Answer:
    """A history's answer, with the systems or tests of the state before that the newest lacks."""
    before, after = _systems(losses, asked)
    absent = np.setdiff1d(before, after).tolist()
    pairs = losses.pairs
    if absent:
        gap = _lack(
            len(absent), len(before), "system", pairs.side_names[1], _names(pairs.cells, absent)
        )
    elif not (gap := joined(*lacking_tests(losses, asked))):
        return answer
    had, has = (asked & _has_result(pairs.cells, it) for it in (pairs.baseline, pairs.candidate))
    had |= asked & _has_failed(pairs.cells, pairs.candidate)
    unsure = answer.verdict != "worse" and (had & ~has).sum() > _FEW_ABSENT * had.sum()
    verdict = "inconclusive" if unsure else answer.verdict
    return replace(answer.with_clause(gap), verdict=verdict, gap_text=gap)


def _systems(losses: Losses, asked: Flags) -> list[Ints]:
    """Those with a result in the baseline, and those with one in the candidate."""
    pairs = losses.pairs
    asked = asked & ~lacking_members(pairs) & ~leftovers(pairs)  # A total names its own.
    return [
        np.unique(pairs["system"][asked & _has_result(pairs.cells, side)])
        for side in (pairs.baseline, pairs.candidate)
    ]


def lacking_tests(losses: Losses, asked: Flags) -> list[str]:
    """Tests of the baseline that the other side has not run, or that failed there."""
    pairs, cells = losses.pairs, losses.pairs.cells
    tried = _tried(losses, asked)
    lacking = tried & ~_has_result(cells, pairs.candidate)
    absent, total = distinct(losses.tests[lacking]), distinct(losses.tests[tried])
    if absent and _has_failed(cells, pairs.candidate[lacking]).all():
        always = _has_failed(cells, pairs.baseline[lacking]).all()
        side = "on both sides" if always else f"in {quoted(pairs.side_names[1] or '')}"
        return [f"{absent:,} of {counted(total, 'test')} failed {side}"]
    return [_lack(absent, total, "test", pairs.side_names[1])] if absent else []


def _tried(losses: Losses, asked: Flags) -> Flags:
    """The main results that the baseline has, or that failed on either side."""
    pairs, cells = losses.pairs, losses.pairs.cells
    tried = _has_result(cells, pairs.baseline)
    tried |= _has_failed(cells, pairs.baseline) | _has_failed(cells, pairs.candidate)
    found: Flags = tried & asked & ~lacking_members(pairs) & losses.groups.eligible
    return found


def _failed_before(losses: Losses, asked: Flags) -> list[str]:
    """Tests that failed in the baseline alone."""
    pairs, tried = losses.pairs, _tried(losses, asked)
    failed = tried & _has_failed(pairs.cells, pairs.baseline)
    count = distinct(losses.tests[failed & _has_result(pairs.cells, pairs.candidate)])
    total, side = counted(distinct(losses.tests[tried]), "test"), quoted(pairs.side_names[0] or "")
    return [f"{count:,} of {total} failed in {side}"] * bool(count)


def uncompared_tests(losses: Losses, asked: Flags, *, only_failed: bool) -> list[str]:
    """Those that lack a result or changed generation, but for the systems that lack a side."""
    pairs = losses.pairs
    if only_failed and not (asked & _has_failed(pairs.cells, pairs.candidate)).any():
        return []
    if (asked & pairs.compared).any():
        before, after = _systems(losses, asked)
        asked = asked & ~np.isin(pairs["system"], np.setxor1d(before, after))
    unlike_units, units = other_units(losses, asked)
    asked = asked & ~unlike_units
    found = lacking_tests(losses, asked) + _failed_before(losses, asked) + units
    both = asked & losses.groups.eligible & pairs.complete
    if unlike := distinct(losses.tests[both & ~pairs.compared & ~pairs.other_base]):
        found.append(
            f"{unlike:,} of {counted(distinct(losses.tests[both]), 'test')} "
            f"{'is' if unlike == 1 else 'are'} from another generation of "
            f"{'its' if unlike == 1 else 'their'} tool in {quoted(pairs.side_names[1] or '')}"
        )
    return found


def other_units(losses: Losses, asked: Flags) -> tuple[Flags, list[str]]:
    """The results that lack a side only because their units do not convert, and the first."""
    pairs, metrics = losses.pairs, losses.pairs.cells.labels.metrics
    found = np.zeros(pairs.count, dtype=bool)
    left, right = (
        np.flatnonzero(asked & losses.groups.eligible & (side == ABSENT))
        for side in (pairs.candidate, pairs.baseline)
    )
    if not (len(left) and len(right)):
        return found, []
    rows, key = np.concatenate([left, right]), numbered((each.tool, each.key) for each in metrics)
    place = (pairs[name][rows] for name in ("system", "load", "target", "workload"))
    test, sample = group(*place, key[pairs["metric"][rows]])
    partner = np.full(len(sample), ABSENT)
    partner[test[len(left) :]] = right
    right = partner[test[: len(left)]]
    unlike = (right != ABSENT) & (pairs["metric"][left] != pairs["metric"][right])
    if not unlike.any():
        return found, []
    found[left[unlike]] = True
    before, after = (metrics[pairs["metric"][side[unlike][0]]] for side in (left, right))
    units = (
        f"{f'in {metric.unit}' if metric.unit else 'without a unit'} in {quoted(state or '')}"
        for metric, state in zip((before, after), pairs.side_names, strict=True)
    )
    others = distinct(losses.tests[found]) - 1
    more = f" (and {others:,} more like it)" * bool(others)
    return found, [f"{before.label} is {' and '.join(units)}{more}"]


def _has_failed(cells: Cells, side: Ints) -> Flags:
    found: Flags = (side != ABSENT) & (cells.failures[side] > 0) & (cells.n[side] == 0)
    return found


def _has_result(cells: Cells, side: Ints) -> Flags:
    """A value in doubt is there, and is spoken of elsewhere."""
    found: Flags = (side != ABSENT) & (cells.n[side] + cells.doubted[side] > 0)
    return found


def _names(cells: Cells, systems: Sequence[int]) -> str:
    names = [cells.labels.systems[system].name for system in systems]
    return f" ({listed(names)})" * (len(names) <= _MOST_NAMED)


def _lack(absent: int, total: int, noun: str, side: str | None, names: str = "") -> str:
    verb = "has" if absent == 1 else "have"
    return f"{absent:,} of {counted(total, noun)}{names} {verb} no result in {quoted(side or '')}"
