"""Which state the others are compared with.

It is guessed once, when two states have results, and stored. From then on only a person moves it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db.models import Exists, Min, OuterRef, Prefetch, QuerySet

from results.models import Run, State, Study, Upload
from results.studies.state_names import likeness, sounds_like_after, sounds_like_baseline

# Of a state. An excluded run is a result too, or excluding runs could move the baseline.
HAS_RESULTS = Exists(Run.objects.filter(condition__state=OuterRef("pk")))


class Baseline(NamedTuple):
    state: State | None
    certain: bool
    standing_in_for: State | None = None  # The stored baseline, while it has no results.


def measured_states() -> QuerySet[State]:
    return State.objects.filter(HAS_RESULTS)


def _measured(study_id: int) -> list[State]:
    return list(measured_states().filter(study=study_id))


def for_baselines(studies: QuerySet[Study]) -> QuerySet[Study]:
    """So that `baseline_of` makes no query for each."""
    measured = Prefetch("states", measured_states(), to_attr="measured")
    return studies.select_related("chosen_baseline").prefetch_related(measured)


def baseline_of(study: Study) -> Baseline:
    measured = study.measured if hasattr(study, "measured") else _measured(study.pk)
    return baseline_among(study, measured)


def baseline_among(study: Study, measured: Sequence[State]) -> Baseline:
    for state in measured:
        if state.pk == study.chosen_baseline_id:
            return Baseline(state, study.baseline_certain or _is_evident(state, measured))
    stored = study.chosen_baseline
    if not measured:
        return Baseline(stored, certain=True)
    guess = _guess(measured)
    return Baseline(guess, len(measured) < 2 or _is_evident(guess, measured), stored)


def _guess(measured: Sequence[State]) -> State:
    """By words, then by dates, then by the earliest runs, then the first in the list."""
    most = max(likeness(state.name) for state in measured)
    alike = [state for state in measured if likeness(state.name) == most]
    if all(dates := [state.date for state in alike]):
        alike = [state for state in alike if state.date == min(filter(None, dates))]
    if len(alike) > 1:
        runs = Run.objects.filter(condition__state__in=alike, time__isnull=False).order_by()
        began = dict(runs.values_list("condition__state").annotate(Min("time")))
        if len(began) == len(alike):
            return min(alike, key=lambda state: began[state.pk])
    return alike[0]


def _is_evident(state: State, measured: Sequence[State]) -> bool:
    """It alone has a word for "before"; or none has, and its date is the earliest."""
    if worded := [each for each in measured if sounds_like_baseline(each.name)]:
        return worded == [state]
    dates = [each.date for each in measured if each != state]
    first = state.date if not sounds_like_after(state.name) else None
    return first is not None and all(day and day > first for day in dates)


def store(study: Study, state: State | None, *, certain: bool) -> None:
    """Needs the study's lock."""
    study.chosen_baseline, study.baseline_certain = state, certain
    study.save(update_fields=["chosen_baseline", "baseline_certain"])


def settle(study: Study) -> None:
    """Store the guess, at the end of any write. The files of one drop all get their say first."""
    being_read = study.uploads.filter(status__in=(Upload.Status.QUEUED, Upload.Status.PARSING))
    still_open = Study.objects.filter(~Exists(being_read), pk=study.pk, chosen_baseline=None)
    if not still_open.exists() or len(measured := _measured(study.pk)) < 2:
        return
    guess = _guess(measured)
    if not _is_still_to_come(study, guess):
        store(study, guess, certain=_is_evident(guess, measured))
        # Trends run in the states' order, which would otherwise start after the change.
        if guess != measured[0]:
            first = study.states.aggregate(first=Min("position"))["first"]
            State.objects.filter(pk=guess.pk).update(position=first - 1)


def _is_still_to_come(study: Study, guess: State) -> bool:
    """Every name says "after", or a file whose state says "before" waits for an answer."""
    if sounds_like_baseline(guess.name):
        return False
    asking = study.uploads.filter(status=Upload.Status.NEEDS_INPUT, state__isnull=False)
    names = asking.order_by().values_list("state__name", flat=True).distinct()
    return sounds_like_after(guess.name) or any(map(sounds_like_baseline, names))


@contextmanager
def held(study: Study) -> Iterator[None]:
    """Around a rename. Where the new names speak against the baseline, people are asked again."""
    study.refresh_from_db(fields=["chosen_baseline", "baseline_certain"])
    before, had_rival = baseline_of(study), _has_rival(study)
    yield
    if len(_measured(study.pk)) < 2:
        return
    if baseline_of(study).state != before.state or (_has_rival(study) and not had_rival):
        store(study, before.state, certain=False)
    elif before.certain and not before.standing_in_for:
        store(study, before.state, certain=True)


def _has_rival(study: Study) -> bool:
    state = baseline_of(study).state
    others = _measured(study.pk)
    return state is not None and any(likeness(o.name) > likeness(state.name) for o in others)


def hand_over(study: Study, source: State, into: State) -> None:
    """Before a merge. The baseline goes with its results, unless they prove to be from after."""
    study.refresh_from_db(fields=["chosen_baseline", "baseline_certain"])
    now, measured = baseline_of(study), _measured(study.pk)
    if now.standing_in_for == source:
        store(study, None, certain=False)
    elif now.state == source:
        stays_alone = not {*measured} - {source, into}
        known = study.baseline_certain or sounds_like_baseline(source.name)
        goes_on = _may_succeed(source, into) and (known or not stays_alone)
        store(study, into if goes_on else None, certain=goes_on and known)


def follow(study: Study, earlier: set[Any], now: set[State]) -> None:
    """After a file's runs have moved from some labels to these states.

    Where that leaves one state with results, the two sides are probably being exchanged, and the
    baseline waits for its own.
    """
    if not (left := {each for each in earlier if isinstance(each, State)} - now):
        return
    study.refresh_from_db(fields=["chosen_baseline", "baseline_certain"])
    source, measured = study.chosen_baseline, _measured(study.pk)
    if source is None or source not in left or source in measured or len(now - earlier) != 1:
        return
    (into,) = now - earlier
    if not _may_succeed(source, into):
        if not study.baseline_certain:
            store(study, None, certain=False)
    elif len(measured) > 1:
        store(study, into, certain=False)


def _may_succeed(source: State, into: State) -> bool:
    return sounds_like_after(source.name) or not sounds_like_after(into.name)


def awaits_results(state: State) -> bool:
    """The baseline outlives its last file, so that sending that again changes nothing."""
    is_baseline = Study.objects.filter(pk=state.study_id, chosen_baseline=state).exists()
    return is_baseline and bool(_measured(state.study_id))
