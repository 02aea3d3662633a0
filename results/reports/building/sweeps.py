"""The section on sweeps: the worst as charts, and a table of their ends."""

from results.analysis.claims import Claim
from results.analysis.formatting import NOTHING, capitalised
from results.analysis.model import EVERYTHING
from results.analysis.sweeps import curves as swept
from results.analysis.sweeps.changes import SweepChange, worst_first
from results.reports.building.curves import line_chart
from results.reports.building.evidence import Evidence, hedged, left_off
from results.reports.model import BLANK, Column, Curve, Entry, Line, LineChart, Section, Table
from results.reports.pens import LINES, state_pen
from results.reports.text import joined, short_name, short_text

_CHARTS, _CHARTS_IN_WORKBOOK = 3, 20
_COLUMNS = (
    Column("Sweep"),
    Column("Peak", "percent"),
    Column("First point", "percent"),
    Column("Curves cross"),
)


def sweeps_section(evidence: Evidence, most: int | None) -> Section | None:
    analysis = evidence.analysis
    sides = [analysis.sweep_changes(None, it) for it in evidence.states if analysis.sweeps().count]
    found = worst_first(sides, EVERYTHING)
    if not found:
        return None
    shown = [sides[side][index] for side, index in found[:most]]
    first_of_each = {each.sweep.index: each for each in reversed(shown)}
    drawn = [each for each in shown if first_of_each[each.sweep.index] is each]
    charts = [_chart(evidence, each) for each in drawn[: _CHARTS if most else _CHARTS_IN_WORKBOOK]]
    lines = tuple(_line(evidence, each) for each in shown)
    table = Table("All sweeps", _COLUMNS, lines, left_off(len(shown), len(found), "sweep"))
    lead = "The same test at several values of one setting. The peak is each state's best point."
    return Section("sweeps", "Sweeps", lead, (*charts, *[table] * (len(found) > 1)))


def _name(evidence: Evidence, change: SweepChange) -> str:
    sweep = change.sweep
    place = evidence.place(change.state, sweep.load, sweep.system)
    return short_text(joined(change.title, sweep.target, place), 160)


def _line(evidence: Evidence, change: SweepChange) -> Line:
    ends = (_figure(claim, evidence.marks(change.rows.values())) for claim in change.ends)
    return Line.of(Entry(_name(evidence, change)), *ends, Entry(change.crossing_text or NOTHING))


def _figure(claim: Claim, marks: str) -> Entry:
    note = claim.aside or claim.where
    return hedged(Entry(claim.text, claim.pct, claim.verdict, note, marks, bound=claim.bound))


def _chart(evidence: Evidence, change: SweepChange) -> LineChart:
    curves, axis = change.curves(), change.sweep.axis
    scale = swept.scale_of(curves)
    xs = sorted({point.x for curve in curves for point in curve.points})

    def points(curve: swept.Curve) -> tuple[Entry, ...]:
        known = {
            it.x: Entry(
                scale.text(it.value, lower_bound=it.lower_bound),
                it.value / scale.factor,
                bound="above" if it.lower_bound else None,
            )
            for it in curve.points
        }
        return tuple(known.get(x, BLANK) for x in xs)

    drawn = []
    for place, (name, curve) in enumerate(zip(swept.curve_names(curves), curves, strict=True)):
        colour, dash = state_pen(place)
        drawn.append(Curve(short_name(name), points(curve), LINES[colour], dash))
    return line_chart(
        _name(evidence, change),
        change.text,
        x_title=capitalised(axis.label),
        y_title=short_name(swept.titled(curves)),
        places=list(map(axis.tick, xs)),
        curves=drawn,
    )
