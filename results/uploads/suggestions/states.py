"""Which part of the paths is the state."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from results.uploads.suggestions import words
from results.uploads.suggestions.known import Candidate, Known
from results.uploads.suggestions.parts import Part, decides, rows_of
from results.uploads.suggestions.pieces import plain


class Claim(IntEnum):
    """How strongly a part's values speak for its being the state."""

    KNOWN_AS_OTHER = 0
    MACHINES = 1
    TESTS_OR_LOADS = 2
    DEVICES = 3
    NONE = 4
    OFTEN_COMPARED = 5
    SWITCH = 6
    DATES = 7  # From here on a claim needs no question, if it has no rival.
    VERSIONS = 8
    ONE_SIDE = 9
    BOTH_SIDES = 10
    KNOWN = 11


class Found(NamedTuple):
    part: Part | None
    evident: bool


def claim_of(part: Part, known: Known, files: Sequence[Candidate]) -> Claim:
    sides = {words.side_of(value) for value in part.values}
    plain_sides = {words.side_of(value) for value in part.values if words.is_a_side(value)}
    typed = {plain(state) for state in {file.given.get("state", "") for file in files}}
    machines = [file.machine for file in files]
    follows_machines = all(machines) and decides(machines, part.texts) and part.varies
    is_switch = part.any_is(words.SWITCH.search) or part.any_is(words.REFERENCE.search)
    is_switch |= part.varies and len(part.values) == 1
    is_rare = part.texts.count("") > 0.6 * len(files)
    tests = {
        Claim.KNOWN: part.any_is(lambda value: known.name("state", value) or value in typed),
        Claim.BOTH_SIDES: len(plain_sides) == 2,
        Claim.KNOWN_AS_OTHER: part.any_is(known.kind_of),
        Claim.ONE_SIDE: bool(plain_sides) or sides == {"before", "after"},
        Claim.DATES: part.sort == "time",
        Claim.MACHINES: part.mostly(words.MACHINE.search)
        and not part.all_are(words.VERSION.search),
        Claim.VERSIONS: part.mostly(words.VERSION.search),
        Claim.TESTS_OR_LOADS: is_load(part) or part.mostly(words.is_noise),
        Claim.SWITCH: is_switch and not is_rare,
        Claim.OFTEN_COMPARED: part.any_is(words.OFTEN_COMPARED.search) and not is_rare,
        Claim.DEVICES: part.mostly(words.DEVICE.search),
    }
    other = Claim.MACHINES if follows_machines else Claim.NONE
    return next((claim for claim, holds in tests.items() if holds), other)


def is_load(part: Part) -> bool:
    return "idle" in part.values or part.all_are(words.LOAD.fullmatch)


def find_state(
    labels: Sequence[Part],
    parts: Sequence[Part],
    files: Sequence[Candidate],
    claims: dict[Part, Claim],
) -> Found:
    """`labels` are the varying parts that are neither workload nor repetition."""
    ranked = sorted(labels, key=lambda part: (-claims[part], part.level.place == "archive"))
    best = claims[ranked[0]] if ranked else Claim.KNOWN_AS_OTHER
    if best >= Claim.VERSIONS:
        return Found(ranked[0], _has_no_rival(ranked, claims))
    are_systems = best <= Claim.TESTS_OR_LOADS
    if all(file.given.get("state") for file in files):
        return Found(None, evident=True)
    same = [part for part in parts[::-1] if not part.varies and part.sort == "word"]
    for part in same:
        if claims[part] >= Claim.ONE_SIDE and not _names_the_comparison(part):
            return Found(part, evident=are_systems or claims[part] == Claim.KNOWN)
    if dates := _dates(labels, parts, best, len(files)):
        return Found(dates, evident=are_systems)
    if best > Claim.MACHINES:
        return Found(ranked[0], _has_no_rival(ranked, claims))
    if not labels and (stamps := _last_resort(parts)):
        return Found(stamps, evident=False)
    for part in same:
        if claims[part] == Claim.VERSIONS:
            return Found(part, evident=True)
    if best == Claim.MACHINES:
        return Found(ranked[0], evident=False)
    names = [part for part in same if claims[part] >= Claim.DEVICES and _could_name(part)]
    return Found(max(names, key=claims.__getitem__, default=None), evident=False)


def _has_no_rival(ranked: Sequence[Part], claims: dict[Part, Claim]) -> bool:
    first, best = ranked[0], claims[ranked[0]]
    # One that repeats it, or lies within it, is no rival.
    others = [p for p in ranked[1:] if not are_nested(p.texts, first.texts)]
    second = max((claims[part] for part in others), default=Claim.KNOWN_AS_OTHER)
    return best > second and (best >= Claim.DATES or second <= Claim.TESTS_OR_LOADS)


def are_nested(first: Sequence[object], second: Sequence[object]) -> bool:
    return decides(first, second) or decides(second, first)


def _names_the_comparison(part: Part) -> bool:
    return len({words.side_of(word) for word in part.values[0].split()} - {None}) > 1


def _could_name(part: Part) -> bool:
    return not part.values[0].isdecimal() and not _names_the_comparison(part)


def _dates(labels: Sequence[Part], parts: Sequence[Part], best: Claim, count: int) -> Part | None:
    """Days on which the same things were measured, unless they only number the runs."""
    has_runs = any(part.sort == "run" and part.varies for part in parts)
    for part in parts:
        if not part.spans_days or decides(rows_of(labels, count), part.days):
            continue
        is_crossed = not labels or not decides(part.days, rows_of(labels, count))
        is_deliberate = has_runs or part.level.place != "name"
        if is_crossed and best <= (Claim.NONE if is_deliberate else Claim.TESTS_OR_LOADS):
            return part
    return None


def _last_resort(parts: Sequence[Part]) -> Part | None:
    """Time stamps that name folders, or just two occasions."""
    stamps = (part for part in parts if part.sort == "time" and len(part.values) > 1)
    return next((p for p in stamps if p.level.place != "name" or len(p.values) == 2), None)
