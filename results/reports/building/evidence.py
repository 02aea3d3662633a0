"""The analysis as every part of a report looks at it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from results.analysis import formatting
from results.analysis.attributes import NO_GROUPS
from results.analysis.claims import Claim
from results.analysis.dataset import System
from results.analysis.group_map import usual_grouping
from results.analysis.impacts import Impact
from results.analysis.losses import FAR
from results.analysis.model import Answer, Cell, Filter, Finding, Row, Summary, turned_interval
from results.analysis.study import Analysis
from results.analysis.unread import while_reading
from results.reports.brief import Brief
from results.reports.building.selection import selection
from results.reports.model import BLANK, Chart, ChartRow, Entry
from results.reports.text import joined, short_name, width

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)
COUNTED_ROLES = ("headline", "primary")
MOST_PANELS = 4
_LONGEST_NAME = 64
_LEAST_SCALE = 10.0  # So that a change of 1 % does not fill a chart.


class Evidence:
    def __init__(self, whole: Analysis, brief: Brief) -> None:
        is_rebased = brief.baseline not in (None, whole.dataset.baseline)
        if is_rebased:
            whole = Analysis(replace(whole.dataset, baseline=brief.baseline))
        analysis, brief = selection(whole, brief)
        self.whole, self.analysis, self.brief, self.data = whole, analysis, brief, analysis.dataset
        self.states = analysis.candidates if self.data.baseline else ()
        if brief.candidate in self.states:
            self.states = (brief.candidate,)
        # Against another baseline, or for a state before it, a history is two plain states.
        history = None if is_rebased else analysis.history_until()
        self.history = history if history and history.states[-1] in self.states else None
        if self.history:
            self.states = self.history.states[-1:]
        usual = self.history.grouping if self.history else usual_grouping(self.data)
        self.group_by = None if brief.group_by == NO_GROUPS else brief.group_by or usual
        self.averages = self.impacts()
        cells = self.impacts("system", "category")
        # A rise in utilization reads better with its true sign, beside the other single results.
        self.cells = [each for each in cells if each.aspect != "utilization"] or cells
        capacity = analysis.capacity(brief.capacity)
        rows = tuple(row for row in capacity.rows if row.is_baseline or row.state in self.states)
        self.capacity = replace(capacity, rows=rows)
        # From the whole study, so that leaving a system out cannot silence a warning on another.
        self.all_findings = whole.findings_within(analysis)
        self.findings = sorted(
            (each for each in self.all_findings if each.key not in brief.dismissed),
            key=lambda each: each.severity != "warning",
        )
        self.loads = distinct(each.load for each in analysis.conditions)
        self._kinds = {(each.aspect, each.kind) for each in self.cells}
        warnings = [each for each in self.findings if each.severity == "warning"]
        self._numbers = {each.key: number for number, each in enumerate(warnings, 1)}
        runs = (self.data.runs.get(run) for each in warnings for run in each.run_ids)
        self._doubted = {run.system for run in runs if run}
        self._doubted |= {
            system for system, total in self.data.totals.items() if self._doubted & {*total.members}
        }

    def impacts(self, *by: str) -> list[Impact]:
        return [each for state in self.states for each in self.analysis.impacts(None, state, by=by)]

    @cached_property
    def answer(self) -> Answer:
        if self.history:
            found = self.analysis.answer_of_history(self.history)
        else:
            only = self.states[0] if self.states and self.brief.candidate else None
            found = self.analysis.answer(None, only, inputs=self.brief.capacity)
        return while_reading(found, self.brief.being_read)

    @cached_property
    def unsettled(self) -> list[Impact]:
        """Of several systems' areas, those that fell far and still are no loss. The worst first."""
        far = -FAR * self.data.threshold_pct
        unsure = (each for each in self.cells if each.verdict == "inconclusive")
        found = [each for each in unsure if (each.lead.performance_pct or 0) <= far]
        is_open = len(self.names) > 1 and self.answer.verdict == "inconclusive"
        return sorted(found, key=severity) if is_open else []

    @cached_property
    def names(self) -> dict[System, str]:
        """A guest goes without its host's name where the study has only one host."""
        systems = self.data.systems
        names = [each.guest or each.name for each in systems]
        if len({each.host for each in systems}) > 1 or len(set(names)) < len(names):
            names = [each.name for each in systems]
        return dict(zip(systems, names, strict=True))

    def subject(self, summary: Summary) -> str:
        both = sum(aspect == summary.aspect for aspect, _ in self._kinds) > 1
        return joined(summary.category_text, summary.kind * both)

    @cached_property
    def _long_names(self) -> list[str]:
        names = (*(each.name for each in self.data.systems), *self.data.states, *self.data.loads)
        return sorted((n for n in names if width(n) > _LONGEST_NAME), key=len, reverse=True)

    def shortened(self, sentence: str) -> str:
        """With the study's longest names cut."""
        for name in self._long_names:
            sentence = sentence.replace(name, short_name(name, _LONGEST_NAME))
        return sentence

    def place(self, state: str, load: str | None, system: System | None = None) -> str:
        """Only the labels that tell one result of this study from another."""
        return joined(
            short_name(self.names[system]) if system and len(self.names) > 1 else "",
            short_name(load) if load and len(self.loads) > 1 else "",
            short_name(state) if len(self.states) > 1 else "",
        )

    def scope_of(self, summary: Summary) -> Filter:
        return replace(summary.scope, role=COUNTED_ROLES)

    def number_of(self, finding: Finding) -> str:
        return str(self._numbers.get(finding.key, ""))

    def marks(self, rows: Iterable[Row]) -> str:
        doubted = (row for row in rows if row.system in self._doubted)
        if self.analysis is not self.whole:
            doubted = (it for row in doubted if (it := self.whole.row(row.key, None, row.state)))
        keys = {each.key for row in doubted for each in self.whole.findings_for(row)}
        numbers = sorted(self._numbers[key] for key in keys & self._numbers.keys())
        return ",".join(map(str, numbers[:3]))

    def figure(self, impact: Impact, claim: Claim | None = None) -> Entry:
        """One of its claims: by default the worst."""
        claim = claim or impact.lead
        rows: Iterable[Row] = ()
        if impact.system in self._doubted:
            rows = self.analysis.comparison(None, impact.state, self.scope_of(impact)).rows
        figures = claim.text, claim.pct, claim.verdict, claim.interval_text
        return hedged(Entry(*figures, self.marks(rows), claim.interval_pct, claim.bound))

    def bar(self, impact: Impact, claim: Claim) -> Entry:
        """A loss points left, although the figure of a time keeps its own sign."""
        entry = self.figure(impact, claim)
        if claim.pct == claim.performance_pct:
            return entry
        interval = turned_interval(claim.interval_pct)
        return entry._replace(number=claim.performance_pct, interval=interval)

    def change(self, row: Row | None) -> Entry:
        if row is None:
            return Entry(formatting.NOTHING)
        if row.change_pct is None:
            text = formatting.NOTHING if row.verdict == "unpaired" else row.verdict_text
            return Entry(text, None, row.verdict, marks=self.marks([row]))
        figures = row.percent_text, row.change_pct, row.verdict, row.interval_text or row.times_text
        return hedged(Entry(*figures, self.marks([row]), row.interval_pct, row.bound))


def hedged(entry: Entry) -> Entry:
    is_unsure = entry.verdict == "inconclusive"
    return entry._replace(text=f"{entry.text} ?", hedged=True) if is_unsure else entry


def value_of(cell: Cell | None) -> Entry:
    if cell is None:
        return BLANK
    return Entry(cell.text, cell.value, bound="above" if cell.lower_bound else None)


def distinct(items: Iterable[H]) -> list[H]:
    return list(dict.fromkeys(items))


def severity(judged: Impact | Claim | Row | None) -> tuple[int, float]:
    """Sorts settled losses first, and the largest of them before the others."""
    if judged is None:
        return 3, 0.0
    if isinstance(judged, Impact):
        judged = judged.lead
    settled = {"worse": 0, "changed": 2, "not_comparable": 3, "unpaired": 3}.get(judged.verdict, 1)
    if judged.performance_pct is None:
        return settled, -100.0 if judged.verdict == "worse" else 0.0
    return settled, judged.performance_pct


def worst_few(items: Sequence[T], most: int, key: Callable[[T], tuple[int, float]]) -> list[T]:
    """The worst items, in their original order."""
    ranked = sorted(range(len(items)), key=lambda place: key(items[place]))
    return [items[place] for place in sorted(ranked[:most])]


def bar_chart(title: str, note: str, panels: Sequence[str], rows: Sequence[ChartRow]) -> Chart:
    numbers = [bar.number for row in rows for bar in row.bars if bar.number is not None]
    low, high = min([0.0, *numbers]), max([0.0, *numbers])
    # An interval may widen the scale, but a very wide one is cut off at the edge.
    reach = max(high - low, _LEAST_SCALE) / 2
    ends = [end for row in rows for bar in row.bars for end in bar.interval or ()]
    low, high = max(min([low, *ends]), low - reach), min(max([high, *ends]), high + reach)
    if high - low < _LEAST_SCALE:
        low, high = (low, low + _LEAST_SCALE) if high > -low else (high - _LEAST_SCALE, high)
    return Chart(title, note, tuple(panels), tuple(rows), (low, high))


def left_off(shown: int, total: int, noun: str, which: str = "worst") -> str:
    if shown >= total:
        return ""
    return f"The {which} {shown:,} of {formatting.counted(total, noun)}; the workbook has them all."
