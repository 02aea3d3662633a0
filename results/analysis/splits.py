"""An average speaks for its results only while they agree. Where they part, its two sides do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from results.analysis import claims
from results.analysis.claims import SPEED, THE_REST, Claim, joined
from results.analysis.columns import (
    ABSENT,
    Flags,
    Floats,
    Ints,
    greatest,
    group,
    least,
    sums,
    tally,
)
from results.analysis.counting import distinct
from results.analysis.cuts import Cut, Cutter, used
from results.analysis.formatting import counted
from results.analysis.losses import Losses
from results.analysis.statistics import WORSE, has_moved
from results.analysis.summaries import Rollups
from results.analysis.sweeps.axes import AXES
from results.analysis.traits import OTHER_WORK, Name, Trait, is_brief, name_of

# The share of all variation that lies between sides that clearly part: by a setting, by name.
_TWO_CAMPS, _TWO_NAMED_CAMPS = 0.75, 0.9
# A list of names, and still more a bare count of tests, fits any data. So a setting that explains
# this share of what they do is the better description.
_BY_NAME, _BY_SIZE = 0.75, 0.6
_AVERAGED = (SPEED, "capacity")
_SWEPT = [name for name, axis in AXES.items() if axis.is_load]


class Splits:
    def __init__(self, losses: Losses, rollups: Rollups) -> None:
        self.losses, self.pairs, self.rollups = losses, losses.pairs, rollups
        pairs, groups, traits = self.pairs, losses.groups, losses.traits
        self._gap = 2 * pairs.cells.threshold / 100
        self._described = [*traits.settings, *traits.places]
        self._traits = [*self._described, *traits.names]
        self._of_row = of_row = rollups.of_group[groups.of_pair]
        member = groups.member & (of_row != ABSENT)
        self._with_loss = self._any(member & losses.clear.any)
        # Where this is so, the sides are given however little they have in common.
        self._hiding = self._with_loss & (rollups.verdict != WORSE)
        moved = self._with_loss | self._any(member & has_moved(pairs.verdict))
        rows = np.flatnonzero(member)
        rows = rows[(moved & (rollups.pairs > 1))[of_row[rows]]]
        self.split = np.zeros(rollups.count, dtype=bool)
        if len(rows):
            self._search(rows[np.argsort(of_row[rows], kind="stable")])

    def _any(self, rows: Flags) -> Flags:
        return tally(self._of_row[rows], self.rollups.count) > 0

    def _search(self, rows: Ints) -> None:
        pairs, sets = self.pairs, self._of_row[rows]
        shift = pairs.gain(rows)
        # Beside a loss, the question is what loses. A large gain must not draw the cut to itself.
        counted_shift = np.where(self._with_loss[sets], shift.clip(max=0), shift)
        cutter = Cutter(rows, sets, self.rollups.count, counted_shift)
        cut = self._best_cut(cutter)
        self._rows, self._sets, self._cut = rows, sets, self._to_the_turn(cut, cutter, shift)
        low, described = cut.low, cut.traits & ((1 << len(self._described)) - 1) > 0
        parted = cut.score >= np.where(described, _TWO_CAMPS, _TWO_NAMED_CAMPS) * cutter.squares
        parted &= cutter.means(~low, shift) - cutter.means(low, shift) >= self._gap
        parted &= self._with_loss | (self._cut.traits > 0)
        # Sorted by their luck, a fleet's systems always fall into a better and a worse side.
        system = sum(1 << at for at, each in enumerate(self._traits) if each.name == "system")
        parted &= ~(self.rollups.lucky & self.rollups.by_hosts & (cut.traits & system > 0))
        size = tally(sets[low], cutter.count)
        self.split = (parted | self._hiding) & (size > 0) & (size < cutter.n)
        if self.split.any():
            low = self._cut.low
            self._sides = [self._average(rows[side & self.split[sets]]) for side in (low, ~low)]

    def _best_cut(self, cutter: Cutter) -> Cut:
        traits, rows, sets = self.losses.traits, cutter.rows, cutter.sets
        described = self._described
        cut, named = cutter.by(described, depth=3), cutter.by(traits.names)
        named = named._replace(traits=named.traits << len(described))
        cut = cutter.choose(cut.score >= _BY_NAME * named.score, cut, named)
        if not self._with_loss.any():
            return cut
        clear, free = self.losses.clear.any[rows], cutter.freely()
        worse = (self.pairs.verdict[rows] == WORSE) & ~self.pairs.among_peers[rows]
        free = free._replace(low=clear | (free.low & worse))
        worst = least(sets[clear], cutter.shift[clear], cutter.count)
        fits = tally(sets[cut.low & clear & (cutter.shift == worst[sets])], cutter.count) > 0
        fits &= cut.score >= _BY_SIZE * free.score
        fits &= cutter.means(cut.low, cutter.shift) <= -self._gap / 2
        return cutter.choose(fits | ~self._with_loss, cut, free)

    def _to_the_turn(self, cut: Cut, cutter: Cutter, shift: Floats) -> Cut:
        """Along a setting with an order, the gains end where the losses begin, small or not."""
        for place, trait in enumerate(self._described):
            own = (cut.traits == 1 << place)[cutter.sets]
            if trait.up_to and own.any():
                steps, sample = group(cutter.sets, trait.values[cutter.rows] + 1)
                mean = sums(steps, shift, len(sample)) / tally(steps, len(sample))
                low = cut.low | (mean[steps] <= -self._gap / 2)
                turns = (cutter.means(~low, shift) >= self._gap / 2)[cutter.sets]
                cut = cut._replace(low=np.where(own & turns, low, cut.low))
        return cut

    def _average(self, rows: Ints) -> Rollups:
        chosen = np.zeros(self.pairs.count, dtype=bool)
        chosen[rows] = True
        groups = self.losses.groups.only(chosen)
        return Rollups(groups, self.rollups.of_group != ABSENT, self.rollups.by)

    def sides(self, index: int) -> list[Claim]:
        """The lower side and the other, or nothing where the average may speak for both."""
        if not self.split[index]:
            return []
        span = slice(*self._sets.searchsorted((index, index + 1)))
        rows, is_low = self._rows[span], self._cut.low[span]
        traits = used(self._traits, int(self._cut.traits[index]))
        low, high = (claims.of_summary(side.summary(index)) for side in self._sides)
        if not self._hiding[index] and not self._differ(low, high, traits):
            return []
        # One metric that loses beside others that hold is the whole story, and may be no speed.
        losing, others = (self.pairs["metric"][rows[side]] for side in (is_low, ~is_low))
        alone = high.verdict == "unchanged" and distinct(losing) == 1 and losing[0] not in others
        by_name = not set(traits) & set(self._described)
        if by_name and not alone and self._says_most_of(index, low, high):
            return []
        clear = self.losses.clear
        if clear.sure[rows[is_low]].any():
            low = replace(low, verdict="worse")
        elif self._hiding[index] or (low.is_loss and self.rollups.verdict[index] != WORSE):
            low = replace(low, verdict="inconclusive", suspected=True)
        high = replace(high, uneven=bool(clear.any[rows[~is_low]].any()))
        low_name = name_of(traits, rows[is_low], rows) if traits else None
        high_name = None
        if len(traits) == 1 and is_brief(traits[0], rows[~is_low], rows):
            high_name = name_of(traits, rows[~is_low], rows)
        if len(traits) == 1 and high.verdict == "better":
            high = replace(high, uneven=high.uneven or self._has_level(traits[0], rows[~is_low]))
        rest = Name(THE_REST) if high.subject in _AVERAGED else Name(where="elsewhere")
        low = _named(low, low_name or self._some_tests(rows[is_low], rows))
        low = replace(low, by_system=[trait.name for trait in traits] == ["system"])
        high = _named(high, high_name or rest)
        return [self._peak(low, traits, rows, is_low) or low, high]

    def _says_most_of(self, index: int, low: Claim, high: Claim) -> bool:
        """A list of tests adds little to an average that shows over half of their loss."""
        if self.rollups.verdict[index] != WORSE or high.verdict == "better":
            return False
        return 2 * (self.rollups.summary(index).performance_pct or 0) < (low.performance_pct or 0)

    def _has_level(self, trait: Trait, rows: Ints) -> bool:
        """So that "CPU and network rise" is not said where only CPU does."""
        parts, sample = group(trait.values[rows] + 1)
        gains = sums(parts, self.pairs.gain(rows), len(sample)) / tally(parts, len(sample))
        return not trait.up_to and bool(gains.min() < self._gap / 2)

    def _differ(self, low: Claim, high: Claim, traits: Sequence[Trait]) -> bool:
        if "inconclusive" in (low.verdict, high.verdict):
            return False
        if low.verdict != high.verdict:
            return True
        # Two losses or two gains are told apart only by a setting, and if one is twice the other.
        sizes = sorted(abs(each.performance_pct or 0) for each in (low, high))
        by_setting = bool(traits) and set(traits) <= set(self.losses.traits.settings)
        return by_setting and low.verdict != "unchanged" and sizes[1] > 2 * sizes[0]

    def _some_tests(self, own: Ints, among: Ints) -> Name:
        tests = self.losses.tests
        if len(own) == 1:
            label = self.pairs.cells.labels.metrics[self.pairs["metric"][own[0]]].label
            return Name(label, whereabouts(self.losses, int(own[0]), among))
        total = counted(distinct(tests[among]), "test")
        return Name(where=f"in {distinct(tests[own]):,} of {total}")

    def _peak(self, low: Claim, traits: Sequence[Trait], rows: Ints, is_low: Flags) -> Claim | None:
        """Where the top of a sweep loses, what matters is how much its best point does."""
        if len(traits) != 1 or traits[0].name not in _SWEPT or low.verdict != "worse":
            return None
        pairs, swept = self.pairs, traits[0]
        steps = swept.values[rows]
        if not is_low[steps.argmax()] or distinct(steps) < 3 or pairs["direction"][rows].min() < 0:
            return None
        fixed = (each.values[rows] + 1 for each in self.losses.traits.settings if each is not swept)
        curves, sample = group(self.losses.groups.of_pair[rows], pairs["metric"][rows], *fixed)
        before, after = (
            greatest(curves, values[rows], len(sample))
            for values in (pairs.value_before, pairs.value_after)
        )
        peak = float(100 * np.expm1(np.log(after / before).mean()))
        if peak > (low.performance_pct or 0) + pairs.cells.threshold:
            return None
        return replace(
            low, subject="peak speed", where="", pct=peak, performance_pct=peak, interval_pct=None
        )


def _named(claim: Claim, name: Name) -> Claim:
    if claim.subject == SPEED and OTHER_WORK in name.subject:  # Work that falls reads as a gain.
        name = Name(where=joined(f"in {name.subject}", name.where))
    if claim.subject in _AVERAGED or name.subject == claim.subject:
        subject = name.subject or claim.subject
        return replace(claim, source="side", subject=subject, where=name.where, plural=name.plural)
    # It is one measure, such as a time, and keeps that name.
    part = f"for {name.subject}" * (name.subject.casefold() not in claim.subject.casefold())
    return replace(claim, source="side", where=joined(part, name.where))


def whereabouts(losses: Losses, rows: int | Ints, among: Ints) -> str:
    """The workload, target and system that rows share, where others do not."""
    found = []
    for trait in (*losses.traits.names, *losses.traits.places):
        value, *others = set(np.atleast_1d(trait.values[rows]).tolist())
        shared = trait.name in ("workload", "target", "system") and not others and value != ABSENT
        if shared and (trait.values[among] != value).any():
            found.append(trait.phrase.format(trait.words[value]))
    return joined(*found)
