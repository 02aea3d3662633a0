"""The first sentence, which leads with a loss if there is one, and what must follow it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from results.analysis import gaps, hosts_needed, statistics
from results.analysis.answer.details import details, trust
from results.analysis.answer.objections import objection
from results.analysis.answer.story import KIND_WORDS, SideResult, Story, area, system_of
from results.analysis.capacity import CapacityRow
from results.analysis.cells import Cells
from results.analysis.claims import (
    MOST_CLAIMS,
    Claim,
    clause,
    joined,
    opening,
    quoted,
    spoken,
    worst,
)
from results.analysis.combining import remarks
from results.analysis.formatting import counted, listed, size_text
from results.analysis.impacts import Impact
from results.analysis.model import EVERYTHING, Answer, Filter, Verdict, turned
from results.analysis.rows import OTHER_BASE_NOTE
from results.analysis.statistics import PEERS, VERDICTS
from results.analysis.sweeps.sentence import sentence as about_sweeps

_MOST_SENTENCES = 4
_HOSTS_DIFFER = "the hosts differ too much to say that it is within the threshold"


class _Part(NamedTuple):
    """A clause that can lead the answer."""

    text: str
    claims: Sequence[Claim]
    sequel: str = ""

    @property
    def has_loss(self) -> bool:
        return any(claim.is_loss for claim in self.claims)


def in_words(
    cells: Cells,
    baseline: str | None,
    sides: Sequence[SideResult],
    capacity: Sequence[CapacityRow],
    where: Filter,
) -> Answer:
    if baseline and any(side.comparison.pairs for side in sides):
        return _Writer(cells, baseline, sides, capacity).answer(where)
    if any((side.pairs.other_base & side.asked).any() for side in sides):
        remedy = "Compare two states of one side instead."
        return Answer((OTHER_BASE_NOTE, remedy), "not_comparable", "")
    if any(side.comparison.counts["not_comparable"] for side in sides):
        text = "The results come from different generations of a tool, which do not compare."
        return Answer((text, "Run the same version in every state."), "not_comparable", "")
    if where != EVERYTHING and any(side.pairs.compared.any() for side in sides):
        return Answer(("Nothing that matches the filters has both sides.",), "unpaired", "")
    if any(side.pairs.sides.axis != "state" for side in sides):
        return Answer(("The two sides have no test in common.",), "unpaired", "")
    for side in sides:
        if units := gaps.other_units(side.losses, side.asked)[1]:
            remedy = "Give both sides the same unit."
            return Answer((f"Nothing was compared: {units[0]}.", remedy), "unpaired", "")
    return Answer(gaps.why_nothing(cells, baseline), "unpaired", "")


class _Writer(Story):
    def __init__(
        self,
        cells: Cells,
        baseline: str,
        sides: Sequence[SideResult],
        capacity: Sequence[CapacityRow],
    ) -> None:
        super().__init__(cells, baseline, sides)
        self.all_sides = sides
        self.objection = objection([(it.gate, it.losses) for it in sides if it.gate], self.place)
        self.gap = self._gap()
        # Nothing is called unchanged beside a loss or a gap, or while the gate does not pass.
        self.wary = bool(self.any_loss or self.gap or self.objection)
        asked = {(each.system, each.load, each.category) for each in self.detailed}
        self.capacity = [
            row
            for row in capacity
            if not row.is_baseline and row.basis != "cpu_utilization"
            if (row.system, row.load, row.metric.category) in asked
        ]

    def answer(self, where: Filter) -> Answer:
        capacity, groups, speed = self._capacity(), self._groups(), self._speed()
        explained = bool(groups) and not any(side.unexplained for side in self.sides)
        speed = None if explained else speed
        parts = [part for part in (capacity, groups, speed, *self._other_losses(capacity)) if part]
        said = [claim for part in parts for claim in part.claims]
        verdicts: list[Verdict] = [claim.verdict for claim in said]
        verdicts += [each.verdict for each in self.detailed if each.lead.is_loss]
        parts = parts or [self._tally(verdicts)]
        # What leads is a loss, if there is one.
        first = next((part for part in parts if part.has_loss), parts[0])
        later = [first.sequel]
        for part in parts:
            if part is not first:
                differs = capacity and speed and self._differ(capacity.claims, speed.claims)
                remark = ", a different story from capacity" * bool(differs and part is speed)
                later += [part.text + remark, part.sequel]
        sweeps = [side.sweeps for side in self.sides if side.sweeps]
        later.append(about_sweeps(sweeps, where, self.place, any_loss=self.any_loss))
        if not (groups and explained):
            later += details(self, speed.claims if speed else ())
        elif any(loss.cause.hosts == 1 for it in self.sides for loss in it.fleet.group_losses):
            later += details(self, groups.claims)
        gap = self.gap
        nothing = f"there is nothing to compare for {_names(self.waiting)}" * bool(self.waiting)
        but = self._unsaid_objection(first, has_gap=bool(gap or nothing))
        allowed = self._allowance(first, verdicts)
        clauses = [f"{self._opening()}, {first.text}", allowed, but and f"but {but}", gap, nothing]
        lead = "; ".join(filter(None, clauses))
        sentences = [f"{opening(each)}." for each in (lead, *later) if each][:_MOST_SENTENCES]
        if gap or (self.any_loss and not verdicts):
            verdicts.append("inconclusive")
        if self.objection:
            verdicts.append("worse" if self.objection.is_regression else "inconclusive")
        order = ("worse", "changed", "inconclusive", "better", "unchanged")
        verdict, loss = min(verdicts, key=order.index), first.text * first.has_loss
        return Answer(tuple(sentences), verdict, trust(self), gap, but, loss)

    def _unsaid_objection(self, first: _Part, *, has_gap: bool) -> str:
        """The gate's, unless the first sentence is already as grave."""
        if not self.objection:
            return ""
        said = {claim.verdict for claim in spoken(first.claims)}
        unsure = has_gap or "inconclusive" in said
        is_said = "worse" in said or (unsure and not self.objection.is_regression)
        return "" if is_said else self.objection.text

    def _allowance(self, first: _Part, verdicts: Sequence[Verdict]) -> str:
        """For a loss, sure or not, over a gate that passes."""
        if self.objection or not self.by_state:
            return ""
        if "worse" in verdicts:
            return "this is within the budget"
        return "this does not hold up the gate" * first.has_loss

    def _opening(self) -> str:
        sides = f"from {quoted(self.baseline)} to {quoted(self.sides[0].name)}"
        sides = f"against {quoted(self.baseline)}" if self.name_states and self.by_state else sides
        total = remarks.scope([(side.pairs, side.asked) for side in self.sides])
        sides += f", {total}" * bool(total)
        if not self.tests.single:
            return sides
        return f"{sides}, {'partly ' * (self.tests.single < self.tests.compared)}on single runs"

    def _gap(self) -> str:
        """Of several states, the last that lacks a system. And the last in which a test failed.

        A test that was only not run counts in the last state, and of several only beside good news.
        """
        found = (gaps.lacking_systems(side.losses, side.asked) for side in reversed(self.sides))
        last = None if len(self.sides) > 1 and self.any_loss else self.sides[-1]
        tests = (
            gaps.uncompared_tests(side.losses, side.asked, only_failed=side is not last)
            for side in reversed(self.all_sides)
        )
        return ", and ".join(text for own in (found, tests) for text in next(filter(None, own), ()))

    def _placed(self, impacts: Iterable[Impact], kind: str = "") -> list[Claim]:
        return [
            replace(claim, place=joined(kind, self.place(each.state, each.load)))
            for each in impacts
            for claim in each.claims
        ]

    def _clause(self, claims: Sequence[Claim]) -> str:
        """Where there are too many, each state's worst."""
        said, hedge = claims, ""
        if self.name_states and len(claims) > MOST_CLAIMS:
            said = _worst_per_state(claims)
            hedge = joined("at its worst", "load" * self.name_loads) * (len(said) < len(claims))
        noun = "states" if self.name_states else "loads" if self.name_loads else "results"
        return joined(hedge, clause(said, noun, near_loss=self.wary))

    def _unmeasured(self, claims: Iterable[Claim]) -> str:
        covered = {claim.state for claim in claims}
        absent = [side.name for side in self.sides if self.by_state and side.name not in covered]
        return f" (no figure for {_names(absent)})" if absent else ""

    def _capacity(self) -> _Part | None:
        """Each state's worst capacity result, and the hosts that it takes."""
        rows = {}
        for row in self.capacity:
            place = self.place(row.state, row.load, row.system.name)
            rows[self.held(hosts_needed.claim_of(row, place))] = row
        if not rows:
            return None
        averages = [each for each in self.overall if each.aspect == "capacity"]
        of_fleet = all(each.systems >= PEERS and each.is_average for each in averages)
        # Where none of a fleet's hosts loses, its worst is only its unluckiest.
        if averages and of_fleet and not (self.any_loss or any(it.is_loss for it in rows)):
            claims = self._placed(averages)
            return _Part(self._clause(claims) + self._unmeasured(claims), claims)
        claims = _worst_per_state(list(rows))
        all_losses_said = len(self.sides) == 1 and claims[0].is_loss
        hedge = "at worst" * (len(rows) > len(claims) and not all_losses_said)
        text = joined(hedge, clause(claims, "states", near_loss=self.wary))
        hosts = hosts_needed.clause(claims, rows)
        if hosts and len(claims) == 1:
            text, hosts = f"{text}, {hosts}", ""
        others = [each for each in rows if each.is_loss and each not in claims]
        if others and len(self.sides) == 1:
            others.sort(key=lambda each: each.badness)
            hosts = clause([replace(each, subject="it also") for each in others], "losses")
        return _Part(text + self._unmeasured(claims), claims, hosts)

    def _groups(self) -> _Part | None:
        """The groups of a fleet that lost, or else the categories in which some hosts may have."""
        found = [
            (loss.summary, f"on {loss.who}", -loss.loss_pct, "worse")
            for side in self.sides
            for loss in side.fleet.group_losses
        ]
        if not (found or self.any_loss):
            found = [
                (each, f"over {counted(each.systems, 'system')}", each.performance_pct or 0, sure)
                for side in self.sides
                for sure, own in (("worse", side.fleet.worse), ("", side.fleet.unsettled))
                for each in own
            ]
            found += [
                (each, f"on {each.system and each.system.name}", each.performance_pct or 0, "")
                for side in self.sides
                for each in side.fleet.suspects.values()
            ]
        claims = [
            Claim(
                verdict="worse" if sure else "inconclusive",
                suspected=not sure,
                pct=turned(pct) if each.aspect == "utilization" and each.measure else pct,
                performance_pct=pct,
                state=each.state,
                source="side",
                subject=joined(area(each), who),
                place=self.place(each.state, each.load),
            )
            for each, who, pct, sure in found
        ]
        doubt = _HOSTS_DIFFER * any(claim.suspected for claim in claims)
        claims = list(map(self.held, claims))
        texts = [
            joined(
                each.subject,
                ("may {}" if each.suspected else "{}s").format(
                    "rise" if (each.pct or 0) > 0 else "fall"
                ),
                size_text(each.pct or 0),
                each.place,
            )
            for each in claims
        ]
        return _Part(listed(texts, most=3), claims, doubt) if claims else None

    def _speed(self) -> _Part | None:
        """Speed by kind, load and state."""
        speeds = [each for each in self.overall if each.aspect == "speed"]
        kinds = {kind: [each for each in speeds if each.kind == kind] for kind in KIND_WORDS}
        claims = self._placed(speeds)
        if not claims:
            return None
        if not all(kinds.values()):
            return _Part(self._clause(claims) + self._unmeasured(claims), claims)
        if self.name_loads or self.name_states:
            clauses = (
                f"{KIND_WORDS[kind]} {self._clause(self._placed(found))}"
                for kind, found in kinds.items()
            )
            text = "; ".join(clauses)
        else:
            placed = (self._placed(found, KIND_WORDS[kind]) for kind, found in kinds.items())
            text = self._clause([claim for each in placed for claim in each])
        differ = self._differ(*map(self._placed, kinds.values()))
        sequel = "the two kinds of test tell different stories" * differ
        return _Part(text + self._unmeasured(claims), claims, sequel)

    def _other_losses(self, capacity: _Part | None) -> Iterator[_Part]:
        """The worst loss in utilization, and one in capacity that has not been said."""
        said = [claim.performance_pct for claim in capacity.claims] if capacity else []
        for aspect in ("capacity", "utilization"):
            cells = [each for each in self.detailed if each.aspect == aspect]
            losses = [
                replace(claim, place=self.place(each.state, each.load, system_of(each)))
                for each in cells
                for claim in each.claims
                if claim.is_loss
            ]
            if aspect == "capacity" and capacity and capacity.has_loss:
                losses = [each for each in losses if self.beyond(each.performance_pct, said)]
            if losses:
                yield _Part(clause([worst(losses)]), [worst(losses)])

    def _differ(self, first: Sequence[Claim], second: Sequence[Claim]) -> bool:
        """In some state, one side's worst is less than half the other's, or of the other sign."""
        ours, theirs = (
            {claim.state: claim for claim in _worst_per_state(claims)} for claims in (first, second)
        )
        for state in ours.keys() & theirs.keys():
            if "inconclusive" not in (ours[state].verdict, theirs[state].verdict):
                a, b = ours[state].performance_pct or 0.0, theirs[state].performance_pct or 0.0
                if abs(a - b) > max(2 * self.threshold, abs(a) / 2, abs(b) / 2):
                    return True
        return False

    def _tally(self, verdicts: list[Verdict]) -> _Part:
        """For a study with neither speed nor capacity to average, and no clear loss."""
        counts = {
            verdict: count
            for verdict in VERDICTS[: statistics.NOT_COMPARABLE]
            if (count := sum(side.comparison.counts[verdict] for side in self.sides))
        }
        # What is worse here is a detail or chance, which the gate does not call a loss.
        confirmed = any(side.confirms for side in self.sides)
        verdicts += ("inconclusive" if it == "worse" and not confirmed else it for it in counts)
        words = {"unchanged": "level"} if self.wary else {}
        tallies = [f"{count:,} {words.get(each, each)}" for each, count in counts.items()]
        states = f" with {_names([side.name for side in self.sides])}" * (len(self.sides) > 1)
        pairs = counted(sum(counts.values()), "pair")
        text = f"the comparison of {pairs}{states} gives {listed(tallies, most=len(VERDICTS))}"
        if row := self.worst_row(statistics.has_moved(side.pairs.verdict) for side in self.sides):
            text += f", led by {self.describe(row)}"
        if not any(it.pairs["direction"][it.pairs.compared & it.asked].any() for it in self.sides):
            text += "; no metric has a direction yet, so none can be called better or worse"
        return _Part(text, ())


def _worst_per_state(claims: Sequence[Claim]) -> list[Claim]:
    states = dict.fromkeys(claim.state for claim in claims)
    return [worst(claim for claim in claims if claim.state == state) for state in states]


def _names(states: Sequence[str]) -> str:
    return listed([quoted(state) for state in states])
