"""States in time: their dates and notes, and whether a study is a history."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from benchsite.accounts.models import User
from benchsite.base.names import tidy
from results.models import State, Study
from results.studies.activity import record
from results.studies.locks import changing
from results.studies.state_names import sounds_like_baseline

_FEWEST_DATES = 4


def is_history(study: Study, measured: Sequence[State]) -> bool:
    """Unless declared: four or more dates, on states that all have one and stand in that order."""
    if study.history is not None:
        return study.history
    dates = [state.date for state in measured if state.date]
    return len(dates) == len(measured) and len(set(dates)) >= _FEWEST_DATES and in_order(measured)


def in_order(states: Sequence[State]) -> bool:
    dates = [state.date for state in states if state.date]
    return dates == sorted(dates)


def state_describe(*, state: State, actor: User, **fields: Any) -> None:
    """Takes `date` and `note`. Without a date it goes back to that of its name or its files."""
    with changing(state.study):
        state.refresh_from_db()
        before = state.date, state.note
        if "date" in fields and fields["date"] != state.date:
            state.typed_date = fields["date"]
        state.note = tidy(fields.get("note", state.note))
        state.full_clean()
        state.save(update_fields=["typed_date", "note"])
        if state.date != before[0]:
            put_in_place(state)
        if (state.date, state.note) != before:
            record(state.study, actor, "changed", f"the date or note of the state {state}")


def states_sort(*, study: Study, actor: User) -> None:
    """By date. Those without one keep their places."""
    with changing(study):
        states = list(study.states.all())
        dated = iter(sorted((each for each in states if each.date), key=lambda s: s.date or 0))
        State.renumber([next(dated) if state.date else state for state in states])
        record(study, actor, "sorted", "the states by date")


def found_on(state: State, day: date) -> None:
    """A file has results of the state from this day."""
    if state.found_date is None or day < state.found_date:
        before, state.found_date = state.date, day
        state.save(update_fields=["found_date"])
        if state.date != before:
            put_in_place(state)


def put_in_place(state: State) -> None:
    """Among the dated states, moving it no further than it must."""
    if not (day := state.date):
        return
    others = list(State.objects.filter(study=state.study_id))
    now = others.index(state)
    del others[now]
    leads = sounds_like_baseline(state.name)
    dated = [(place, other.date) for place, other in enumerate(others) if other.date]
    earliest = max((place + 1 for place, other in dated if other < day), default=0)
    later = (place for place, other in dated if other > day or (leads and other == day))
    place = min(max(now, earliest), min(later, default=len(others)))
    if place != now:
        State.renumber([*others[:place], state, *others[place:]])


def hand_over(source: State, into: State) -> None:
    """Before a merge."""
    if is_undated := not into.date:
        into.typed_date, into.found_date = source.typed_date, source.date
    notes = "; ".join(dict.fromkeys(filter(None, (into.note, source.note))))
    into.note = notes[: State.NOTE_LENGTH]
    into.save(update_fields=["typed_date", "found_date", "note"])
    if is_undated:
        put_in_place(into)
