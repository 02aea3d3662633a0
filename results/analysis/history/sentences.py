"""Events in words, and the answer of a history."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from results.analysis.dataset import Dataset, System
from results.analysis.formatting import (
    CATEGORY_WORDS,
    capitalised,
    counted,
    listed,
    size_text,
    times_text,
    under,
)
from results.analysis.history.model import Event, Part
from results.analysis.history.scopes import Scope
from results.analysis.labels import aspect_of
from results.analysis.model import Answer, Verdict, turned

_MOST_SENTENCES = 4
_UNCHANGED = "Performance is unchanged"
_PLAIN = ("model", "family", "cpu")  # Their values read well before "hosts".
SUBJECTS = CATEGORY_WORDS | {"other": "performance"}


def systems_text(systems: Sequence[System]) -> str:
    """As in "13 hosts", or "52 guests"."""
    return counted(len(systems), _noun(systems))


def _noun(systems: Sequence[System]) -> str:
    guests = {bool(system.guest) for system in systems}
    return "system" if len(guests) > 1 else "guest" if any(guests) else "host"


def scope_text(dataset: Dataset, scope: Scope, systems: Sequence[System]) -> str:
    if len(systems) == 1:
        return systems[0].name
    if scope.host:
        return f"{scope.host} and its {counted(sum(bool(each.guest) for each in systems), 'guest')}"
    count, noun = f"{len(systems):,}", f"{_noun(systems)}s"
    if not scope.named:
        names = listed([system.name for system in systems])
        return f"{count} of {systems_text(dataset.systems)} ({names})"
    if not scope.attributes:
        everyone = len(systems) == len(dataset.systems)
        how_many = "both" if len(systems) == 2 else f"all {count}"
        return f"{how_many} {noun}{' tested' * (not everyone)}"
    plain = [value for name, value in scope.attributes.items() if name in _PLAIN]
    others = [
        f"at {value}" if name == "site" else f"with {name} {value}"
        for name, value in scope.attributes.items()
        if name not in _PLAIN
    ]
    return " ".join(["the", count, *plain, noun, *others])


def of_event(event: Event, *, name_loads: bool) -> str:
    """As in "Storage on the 13 R650 hosts has been 8.1 % slower since 2026-07."."""
    largest = abs(event.parts[0].performance_pct)
    alike = [part for part in event.parts if abs(part.performance_pct) > 0.75 * largest]
    subjects = list(dict.fromkeys(name for part in alike for name in _subjects(part)))
    loads = list(dict.fromkeys(part.load for part in alike))
    load = f" {under(loads[0])}" * (name_loads and len(loads) == 1)
    subject = f"{listed(subjects, most=3)} on {event.scope_text}{load}"
    several = len(subjects) > 1 or len(alike[0].results) > 1 or bool(alike[0].side)
    has, was = ("have", "were") if several else ("has", "was")
    change = _change(event.parts[0])
    if len({size_text(part.performance_pct) for part in alike}) > 1:
        change = f"up to {change}"
    state = event.state + f" ({event.note})" * bool(event.note)
    if event.kind == "drift":
        text = f"{has} drifted {change} from {state} to {event.until}"
        text += f", and recovered in {event.ended}" * bool(event.ended and event.worse)
    elif event.kind == "suspect":
        advice = " alone" if event.ended else "; run it again to be sure"
        text = f"{was} {change} in {state}{advice}"
    elif event.ended:
        text = f"{was} {change} from {state} until {event.ended}"
    elif event.undoes:
        text = f"recovered in {state}: {change}"
    elif event.eased:
        text = f"{was} {change} from {state}"
    else:
        text = f"{has} been {change} since {state}"
    if event.eased:
        since, left = event.eased
        now = _change(replace(event.parts[0], performance_pct=left))
        text += f", and {has} been {now} since {since}"
    rest = [
        f"{listed(_subjects(part), most=2)}{f' {under(part.load)}' * name_loads} {_change(part)}"
        for part in event.parts
        if part not in alike
    ]
    text += f", with {listed(rest, most=3)}" * bool(rest)
    # A result's own name keeps its letters: "p99", "fsync".
    return f"{subject if alike[0].results and not alike[0].side else capitalised(subject)} {text}."


def _subjects(part: Part) -> list[str]:
    if part.side:
        return [part.side]
    if len(part.results) > 2:
        area = f" {SUBJECTS[part.category]}" * (part.category != "other")
        return [f"{len(part.results):,}{area} results, led by {part.results[0]},"]
    return list(part.results) or [SUBJECTS[part.category]]


def _change(part: Part) -> str:
    # A time keeps its own sign, as it has in every table.
    if part.less_is_better and not part.side:
        rise = turned(part.performance_pct)
        if times := times_text(1 + rise / 100):
            return f"{times} as high"
        return f"{size_text(rise)} {'higher' if rise > 0 else 'lower'}"
    whole = part.side or not part.results
    by_speed = aspect_of(part.category) == "speed" and part.category != "other" and whole
    worse, better = ("slower", "faster") if by_speed else ("worse", "better")
    return f"{size_text(part.performance_pct)} {worse if part.performance_pct < 0 else better}"


def beside_a_change(sentence: str) -> str:
    """The first of a history's answer, where it follows a change that no event shows."""
    return sentence.replace(_UNCHANGED, "No other change shows", 1)


def beside_a_doubt(sentence: str) -> str:
    """The first of a history's answer, where some results are lacking or in doubt."""
    return sentence.replace(_UNCHANGED, "No change shows", 1)


def answer(
    events: Sequence[Event],
    states: Sequence[str],
    systems: Sequence[System],
    trust: str,
    doubts: Iterator[str],
) -> Answer:
    """The largest open events. `doubts` say why another could have gone unseen."""
    still = [event for event in events if event.open]
    if still:
        sentences = [event.text for event in still[:_MOST_SENTENCES]]
        if len(still) > _MOST_SENTENCES:
            sentences[-1] = f"{len(still) - _MOST_SENTENCES + 1:,} more events are open."
        verdict: Verdict = "worse" if still[0].worse else "better"
        if not still[0].sure:
            verdict = "inconclusive"
        return Answer(tuple(sentences), verdict, trust)
    who = systems[0].name if len(systems) == 1 else systems_text(systems)
    span = f"on {who} from {states[0]} to {states[-1]}"
    doubt = next(doubts, "")
    if doubt and not events:
        return Answer((f"No change stands out {span}, but {doubt}.",), "inconclusive", trust)
    if not events:
        text = f"{_UNCHANGED} {span}: nothing stands out from noise."
        return Answer((text,), "unchanged", trust)
    closed = [event for event in events if not event.undoes][: _MOST_SENTENCES - 1]
    texts = ["Acknowledged: " * event.acknowledged + event.text for event in closed]
    if doubt:
        return Answer((f"No event is open {span}, but {doubt}.", *texts), "inconclusive", trust)
    return Answer((f"No event is open {span}.", *texts), "unchanged", trust)
