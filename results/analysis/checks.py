"""One check of the gate: of a summary, a result, its runs or its value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from results.analysis.budgets import Budget
from results.analysis.claims import joined, opening
from results.analysis.fleets import GroupLoss
from results.analysis.formatting import interval_text, percent_text, size_text, value_text
from results.analysis.history.model import Event
from results.analysis.losses import Losses
from results.analysis.model import Evidence, Interval, Row, Summary, turned
from results.analysis.pairs import AT_LEAST, AT_MOST, EXACT, Pairs
from results.analysis.rows import TRIMMED_NOTE, build_row
from results.analysis.statistics import SLACK
from results.analysis.summaries import Rollups

Outcome = Literal["regression", "inconclusive", "pass"]
Doubt = Literal["rounding", "trimmed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    system: str  # Its name; blank for a check of the whole study.
    name: str
    outcome: Outcome
    message: str
    limit_pct: float | None = None
    loss_pct: float | None = None  # Above zero is a loss.
    loss_interval_pct: Interval | None = None
    evidence: Evidence | None = None
    # What the answer words an objection from.
    about: Row | Summary | None = field(default=None, compare=False, repr=False)
    budget: Budget | None = None  # One on a value, or one that matches nothing.
    doubt: Doubt | None = None  # Why it is inconclusive, if not for noise or a missing result.


def unsettled(name: str, message: str, budget: Budget | None = None) -> Check:
    """What keeps the study as a whole from passing."""
    return Check(system="", name=name, outcome="inconclusive", message=message, budget=budget)


def _outcome(
    loss: float, interval: Interval | None, limit: float, *, wary: float, touching: bool, luck: bool
) -> tuple[Outcome, Doubt | None]:
    """`wary` is the largest loss with the trimmed runs counted.

    An interval that is mostly the day's `luck` cannot be narrowed, so it holds up no pass.
    """
    least, most = interval or (loss, loss)
    if luck:
        most, wary = loss, wary - (most - loss)
    if most <= limit + SLACK:
        return ("inconclusive", "trimmed") if wary > limit + SLACK else ("pass", None)
    if loss > limit + SLACK and least > 0:
        return ("inconclusive", "rounding") if touching else ("regression", None)
    return "inconclusive", None


def _message(figure: str, interval: Interval | None, budget: str, notes: Sequence[str]) -> str:
    evidence = f"95 % interval {interval_text(interval)}" if interval else "no interval"
    return " ".join([f"{figure} ({evidence}); the budget {budget}.", *dict.fromkeys(notes)])


def _budget_text(limit: float, *, as_time: bool = False) -> str:
    """A loss of speed is put as the rise in time that it allows, to match the figure beside it."""
    rise = f", which allows {percent_text(turned(-limit))}" * (as_time and limit < 100)
    return f"is a loss of {limit:g} %{rise}"


def summary_check(rollups: Rollups, index: int, limit: float, side: str = "") -> Check:
    summary = rollups.summary(index)
    loss = -float(rollups.performance[index])
    interval = summary.interval_pct and (-summary.interval_pct[1], -summary.interval_pct[0])
    wary, touching = -float(rollups.wary_performance[index]), bool(rollups.touching[index])
    luck = bool(rollups.mostly_luck[index] and not rollups.by_hosts[index])
    outcome, doubt = _outcome(loss, interval, limit, wary=wary, touching=touching, luck=luck)
    notes = [TRIMMED_NOTE] * (doubt == "trimmed")
    area = summary.category and summary.category_text
    parts = [summary.tool_name, area, summary.kind, summary.target, summary.load]
    figure = f"{opening(summary.measure or 'performance')} {percent_text(summary.change_pct)}"
    budget = _budget_text(limit, as_time=bool(summary.measure))
    return Check(
        system=summary.system.name if summary.system else "",
        name=", ".join(filter(None, [*parts, side])),
        outcome=outcome,
        message=_message(figure, summary.change_interval_pct, budget, [*summary.notes, *notes]),
        limit_pct=limit,
        loss_pct=summary.performance_pct and loss,
        loss_interval_pct=interval,
        evidence=summary.evidence,
        about=summary,
        doubt=doubt,
    )


def group_check(loss: GroupLoss, limit: float) -> Check:
    summary, cause = loss.summary, loss.cause
    low, high = (100 * math.expm1(cause.shift + way * cause.half) for way in (-1, 1))
    figure = f"Performance {percent_text(-loss.loss_pct)}"
    return Check(
        system=loss.who,
        name=", ".join(
            [summary.tool_name or "", summary.category_text, summary.kind, summary.load]
        ),
        outcome="regression",
        message=_message(figure, (low, high), _budget_text(limit), []),
        limit_pct=limit,
        loss_pct=loss.loss_pct,
        loss_interval_pct=(-high, -low),
        evidence="repeated",
        about=summary,
    )


def acknowledged_check(event: Event) -> Check:
    message = f"{event.text} This is acknowledged, and not counted: {event.reason}"
    return Check(system=event.scope_text, name="acknowledged", outcome="pass", message=message)


def with_worst(check: Check, row: Row) -> Check:
    return replace(check, message=f"{check.message} The worst is {row.title}: {row.change_text}.")


def with_suspect(check: Check, suspect: Summary) -> Check:
    """A fleet's average is no pass while one of its systems may be far over the budget."""
    if -(suspect.performance_pct or 0) <= (check.limit_pct or 0) + SLACK:
        return check
    figure = f"{suspect.system and suspect.system.name} is at {percent_text(suspect.change_pct)}"
    message = f"{check.message} Yet {figure}, and the hosts differ too much to call that luck."
    return replace(check, outcome="inconclusive", message=message, about=suspect)


def _name(row: Row, *more: str) -> str:
    return ", ".join([row.metric.tool_name, row.title, row.load, *more])


def row_check(
    pairs: Pairs, index: int, limit: float, known: Outcome | None = None, *, as_time: bool = False
) -> Check:
    """A metric's loss is its own change in the bad direction, so a time up 10 % has lost 10 %.

    `known` is the outcome of a result that was found among many.
    """
    row, turn = build_row(pairs, index), -int(pairs["direction"][index])
    loss = turn * float(pairs.change[index])
    low, high = sorted(turn * float(end[index]) for end in (pairs.low, pairs.high))
    interval = None if math.isnan(low) else (low, high)
    wary, touching = turn * float(pairs.wary_change[index]), bool(pairs.touching[index])
    luck = bool(pairs.mostly_luck[index])
    outcome, doubt = _outcome(loss, interval, limit, wary=wary, touching=touching, luck=luck)
    notes = [TRIMMED_NOTE] * (doubt == "trimmed")
    if (bound := pairs.bound[index]) != EXACT:
        # A bound proves only the side that the truth lies on.
        proven = "regression" if bound == (AT_LEAST if turn > 0 else AT_MOST) else "pass"
        outcome = outcome if outcome == proven else "inconclusive"
    if known == "inconclusive":
        notes.append("Among so many results this could be chance. Run it again.")
    budget, notes = _budget_text(limit, as_time=as_time), [*row.notes, *notes]
    return Check(
        system=row.system.name,
        name=_name(row),
        outcome=known or outcome,
        message=(
            _message(f"Change {row.change_text}", row.interval_pct, budget, notes)
            if row.change_pct is not None
            else " ".join(notes)
        ),
        limit_pct=limit,
        loss_pct=None if row.change_pct is None else loss,
        loss_interval_pct=interval if row.interval_pct else None,
        evidence=row.evidence,
        about=row,
        doubt=doubt,
    )


def runs_check(losses: Losses, index: int, limit: float, outcome: Outcome) -> Check:
    row, fault = build_row(losses.pairs, index), losses.faults.of_row(index)
    way = "lower" if row.metric.better == "higher" else "higher"
    return Check(
        system=row.system.name,
        name=_name(row, "some runs"),
        outcome=outcome,
        message=(
            f"{opening(fault.share_text)} are {size_text(fault.loss)} {way} than the baseline "
            f"({fault.before_text}); the budget {_budget_text(limit)}."
        ),
        limit_pct=limit,
        loss_pct=fault.loss,
        evidence=row.evidence,
        about=row,
    )


def failures_check(pairs: Pairs, index: int) -> Check:
    row, cell = build_row(pairs, index), pairs.candidate[index]
    failed = int(pairs.cells.failures[cell])
    return Check(
        system=row.system.name,
        name=_name(row, "failed runs"),
        outcome="inconclusive",
        message=f"{failed} of {failed + pairs.cells.n[cell]} runs failed, a larger share than "
        "before. Exclude them if the change is not the cause.",
        about=row,
    )


def value_check(pairs: Pairs, index: int, budget: Budget) -> Check:
    """The mean decides a regression, but a pass takes every run."""
    row = build_row(pairs, index)
    cell, unit = row.candidate, row.metric.unit
    outcome: Outcome = "inconclusive"
    found, note = "There is no value", ""
    if cell and cell.value is not None:
        found = f"Value {value_text(cell.value, unit, lower_bound=cell.lower_bound)}"
        outside = sum(not budget.admits(value) for value in cell.values)
        too_high = budget.at_most is not None and cell.value > budget.at_most
        if not budget.admits(cell.value) and (too_high or not cell.lower_bound):
            outcome = "regression"
        elif cell.lower_bound and (outside or budget.at_most is not None):
            note = "A lower bound cannot settle this."
        elif outside:
            note = f"It is missed in {outside} of {cell.n} runs."
        else:
            outcome = "pass"
    return Check(
        system=row.system.name,
        name=_name(row, "value"),
        outcome=outcome,
        message=joined(f"{found}; the budget is {budget.values_text(unit)}.", note),
        evidence=("repeated" if cell.n > 1 else "single_run") if cell and cell.n else None,
        about=row,
        budget=budget,
    )
