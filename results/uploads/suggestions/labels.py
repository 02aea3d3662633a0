"""Labels from what varies among a set of paths, for a person to confirm."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, count, groupby
from typing import NamedTuple

from results.uploads.suggestions import words
from results.uploads.suggestions.known import Candidate, Known
from results.uploads.suggestions.machines import Labels, fill_systems
from results.uploads.suggestions.parts import Part, parts_of
from results.uploads.suggestions.pieces import Phrase, plain, written
from results.uploads.suggestions.roles import Roles
from results.uploads.suggestions.states import Claim
from results.uploads.suggestions.words import KINDS

_LONGEST_NAME = 200  # That a label can store.
_USUAL_LOADS = {"cpuload": "CPU load", "ioload": "I/O load", "noload": "Idle", "idle": "Idle"}


class VaryingPart(NamedTuple):
    key: str
    values: list[str]
    role: str


class Suggested(NamedTuple):
    labels: list[Labels]  # Every kind for each file.
    parts: list[VaryingPart]
    evident: bool  # Otherwise the state is a guess, and a person should be asked.


class UnknownPart(LookupError):
    """A role was chosen for a key that none of the varying parts has."""

    def __init__(self, key: str, keys: Sequence[str]) -> None:
        self.key = key
        super().__init__(f"The paths have no part '{key}'. They have: {', '.join(keys) or 'none'}.")


def suggest(
    files: Sequence[Candidate], known: Known, chosen: Mapping[str, str] | None = None
) -> Suggested:
    """`chosen` has the roles that a person gave to parts, by their keys."""
    chosen = chosen or {}
    # A table that holds its own states says nothing of how the logs beside it are laid out.
    tables = [i for i, file in enumerate(files) if "state" in file.carries]
    logs = [i for i, file in enumerate(files) if "state" not in file.carries]
    labels: dict[int, Labels] = {}
    found = Suggested([], [], evident=True)
    for places, roles in ((tables, {} if logs else chosen), (logs, chosen)):
        if places:
            found = _suggest([files[i] for i in places], known, roles)
            labels.update(zip(places, found.labels, strict=True))
    keys = [part.key for part in found.parts]
    for key in chosen.keys() - keys:
        raise UnknownPart(key, keys)
    return found._replace(labels=[labels[i] for i in range(len(files))])


def _suggest(files: Sequence[Candidate], known: Known, chosen: Mapping[str, str]) -> Suggested:
    roles = Roles(parts_of(files, known), files, known, chosen)
    columns = {kind: _column(kind, roles) for kind in KINDS}
    labels = [
        words.without_own_host({kind: columns[kind][i] for kind in KINDS})
        for i in range(len(files))
    ]
    if not any(columns["state"]) and "state" not in roles.carried:
        _invent_states(labels, known)
    fill_systems(labels, files, known)
    _keep_apart(labels, roles)
    _spell(labels, known)
    parts = [VaryingPart(p.key, p.spellings, roles.of[p]) for p in roles.parts if p.varies]
    return Suggested(labels, parts, roles.evident)


def _column(kind: str, roles: Roles) -> list[str]:
    """What was typed stands, unless the paths tell the files apart or say the opposite."""
    parts = roles.having(kind)
    read = [_text(parts, i, roles) for i in range(len(roles.files))]
    if kind == "state" and any(read):
        read = _with_default(read, roles)
    varies = len(set(read) - {""}) > 1
    column = []
    for own, file in zip(read, roles.files, strict=True):
        typed = file.given.get(kind, "")
        opposed = kind == "state" and {*map(words.side_of, (own, typed))} == {"before", "after"}
        column.append((own or typed) if varies or opposed else (typed or own))
    return column


def _text(parts: Sequence[Part], row: int, roles: Roles) -> str:
    telling = [part for part in parts if part not in roles.echoes and part.phrases[row]]
    if not telling and parts and roles.of[parts[0]] == "state":
        telling = [p for p in parts if not words.is_noise(p.texts[row]) and p.phrases[row]]
    names = (
        written(tuple(chain.from_iterable(_phrase(part, row) for part in same_name)))
        for _, same_name in groupby(telling, key=lambda part: part.level)
    )
    return " ".join(names)[:_LONGEST_NAME]


def _phrase(part: Part, row: int) -> Phrase:
    """Of time stamps that span days, the day."""
    phrase = part.phrases[row]
    return (phrase[0]._replace(written=phrase[0].day),) if part.spans_days else phrase


def _with_default(states: list[str], roles: Roles) -> list[str]:
    """fio.log beside fio-tuned.log is a state too. A stray file beside before and after is not."""
    if any(roles.claims[part] == Claim.BOTH_SIDES for part in roles.having("state")):
        return states
    pairs = list(zip(states, roles.files, strict=True))
    compared = {result for state, file in pairs if state for result in file.results}
    is_state = any(compared & file.results.keys() for state, file in pairs if not state)
    return [
        state or ("Default" if is_state and not file.given.get("state") else "")
        for state, file in pairs
    ]


def _invent_states(labels: Sequence[Labels], known: Known) -> None:
    """Where nothing names one, a state that the study does not have yet, so that nothing pools."""
    sides = {words.side_of(name) for name in known.names.get("state", ())}
    names = chain(
        ["Pre"] * (not sides), ["Post"] * ("after" not in sides), (f"State {n}" for n in count(2))
    )
    name = next(name for name in names if not known.name("state", plain(name)))
    for one in labels:
        one["state"] = name


def _keep_apart(labels: Sequence[Labels], roles: Roles) -> None:
    """Whatever was guessed, files that differ in a label's part do not share all their labels."""
    parts = [part for part in roles.having(*KINDS) if part.varies]
    texts = [part.days if part.spans_days else part.texts for part in parts]
    cells: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, one in enumerate(labels):
        cells[tuple(_usual(kind, one[kind]) for kind in KINDS)].append(place)
    for places in cells.values():
        differing = [p for n, p in enumerate(parts) if len({texts[n][i] for i in places}) > 1]
        for place in places if differing else ():
            own = [written(part.phrases[place]) for part in differing]
            name = " ".join(filter(None, [labels[place][roles.spare], *own]))
            labels[place][roles.spare] = name[-_LONGEST_NAME:]


def _usual(kind: str, name: str) -> str:
    if kind == "load":
        name = _USUAL_LOADS.get(plain(name or "idle").replace(" ", ""), name)
    return plain(name)


def _spell(labels: Sequence[Labels], known: Known) -> None:
    """One spelling for each name: the study's, where it has one."""
    for kind in KINDS:
        names = list(dict.fromkeys(one[kind] for one in labels))
        first = {plain(name) or name: name for name in names[::-1]}
        spelled = {text: _spelled(kind, name, known) for text, name in first.items()}
        if kind == "state":
            joined = {text: known.same_state_as(name) or name for text, name in spelled.items()}
            spelled = joined if len(set(joined.values())) == len(set(spelled.values())) else spelled
        spellings = {name: spelled[plain(name) or name] for name in names}
        for one in labels:
            one[kind] = spellings[one[kind]]


def _spelled(kind: str, name: str, known: Known) -> str:
    if own := known.name(kind, plain(name)):
        return own
    if kind == "load" and (usual := _USUAL_LOADS.get(plain(name).replace(" ", ""))):
        return known.name(kind, plain(usual)) or usual
    is_word = kind == "state" and name.isalpha() and words.PLAIN_STATE.fullmatch(name)
    return name.capitalize() if is_word else name
