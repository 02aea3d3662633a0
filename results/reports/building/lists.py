"""The short lists of page one: who is hit, what it costs, and how far to trust that."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from results.analysis.formatting import capitalised, counted, listed
from results.analysis.impacts import Impact
from results.analysis.statistics import PEERS
from results.reports.building.capacity import costly_first, extra_hosts, place_of, price
from results.reports.building.evidence import Evidence, severity
from results.reports.model import Item, Listing
from results.reports.text import joined, short_name, short_text

MOST_ITEMS = 3
_NOT_KNOWN = "Not known until both sides have results that can be averaged."


def worst_hit(evidence: Evidence) -> Listing:
    losses = sorted((each for each in evidence.cells if each.lead.is_loss), key=severity)
    # With one system under one load, the chart already ranks the averages.
    of_runs = any(each.lead.source in ("runs", "failures") for each in losses)
    if losses and (len(evidence.names) > 1 or len(evidence.loads) > 1 or of_runs):
        items = tuple(_cell_item(evidence, each, each.load) for each in losses[:MOST_ITEMS])
        note = f"{len(losses):,} of {counted(len(evidence.cells), 'area')} are worse."
        return Listing("Worst hit", items, note * (len(losses) > MOST_ITEMS))
    if not losses and (unsettled := evidence.unsettled):
        items = tuple(_cell_item(evidence, each, each.load) for each in unsettled[:MOST_ITEMS])
        return Listing("Worst hit", items, "None of these is settled. Run them again.")
    found = (evidence.analysis.worst_tests(state, MOST_ITEMS) for state in evidence.states)
    rows = sorted((row for rows in found for row in rows), key=severity)
    items = tuple(
        Item(
            short_name(row.title, 72),
            joined(evidence.place(row.state, row.load, row.system), row.times_text, by="; "),
            evidence.change(row),
        )
        for row in rows[:MOST_ITEMS]
    )
    note = joined(
        "No average in the chart is clearly worse." * (not losses),
        "Single results, with their true sign." * bool(items),
        by=" ",
    )
    return Listing("Worst hit", items, note if evidence.cells or items else _NOT_KNOWN)


def _cell_item(evidence: Evidence, summary: Impact, load: str | None, remark: str = "") -> Item:
    assert summary.system
    subject = joined(evidence.subject(summary), short_name(summary.lead.label, 60), by=": ")
    place = evidence.place(summary.state, load)
    if len(evidence.names) > 1:
        subject, place = short_name(evidence.names[summary.system]), joined(subject, place)
    return Item(subject, capitalised(joined(place, remark, by="; ")), evidence.figure(summary))


def unaffected(evidence: Evidence) -> Listing:
    """An unread file may hold a loss in any area."""
    found, unread = _held_up(evidence), evidence.answer.unread_text
    if not (unread and found.items):
        return found
    note = joined(found.note, f"This may change: {unread}.", by=" ")
    return replace(found, title=f"{found.title} so far", note=note)


def _held_up(evidence: Evidence) -> Listing:
    """Only what held up under every load, and with no more single losses than chance gives."""
    groups: dict[tuple[object, ...], list[Impact]] = {}
    for each in evidence.cells:
        groups.setdefault((each.system, each.category, each.kind, each.state), []).append(each)
    held = [
        _Held.of(evidence, group)
        for group in groups.values()
        if all(each.verdict in ("unchanged", "better") for each in group)
    ]
    clean = [each for each in held if each.clean]
    if clean and len(evidence.names) >= PEERS:
        return _unaffected_areas(evidence, clean)
    ranked = clean or sorted(held, key=lambda each: each.worse)
    items = tuple(each.item(evidence) for each in ranked[:MOST_ITEMS])
    if clean:
        more = len(clean) - len(items)
        return Listing("Unaffected", items, f"And {more:,} more." * bool(more))
    if held:
        return Listing("Least affected", items, "No area is wholly unaffected.")
    loads = " under every load" * (len(evidence.loads) > 1)
    note = f"No area is clearly unaffected{loads}." if groups else _NOT_KNOWN
    return Listing("Unaffected", (), note)


def _unaffected_areas(evidence: Evidence, clean: list["_Held"]) -> Listing:
    """Three of a fleet's systems would be a chance pick, so each area counts its own."""
    areas: dict[tuple[str, str], list[Impact]] = {}
    for each in clean:
        areas.setdefault((evidence.subject(each.least), each.least.state), []).append(each.least)
    tested = Counter(
        key[:2] for key in {(evidence.subject(it), it.state, it.system) for it in evidence.cells}
    )
    items = []
    for key in sorted(areas, key=lambda key: -len(areas[key]) / tested[key])[:MOST_ITEMS]:
        count, total = len(areas[key]), counted(tested[key], "system")
        share = f"all {total}" if count == tested[key] else f"{count:,} of {total}"
        label = joined(key[0], evidence.place(key[1], None))
        lowest = evidence.figure(min(areas[key], key=severity))
        items.append(Item(label, f"On {share}; lowest shown", lowest))
    more = len(areas) - len(items)
    return Listing("Unaffected", tuple(items), f"And {more:,} more." * bool(more))


class _Held(NamedTuple):
    """A system's area whose average is no worse under any load."""

    least: Impact
    loads: int
    worse: int  # Tests.
    clean: bool
    not_compared: int

    @classmethod
    def of(cls, evidence: Evidence, group: list[Impact]) -> "_Held":
        least = min(group, key=severity)
        where = replace(evidence.scope_of(least), load=None, role=None)
        found = evidence.analysis.tests(least.state, where)
        return cls(
            least, len(group), found.worse, found.worse <= found.by_chance, found.not_compared
        )

    def item(self, evidence: Evidence) -> Item:
        remark = joined(
            f"the lowest of {self.loads} loads" * (self.loads > 1),
            f"on average, with {counted(self.worse, 'test')} worse" * bool(self.worse),
            f"{counted(self.not_compared, 'test')} not compared" * bool(self.not_compared),
            by="; ",
        )
        load = self.least.load if self.loads == 1 else None
        return _cell_item(evidence, self.least, load, remark)


def hosts(evidence: Evidence) -> Listing:
    rows, title = costly_first(evidence), "Extra hosts and cost"
    if not rows:
        return Listing(
            title, (), "Not measured. It takes a capacity test or CPU utilization on both sides."
        )
    shown = rows[:MOST_ITEMS]
    items = tuple(Item(place_of(evidence, row), price(row), extra_hosts(row)) for row in shown)
    users = evidence.capacity.inputs.users
    priced = users and any(row.hosts for row in shown)
    note = joined(
        f"For {counted(users, 'user') if users and priced else 'the same users'}, from "
        f"{listed(sorted({row.basis_text for row in shown}))}.",
        "In percent only, as the number of users or of users per host is not known." * (not priced),
        f"The worst {len(shown)} of {len(rows):,}." * (len(rows) > len(shown)),
        by=" ",
    )
    return Listing(title, items, note)


def basis(evidence: Evidence) -> str:
    runs = [run for run in evidence.data.runs.values() if not run.parts]
    if not runs:
        return joined("No run has been read.", *evidence.brief.caveats, by=" ")
    files = len({run.sha256 for run in runs})
    excluded = len(evidence.brief.excluded_runs)
    return joined(
        evidence.answer.trust_text,
        f"{counted(len(runs), 'run')} from {counted(files, 'file')}"
        + (f"; {excluded:,} more excluded by the authors." if excluded else "."),
        *_selection(evidence),
        *evidence.brief.caveats,
        by=" ",
    )


def _selection(evidence: Evidence) -> Iterator[str]:
    shown, whole = evidence.data, evidence.whole.dataset
    systems = [sum(not it.members for it in each.systems) for each in (shown, whole)]
    states = [len(shown.states), len(whole.states)]
    for noun, (part, everything) in {"system": systems, "state": states}.items():
        if part < everything and not (noun == "state" and evidence.brief.candidate):
            yield f"The author chose {part:,} of the study's {counted(everything, noun)}."


def trust(evidence: Evidence) -> Listing:
    findings = evidence.findings
    items = tuple(
        Item(
            each.title,
            short_text(evidence.shortened(each.message), 280),
            number=evidence.number_of(each),
        )
        for each in findings[:MOST_ITEMS]
    )
    return Listing("How far to trust it", items, " ".join(_trust_notes(evidence, len(items))))


def _trust_notes(evidence: Evidence, shown: int) -> Iterator[str]:
    open_count = len(evidence.findings)
    if open_count > shown:
        yield f"Below are {shown} of {open_count:,} open findings; the full report has them all."
    elif not open_count and evidence.data.runs:
        yield "The data checks have no open finding."
    if dismissed := len(evidence.all_findings) - open_count:
        yield f"The authors dismissed {counted(dismissed, 'finding')}."
