"""The top of page one: what was compared, the headline and the key figures."""

from collections.abc import Iterator
from dataclasses import replace

from results.analysis.attributes import wanted_in
from results.analysis.capacity import CapacityRow
from results.analysis.claims import SPEED, Claim, clause, opening
from results.analysis.formatting import (
    VERDICT_WORDS,
    capitalised,
    counted,
    listed,
    size_text,
    under,
)
from results.analysis.impacts import Impact
from results.analysis.model import Filter
from results.reports.building.capacity import costly_first, extra_hosts, price
from results.reports.building.evidence import COUNTED_ROLES, Evidence, distinct, severity, worst_few
from results.reports.model import Entry, Item
from results.reports.text import joined, short_name, short_text

MOST_FIGURES = 4
_LONGEST_HEADLINE = 90
_MOST_ROWS_READ = 200
_KINDS = {"application": "in applications", "synthetic": "in synthetic tests"}
_HEADLINES = {
    "worse": "Some results are clearly worse",
    "changed": "Results moved, but have no direction yet",
    "inconclusive": "The evidence does not settle it yet",
    "better": "Performance improved",
    "unchanged": "No cost shows in the averages",
}


def scope(evidence: Evidence) -> str:
    data, sides = evidence.data, ""
    if not data.runs:
        return ""
    if evidence.states:
        states = listed([f"“{short_name(state)}”" for state in evidence.states], 3)
        sides = f"{states} against “{short_name(data.baseline or '')}”"
    systems = counted(sum(not each.members for each in data.systems), "system")
    if len(data.systems) == 1:
        systems = short_name(data.systems[0].name, 70)
    wanted = wanted_in(evidence.brief.attribute).items()
    systems = joined(systems, *(short_name(f"{name} {value or 'none'}") for name, value in wanted))
    loads = listed([short_name(load, 30) for load in evidence.loads], 3)
    return joined(sides, systems, loads, by=" · ")


def headline(evidence: Evidence) -> str:
    """The largest settled loss: in hosts, or what an average would hide, or else the average."""
    costly = [row for row in costly_first(evidence) if row.basis != "cpu_utilization"]
    answer = evidence.answer
    is_sure = answer.verdict == "worse"
    if is_sure and costly and costly[0].verdict == "worse" and (text := _hosts_headline(costly)):
        return text
    if answer.objection_text:
        return short_text(opening(answer.objection_text), _LONGEST_HEADLINE)
    averages = sorted(evidence.averages, key=lambda each: each.lead.badness)
    losses = [each for each in averages if each.lead.is_loss]
    if not losses:
        if 0 < len(answer.loss_text) <= _LONGEST_HEADLINE:
            return opening(answer.loss_text)
        if answer.gap_text and not is_sure:
            return short_text(answer.gap_text, _LONGEST_HEADLINE)
        if answer.unread_text and answer.verdict == "inconclusive":
            return answer.unread_text
        return _HEADLINES.get(answer.verdict, "There is nothing to compare yet")
    worst = next((each for each in losses if each.aspect != "utilization"), losses[0])
    if is_sure and _is_plain_loss(worst):
        return _speed_headline(evidence, [each for each in averages if each.aspect == "speed"])
    place = under(short_name(worst.load, 30)) * (len(evidence.loads) > 1)
    place = joined(place, f"with “{short_name(worst.state)}”" * (len(evidence.states) > 1), by=" ")
    claims = [_brief(each if is_sure else each.doubted()) for each in worst.claims[:2]]
    claims[0] = replace(claims[0], place=place)
    both = clause(claims)
    text = both if len(both) <= _LONGEST_HEADLINE else clause(claims[:1])
    return short_text(opening(text), _LONGEST_HEADLINE)


def _brief(claim: Claim) -> Claim:
    return replace(claim, aside="", values=claim.values * (claim.pct is None))


def _is_plain_loss(impact: Impact) -> bool:
    return impact.is_average and impact.lead.subject == SPEED and impact.verdict == "worse"


def _hosts_headline(costly: list[CapacityRow]) -> str:
    row = costly[0]
    hedge = "at least" if row.bound else "about" if row.metric.estimate else ""
    hedge = hedge or "up to" * (len(costly) > 1)
    if row.extra_hosts is not None:
        more = counted(row.extra_hosts, "more host")
        return joined("The same users need", hedge, more, by=" ") * (row.extra_hosts > 0)
    more = f"{size_text(row.extra_hosts_pct or 0)} more hosts"
    return joined("The same users need", hedge, more, by=" ") * bool(row.extra_hosts_pct)


def _speed_headline(evidence: Evidence, speeds: list[Impact]) -> str:
    """`speeds` has the worst first."""
    losses = {each.kind: each for each in reversed(speeds) if _is_plain_loss(each)}
    kinds = {each.kind for each in speeds}
    sizes = {kind: size_text(each.performance_pct or 0) for kind, each in losses.items()}
    if len(kinds) > 1:
        falls = listed(
            [f"{sizes[kind]} {words}" for kind, words in _KINDS.items() if kind in sizes]
        )
        return f"Speed falls {'up to ' * (len(speeds) > len(kinds))}{falls}"
    load = under(short_name(speeds[0].load, 30)) * (len(evidence.loads) > 1)
    hedge = "as much as" * (len(speeds) > 1)
    systems = {each.system for each in evidence.cells}
    is_total = len(systems) == 1 and systems <= evidence.data.totals.keys()
    return joined(
        f"{'Total' if is_total else 'Average'} speed falls", hedge, *sizes.values(), load, by=" "
    )


def figures(evidence: Evidence) -> tuple[Item, ...]:
    """Hosts first, then speed under each load, then the worst hit. The worst always stay."""
    speeds = [each for each in evidence.averages if each.aspect == "speed"]
    items = hosts_figures(evidence, MOST_FIGURES - bool(speeds))
    claims = [(each, claim) for each in speeds for claim in each.claims]
    shown = worst_few(claims, MOST_FIGURES - len(items), lambda found: severity(found[1]))
    items += [_speed_figure(evidence, *found, speeds) for found in shown]
    cells = [each for each in evidence.cells if each.aspect == "speed"]
    if len(items) < MOST_FIGURES and len(cells) > len(speeds):
        worst = min(cells, key=severity)
        is_far = worst.verdict == "worse" or worst in evidence.unsettled[:1]
        if is_far and all(worst.lead.text != claim.text for _, claim in shown):
            place = evidence.place(worst.state, worst.load, worst.system)
            detail = joined(evidence.subject(worst), short_name(worst.lead.label), place)
            label = "Worst hit" if worst.verdict == "worse" else "Lowest"
            items.append(Item(label, detail, evidence.figure(worst)))
    return (*items, *count_figure(evidence), *_gap_figure(evidence))[:MOST_FIGURES]


def _gap_figure(evidence: Evidence) -> Iterator[Item]:
    """The answer counts the tests that failed or are missing, and this names them."""
    count = sum(evidence.analysis.tests(state).not_compared for state in evidence.states)
    if count and evidence.cells and evidence.answer.gap_text:
        lacking = Filter(role=COUNTED_ROLES, verdict=("unpaired", "not_comparable"))
        found = (evidence.analysis.comparison(None, state, lacking) for state in evidence.states)
        names = distinct(row.metric.label for each in found for row in each.rows[:_MOST_ROWS_READ])
        detail = listed([short_name(name, 24) for name in names], 2)
        figure = Entry(f"{count:,}", verdict="inconclusive")
        yield Item(f"Test{'s' * (count > 1)} not compared", detail, figure)


def hosts_figures(evidence: Evidence, most: int) -> list[Item]:
    by_state: dict[str, CapacityRow] = {}
    for row in costly_first(evidence):
        if row.basis != "cpu_utilization":
            by_state.setdefault(row.state, row)
    kept = list(by_state)[:most]
    return [_hosts_figure(evidence, by_state[state]) for state in evidence.states if state in kept]


def count_figure(evidence: Evidence) -> Iterator[Item]:
    """Losses that an average evens out still show here."""
    found = [evidence.analysis.tests(state) for state in evidence.states]
    tests, worse = sum(each.compared for each in found), sum(each.worse for each in found)
    if worse and tests > len(evidence.cells):
        clear = any(each.clearly_worse for each in found)
        count = Entry(f"{worse:,}", verdict="worse" if clear else "inconclusive")
        detail = f"Of {tests:,} compared" + "; noise could explain it" * (not clear)
        yield Item(f"Test{'s' * (worse > 1)} worse", detail, count)


def _hosts_figure(evidence: Evidence, row: CapacityRow) -> Item:
    place = evidence.place(row.state, row.load, row.system)
    if row.extra_hosts_pct is None and row.capacity_pct is not None:  # It fell to nothing.
        figure = Entry(row.capacity_text, row.capacity_pct, row.verdict or "")
        return Item(joined("Users per host", place, by=": "), "", figure)
    label = joined("Hosts needed", place, by=": ")
    density = f"{'estimated ' * row.metric.estimate}users per host {row.capacity_text}"
    return Item(label, joined(capitalised(density), price(row), by=". "), extra_hosts(row))


def _speed_figure(evidence: Evidence, impact: Impact, claim: Claim, speeds: list[Impact]) -> Item:
    label = joined(
        short_name(opening(joined(claim.subject, claim.where, by=" ")), 60),
        _KINDS[impact.kind] * (len({each.kind for each in speeds}) > 1),
        under(short_name(impact.load, 36)) * (len(evidence.loads) > 1),
        by=" ",
    )
    label = joined(label, short_name(impact.state) * (len(evidence.states) > 1), by=": ")
    basis = f"Average of {impact.pairs:,} results" if impact.pairs > 1 else "One result"
    settled = claim.verdict in ("worse", "better") or not impact.is_average
    detail = joined(basis * (claim.source == "average"), claim.values, claim.aside)
    is_level = claim.verdict == "unchanged" and evidence.answer.verdict in ("worse", "inconclusive")
    detail = joined(detail, ("level" if is_level else VERDICT_WORDS[claim.verdict]) * (not settled))
    return Item(label, capitalised(detail), evidence.figure(impact, claim))
