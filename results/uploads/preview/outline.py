"""The study that a set of labelled files would make."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from benchsite.base.names import key_of
from results.uploads.suggestions.known import Candidate

Line = tuple[str, str, str, str]
LINE_KINDS = ("host", "guest", "load", "target")


class Cell(NamedTuple):
    files: int
    runs: int  # Of the test that has the most.


class Outline(NamedTuple):
    cells: dict[Line, dict[str, Cell]]  # By state.
    systems: int
    compares: bool  # Some result is there in two states.
    unplaced: int  # Files without a state or host.


def outline_of(rows: Iterable[tuple[Mapping[str, str], Candidate]]) -> Outline:
    """A file that holds labels of its own is left out, since they are not known here."""
    spellings: dict[tuple[str, str], str] = {}
    placed: dict[Line, dict[str, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
    unplaced = 0
    for labels, file in rows:
        state, host, guest, load, target = (
            spellings.setdefault((kind, key_of(labels[kind])), labels[kind])
            for kind in ("state", *LINE_KINDS)
        )
        if state and host:
            placed[host, guest, load, target][state].append(file)
        elif not all(labels[kind] or kind in file.carries for kind in ("state", "host")):
            unplaced += 1
    cells = {
        line: {state: _cell(files) for state, files in states.items()}
        for line, states in placed.items()
    }
    compares = any(_share_a_result(states.values()) for states in placed.values())
    return Outline(cells, len({line[:2] for line in cells}), compares, unplaced)


def _cell(files: Sequence[Candidate]) -> Cell:
    runs: Counter[str] = Counter()
    for file in files:
        runs.update(file.results)
    return Cell(len(files), max(runs.values(), default=0))


def _share_a_result(states: Iterable[Sequence[Candidate]]) -> bool:
    results = [{result for file in files for result in file.results} for files in states]
    return len(set().union(*results)) < sum(map(len, results))
