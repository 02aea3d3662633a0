"""Why the gate does not pass, in a clause. No answer is good news over one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from results.analysis.answer.story import area
from results.analysis.checks import Check
from results.analysis.claims import joined, of_row, quoted
from results.analysis.formatting import size_text
from results.analysis.gate import Gate
from results.analysis.losses import Losses
from results.analysis.model import Row, Summary

Place = Callable[[str, str, str], str]  # Words for a state, a load and a system.


@dataclass(frozen=True, slots=True)
class Objection:
    is_regression: bool
    text: str  # Blank where another part of the answer says it.


def objection(sides: Sequence[tuple[Gate, Losses]], place: Place) -> Objection | None:
    """The gravest check of any side, and of equals the last side's."""
    found = [
        (check, gate, losses)
        for gate, losses in reversed(sides)
        for check in gate.checks
        if check.outcome != "pass"
    ]
    if not found:
        return None
    check, gate, losses = max(found, key=lambda each: _gravity(each[0]))
    return Objection(check.outcome == "regression", _text(check, gate, losses, place))


def _gravity(check: Check) -> tuple[bool, bool, float]:
    return check.outcome == "regression", bool(check.about or check.budget), check.loss_pct or 0


def _text(check: Check, gate: Gate, losses: Losses, place: Place) -> str:
    about, budget = check.about, check.budget
    if about is None:
        return f"no result falls under the budget on {budget.scope}" if budget else ""
    name = about.title if isinstance(about, Row) else _name(losses, about)
    system = about.system.name if about.system else ""
    what = joined(name, place(about.state, about.load, system))
    if isinstance(about, Row):
        if budget:
            return _value(what, about, budget.values_text(about.metric.unit))
        if not about.evidence:
            return _lack(what, about, gate)
    return _loss(what, about, check)


def _name(losses: Losses, summary: Summary) -> str:
    """Its metric, if it has only one."""
    pairs = losses.pairs
    metrics = np.unique(pairs["metric"][pairs.matching(summary.scope) & losses.groups.member])
    name = pairs.cells.labels.metrics[metrics[0]].label if len(metrics) == 1 else area(summary)
    return ", ".join(filter(None, [name, summary.target]))


def _value(what: str, row: Row, wanted: str) -> str:
    cell = row.candidate
    found = f"is {joined(cell.text, row.display_unit)}" if cell and cell.n else "has no value"
    return f"{what} {found}, and its budget is {wanted}"


def _lack(what: str, row: Row, gate: Gate) -> str:
    for cell, state in ((row.candidate, gate.candidate), (row.baseline, gate.baseline)):
        if cell is None or cell.status in ("not_tested", "failed"):
            return f"{what} has no result in {quoted(state or '')}"
    return ""


def _loss(what: str, about: Row | Summary, check: Check) -> str:
    """A time's loss is its own rise, as in the gate's message."""
    loss, interval = check.loss_pct, check.loss_interval_pct
    if isinstance(about, Summary) and about.measure:
        loss, interval = about.change_pct, about.change_interval_pct
    values = f"({of_row(about, with_values=True).values})" if isinstance(about, Row) else ""
    plain = joined(f"a loss in {what}", values)
    if check.outcome == "regression":
        sized = f"a loss of {size_text(loss)} in {what}" if loss else plain
        return f"{sized} is over the budget of {check.limit_pct:g} %"
    if check.doubt == "rounding":
        return f"{plain} cannot be told from rounding"
    if check.doubt == "trimmed":
        return f"{plain} is ruled out only without the trimmed runs"
    sized = f"a loss of up to {size_text(interval[1])} in {what}" if interval else plain
    return f"{sized} is not ruled out"
