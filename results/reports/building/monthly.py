"""A history's report: what is new, what is still open, the trends, and the cost so far."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from results.analysis.formatting import (
    CATEGORY_WORDS,
    NOTHING,
    capitalised,
    counted,
    listed,
    percent_text,
)
from results.analysis.history.index import History
from results.analysis.history.model import Event, TrendLine
from results.analysis.model import Summary
from results.reports.building import headlines
from results.reports.building.curves import MOST_CURVES, line_chart
from results.reports.building.evidence import Evidence, distinct, hedged, worst_few
from results.reports.building.groups import (
    area,
    average_entry,
    averages_of,
    group_chart,
    group_item,
    losing_groups,
)
from results.reports.building.lists import MOST_ITEMS
from results.reports.model import (
    Block,
    Column,
    Course,
    Curve,
    Entry,
    Item,
    Line,
    LineChart,
    Listing,
    Report,
    Section,
    Table,
)
from results.reports.pens import LINES, OVERALL, group_pen, lowest_groups
from results.reports.text import joined, short_name, short_text

_ABREAST = 3
_MOST_STATES = 60
_MOST_EVENTS = 40
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"  # Numbers already mark the data warnings.


class Monthly:
    def __init__(self, evidence: Evidence, history: History) -> None:
        self.evidence, self.history = evidence, history
        self.newest = history.states[-1]
        self.letters = dict(zip((each.id for each in history.events), _LETTERS, strict=False))
        # A drift has no month of its own: it is new when the report before did not have it.
        known = {each.names for each in history.until(history.states[-2]).events}
        self.new = [
            each
            for each in history.events
            if self.newest == each.state or (each.kind == "drift" and each.names not in known)
        ]
        self.still_open = [each for each in history.events if each.open and each not in self.new]
        drawn = history.trends(evidence.group_by)
        self.lines = [*history.trends(None), *drawn] if evidence.group_by else list(drawn)
        # As on the Overview, which draws the groups without the line of all systems.
        self.pens = lowest_groups(drawn)
        self.charts = self._charts()

    def page_one(self, report: Report) -> Report:
        shown = self.charts[:_ABREAST]
        note = joined(
            f"Performance against {short_name(self.evidence.data.baseline or '')}; below zero is "
            "worse.",
            "A letter marks an event." * any(chart.marks for chart in shown),
            shown[0].note,
            by=" ",
        )
        group_by = self.evidence.group_by
        return replace(
            report,
            headline=self._lead(report.answer[0]),
            figures=self._figures(),
            impact=None,
            course=Course(
                f"Trend by {short_name(group_by)}" if group_by else "Trend",
                note,
                tuple(replace(chart, abreast=len(shown)) for chart in shown),
                (self._new(), self._still_open(), self._cost()),
            ),
        )

    def _lead(self, first: str) -> str:
        """Where the newest state has news that no event tells, the headline is that news."""
        answer, of_events = self.evidence.answer, self.history.answer()
        # With no event open, a doubt is the news.
        is_doubt = answer.verdict == "inconclusive" and not any(e.open for e in self.history.events)
        if answer.sentences[0] == of_events.sentences[0] and not is_doubt:
            return self._headline()
        # The end of a long sentence is cut off, and its beginning may be good news.
        is_bad = answer.verdict == "worse" or any(
            it.open and it.worse for it in self.history.events
        )
        if answer.unread_text and not (is_bad or answer.loss_text or answer.objection_text):
            return answer.unread_text
        return short_text(first.rstrip("."), 90)

    def section(self) -> Section:
        blocks: list[Block | None] = [self._events(_MOST_EVENTS), group_chart(self.evidence)]
        blocks += self.charts[_ABREAST:]
        return Section("history", "Events and cost", "", tuple(filter(None, blocks)))

    def sheets(self) -> Iterator[Section]:
        if events := self._events(None):
            yield Section("data", "Events", "", (events,))
        names = ("Group", "Category", "Load", "State")
        figures = (Column(label, "percent") for label in ("Performance", "Band from", "Band to"))
        columns = (*map(Column, names), Column("Hosts", "number"), *figures)
        lines = tuple(
            Line.of(
                *map(Entry, (line.label, _category(line.category), line.load, state)),
                *(Entry("", number) for number in (hosts, pct, *(band or (None, None)))),
            )
            for line in self.lines
            for state, hosts, pct, band in zip(
                self.history.states, line.hosts, line.performance_pct, line.band_pct, strict=True
            )
        )
        yield Section("data", "Trends", "", (Table("", columns, lines),))

    def _headline(self) -> str:
        new = [each for each in self.new if each.worse and each.open]
        sure = sum(each.kind != "suspect" for each in new)
        news = counted(sure, "new slowdown") if sure else counted(len(new), "suspect result")
        first = f"{news if new else 'No new slowdown'} in {short_name(self.newest, 30)}"
        if older := sum(each.worse for each in self.still_open):
            return f"{first}; {counted(older, 'earlier slowdown')} still open"
        return first + ", and none open" * (not new)

    def _figures(self) -> tuple[Item, ...]:
        """Extra hosts, if they were measured, and then each category since the baseline."""
        evidence = self.evidence
        items = headlines.hosts_figures(evidence, 1)
        averages = averages_of(evidence, self.newest, None)
        room = headlines.MOST_FIGURES - len(items)
        shown = worst_few(averages, room, lambda it: (0, it.performance_pct or 0))
        return (*items, *map(self._average_figure, shown))

    def _average_figure(self, average: Summary) -> Item:
        """Zeros, bounds and failures are in no average, so it is not good news beside one."""
        evidence = self.evidence
        lapses = [
            each
            for each in self.history.events
            if each.lapse and average.category in each.categories
        ]
        letter = self.letters.get(lapses[0].id) if len(lapses) == 1 else None
        names = f"event {letter}" if letter else counted(len(lapses), "event")
        if lapses and average.verdict != "worse":
            average = replace(average, verdict="inconclusive")
        detail = joined(
            "Average of all systems" * (len(evidence.names) > 1),
            f"does not count {names}" * bool(lapses),
            by="; ",
        )
        since = f"{area(evidence, average)} since {short_name(evidence.data.baseline or '', 24)}"
        return Item(since, capitalised(detail), average_entry(average))

    def _new(self) -> Listing:
        return self._listing(f"New in {short_name(self.newest, 24)}", self.new, "Nothing new.")

    def _still_open(self) -> Listing:
        listing = self._listing("Still open", self.still_open, "Nothing from earlier is open.")
        known = [each for each in self.history.events if each.acknowledged and not each.ended]
        names = [joined(self.letters.get(it.id), _subjects(it), by=" · ") for it in known]
        note = f"Acknowledged: {listed(names, 3)}." * bool(known)
        return replace(listing, note=joined(listing.note, note, by=" "))

    def _listing(self, title: str, events: list[Event], if_none: str) -> Listing:
        more = len(events) - MOST_ITEMS
        note = f"And {more:,} more." * (more > 0) if events else if_none
        return Listing(title, tuple(map(self._item, events[:MOST_ITEMS])), note)

    def _item(self, event: Event) -> Item:
        label = f"{_subjects(event)} on {short_text(event.scope_text, 60)}"
        state = short_name(event.state, 24) + f" ({short_text(event.note, 40)})" * bool(event.note)
        when = {
            "step": f"Since {state}.",
            "drift": f"A drift since {state}.",
            "suspect": "Seen once: run it again.",
        }
        detail = joined(
            when.get(event.kind, event.text),
            event.facts_text,
            _status(event) * (not event.open),
            by=" ",
        )
        label = joined(self.letters.get(event.id), label, by=" · ")
        return Item(label, short_text(detail, 150), _figure(event))

    def _cost(self) -> Listing:
        evidence = self.evidence
        losses = losing_groups(evidence)
        items = tuple(group_item(evidence, *loss) for loss in losses[:MOST_ITEMS])
        note = f"The worst {len(items)} of {len(losses):,}." * (len(losses) > len(items))
        title = f"Cost since {short_name(evidence.data.baseline or '', 24)}"
        return Listing(title, items, note if items else "No average is clearly worse.")

    def _events(self, most: int | None) -> Table | None:
        events = self.history.events
        columns = (Column("Mark", "short"), Column("Event"), Column("Change", "percent"))
        lines = tuple(
            Line.of(
                Entry(self.letters.get(event.id, "")),
                Entry(joined(event.text, event.facts_text, by=" ")),
                _figure(event),
                Entry(_status(event)),
            )
            for event in events[:most]
        )
        note = f"The first {len(lines)} of {len(events):,}; the workbook has them all."
        table = Table("", (*columns, Column("Status")), lines, note * (len(events) > len(lines)))
        return table if lines else None

    def _charts(self) -> list[LineChart]:
        """Those with open events first. They share their groups and their scale."""
        whole, *groups = distinct(line.label for line in self.lines)
        of_groups = [line for line in self.lines if line.label != whole]
        labels = [whole, *lowest_groups(of_groups, MOST_CURVES - 1)]
        note = joined(
            f"The {len(labels) - 1} worst of {len(groups)} groups." * (len(groups) >= len(labels)),
            f"The newest {_MOST_STATES} states." * (len(self.history.states) > _MOST_STATES),
            by=" ",
        )
        order = distinct(map(_subject, self.lines))
        by_subject = groupby(sorted(self.lines, key=lambda it: order.index(_subject(it))), _subject)
        found = [list(lines) for _, lines in by_subject]
        if len(found) > _ABREAST:
            found.sort(key=lambda lines: not any(each.open for each in lines[0].events))
        everything = [self._curve(line.label, line) for line in self.lines if line.label in labels]
        scale = line_chart("", "", x_title="", y_title="", places=(), curves=everything).ticks
        ticks = tuple(tick._replace(text=f"{tick.number:g} %".replace("-", "−")) for tick in scale)
        return [self._chart(lines, labels, note, ticks) for lines in found]

    def _chart(
        self, lines: list[TrendLine], labels: list[str], note: str, ticks: tuple[Entry, ...]
    ) -> LineChart:
        states, own = self.history.states[-_MOST_STATES:], {line.label: line for line in lines}
        marks: dict[int, list[str]] = {}
        for event in lines[0].events:
            if event.until in states and event.id in self.letters:
                marks.setdefault(states.index(event.until), []).append(self.letters[event.id])
        load = short_name(lines[0].load, 30) * (len(self.evidence.loads) > 1)
        return LineChart(
            joined(_category(lines[0].category), load),
            note,
            "State",
            "Performance (%)",
            tuple(short_name(state, 16) for state in states),
            tuple(self._curve(label, own.get(label)) for label in labels),
            ticks,
            tuple((place, " ".join(letters)) for place, letters in sorted(marks.items())),
            style="percent",
        )

    def _curve(self, label: str, line: TrendLine | None) -> Curve:
        values = line.performance_pct if line else [None] * len(self.history.states)
        points = (Entry(NOTHING if pct is None else percent_text(pct), pct) for pct in values)
        name, shown = short_name(label, 28), tuple(points)[-_MOST_STATES:]
        if label not in self.pens:
            return Curve(name, shown, OVERALL, "dash")
        colour, dash = group_pen(self.pens.index(label))
        return Curve(name, shown, LINES[colour], dash)


def _subject(line: TrendLine) -> tuple[str, str]:
    return line.category, line.load


def _subjects(event: Event) -> str:
    return capitalised(listed([CATEGORY_WORDS[each] for each in event.categories], 3))


def _category(name: str) -> str:
    return capitalised(CATEGORY_WORDS[name])


def _figure(event: Event) -> Entry:
    verdict = "inconclusive" if not event.sure else "worse" if event.worse else "better"
    return hedged(
        Entry(event.performance_text, event.performance_pct, verdict, event.interval_text)
    )


def _status(event: Event) -> str:
    if event.acknowledged:
        return f"Acknowledged: {event.reason}"
    return "Open" if event.open else "Over"
