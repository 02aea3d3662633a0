"""The files to label, and the names that their study already has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from results.uploads.suggestions.pieces import plain
from results.uploads.suggestions.words import KINDS, PLAIN_STATE, side_of


@dataclass(frozen=True, slots=True)
class Candidate:
    path: str
    given: Mapping[str, str] = field(default_factory=dict)  # Typed when the file was sent.
    archive: str = ""  # The name of the one that it came in.
    carries: Sequence[str] = ()  # The kinds of label that the file holds itself.
    machine: str = ""
    # How many runs it has of each tool, workload and metric. Two files pool only in those that
    # they share. One of which nothing is known might pool with any other such.
    results: Mapping[str, int] = field(default_factory=lambda: {"": 1})
    has_targets: bool = False  # Then a target label would not tell it from another file.


@dataclass(frozen=True)
class Known:
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By kind.
    guests: Sequence[tuple[str, str]] = ()  # (host, guest)
    machines: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    former: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # To the present name.

    @cached_property
    def _spellings(self) -> dict[str, dict[str, str]]:
        return {
            kind: {plain(was): name for was, name in self.former.get(kind, {}).items()}
            | {plain(name): name for name in self.names.get(kind, ())}
            for kind in KINDS
        }

    def name(self, kind: str, text: str) -> str:
        """The study's name for spaced text, if it has one."""
        return self._spellings[kind].get(text, "") if text else ""

    def kind_of(self, text: str) -> str:
        return next((kind for kind in KINDS if self.name(kind, text)), "")

    def host_of(self, guest: str) -> str:
        hosts = [host for host, name in self.guests if name == guest]
        return hosts[0] if len(hosts) == 1 else ""

    def same_state_as(self, name: str) -> str:
        """The study's own word for a plain before or after, so that "before.log" joins its Pre."""
        if not PLAIN_STATE.fullmatch(plain(name)) or self.name("state", plain(name)):
            return ""
        states = [each for each in self.names.get("state", ()) if side_of(each) == side_of(name)]
        return states[0] if len(states) == 1 and PLAIN_STATE.fullmatch(plain(states[0])) else ""
