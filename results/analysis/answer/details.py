"""What follows the lead: the worst place and test, and how far the answer can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from results.analysis.answer.story import KIND_WORDS, Story, area, system_of
from results.analysis.claims import Claim, clause, joined, of_row, quoted
from results.analysis.formatting import counted, size_text
from results.analysis.impacts import Impact, fault_claim
from results.analysis.labels import ASPECTS
from results.analysis.rows import about
from results.analysis.tails import tail_name


def details(story: Story, claims: Sequence[Claim]) -> Iterator[str]:
    """The worst place and the worst test, unless they only repeat what was said."""
    said = [each.performance_pct for each in claims if each.is_loss and each.source != "tail"]
    cells = [
        (claim, each)
        for each in story.detailed
        for claim in each.claims
        if each.aspect == "speed" and claim.is_loss and claim.source in ("average", "side")
    ]
    if cells:
        claim, cell = min(cells, key=lambda found: found[0].badness)
        if story.beyond(claim.performance_pct, said):
            said.append(claim.performance_pct)
            yield _worst_hit(story, claim, cell)
    yield _worse_tests(story, said)
    yield _worst_tail(story, claims)
    if not story.any_loss:
        yield _odd_run(story)
        yield _moved_tail(story)


def _worst_tail(story: Story, claims: Sequence[Claim]) -> str:
    """Unless it has been given whole."""
    row = story.worst_row(side.losses.telling_tails for side in story.sides)
    if row is None or any(each.values and each.pct == row.change_pct for each in claims):
        return ""
    place = story.place(row.state, row.load, row.system.name)
    test = joined(f"in {quoted(row.workload.label)}" if row.workload else "", place)
    values = of_row(row, with_values=True).values
    return f"at worst, {joined(tail_name(row.metric), test)} goes from {values}"


def _moved_tail(story: Story) -> str:
    """A tail that is too unsure to be called a loss, or else one that has halved."""
    row = story.worst_row(side.losses.unsure_tails for side in story.sides)
    remark = ", which could be noise" * bool(row)
    row = row or story.worst_row(side.losses.shorter_tails for side in story.sides)
    if row is None:
        return ""
    place = story.place(row.state, row.load, row.system.name)
    test = f"in {quoted(row.workload.label)}" if row.workload and story.tests.compared > 1 else ""
    claim = replace(of_row(row, with_values=True), subject=tail_name(row.metric))
    return clause([replace(claim, where=test, place=place)]) + remark


def _odd_run(story: Story) -> str:
    """What speaks against an average that looks level or better."""
    if all(each.verdict not in ("inconclusive", "better") for each in story.overall):
        return ""
    for side in story.sides:
        faults = side.losses.faults
        for row in faults.rows[side.asked[faults.rows]][:1].tolist():
            claim = fault_claim(side.losses, row, np.flatnonzero(side.losses.watched))
            return f"{clause([replace(claim, aside='')])}; exclude that run if it was disturbed"
    trimmed = any((side.pairs.only_trimmed & side.asked).any() for side in story.sides)
    if trimmed and any(each.verdict == "inconclusive" for each in story.overall):
        return "it is level only without the trimmed runs; exclude any that were disturbed"
    return ""


def _worst_hit(story: Story, claim: Claim, cell: Impact) -> str:
    kinds = {each.kind for each in story.overall if each.aspect == "speed"}
    subject = joined(
        area(cell) if claim.subject == "speed" else claim.subject,
        claim.where,
        KIND_WORDS[cell.kind] * (len(kinds) > 1),
        story.place(cell.state, cell.load, system_of(cell)),
    )
    way = "down" if (claim.pct or 0) < 0 else "up"
    return f"the worst hit is {subject}, {way} {size_text(claim.pct or 0)}"


def _worse_tests(story: Story, said: Sequence[float | None]) -> str:
    tests, speed = story.tests, ASPECTS.index("speed")
    row = story.worst_row(
        side.losses.worse & side.losses.groups.member & (side.pairs["aspect"] == speed)
        for side in story.sides
    )
    if row is None or tests.compared < 2 or not tests.worse:
        return ""
    share = f"{tests.worse:,} of {counted(tests.compared, 'test')}"
    if not tests.clearly_worse and not said:
        verb = "looks worse:" if tests.worse == 1 else "look worse, led by"
        return f"{share} {verb} {story.describe(row)}, which could be noise"
    if not story.beyond(row.performance_pct, said):
        name = joined(row.title, story.place(row.state, row.load, row.system.name))
        return f"{share} are worse, led by {name}" * (1 < tests.worse < tests.compared)
    if tests.worse in (1, tests.compared):
        return f"the largest single loss is {story.describe(row)}"
    return f"{share} are worse, led by {story.describe(row)}"


def trust(story: Story) -> str:
    found = story.tests
    tests, repeated = counted(found.compared, "test"), found.compared - found.single
    chance = f"chance alone would explain {about(found.by_chance)} of their verdicts"
    if not repeated:
        text = f"Based on {tests} with single runs, so noise cannot be told from change."
    elif any((side.pairs.mostly_luck & side.asked).any() for side in story.sides):
        text = f"Based on {tests}, with the noise from day to day allowed for; {chance}."
    elif found.single:
        text = f"Based on {tests}, of which {repeated:,} have repeated runs; {chance}."
    else:
        text = f"Based on {tests} with repeated runs; {chance}."
    if found.not_compared:
        text += f" {counted(found.not_compared, 'test')} could not be compared."
    return text
