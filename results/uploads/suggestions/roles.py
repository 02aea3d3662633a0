"""What each part of the paths stands for."""

import re
from collections.abc import Mapping, Sequence

from results.uploads.suggestions import words
from results.uploads.suggestions.known import Candidate, Known
from results.uploads.suggestions.numbering import counts_up
from results.uploads.suggestions.parts import Part, decides, follows_contents, rows_of
from results.uploads.suggestions.states import Claim, are_nested, claim_of, find_state, is_load

WORKLOAD, REPETITION = "workload", "repetition"
ROLES = ("state", "host", "guest", "load", "target", WORKLOAD, REPETITION)
_ID = re.compile(r"\d+|(?=.*\d)[\da-f]{4,}")


class Roles:
    """Every varying part gets a role, and so does a constant one that names something."""

    def __init__(
        self,
        parts: Sequence[Part],
        files: Sequence[Candidate],
        known: Known,
        chosen: Mapping[str, str],
    ) -> None:
        self.parts, self.files, self.known = parts, files, known
        self.claims = {part: claim_of(part, known, files) for part in parts}
        self.of = {part: chosen[part.key] for part in parts if part.key in chosen}
        self.echoes: set[Part] = set()  # They only repeat what another part says.
        self.carried = {k for k in words.KINDS if all(k in file.carries for file in files)}
        # The label that takes whatever is no system.
        self.spare = "load" if any(file.has_targets for file in files) else "target"
        self.evident = True
        self._set_aside()
        self._find_state()
        for part in self._open():
            self.of[part] = self._by_the_state(part) or self._by_its_values(part)
        self.of = {part: role for part, role in self.of.items() if role}
        self._find_systems()

    def having(self, *roles: str) -> list[Part]:
        return [part for part in self.parts if self.of.get(part) in roles]

    def _open(self) -> list[Part]:
        return [p for p in self.parts if p.varies and p.sort == "word" and p not in self.of]

    def _rows(self, parts: Sequence[Part]) -> list[tuple[str, ...]]:
        return rows_of(parts, len(self.files))

    def _set_aside(self) -> None:
        """Workloads and repetitions."""
        for part in self.parts:
            if part.varies and part.sort != "word":
                self.of.setdefault(part, WORKLOAD if part.sort == "test" else REPETITION)
        for part in self._open()[::-1]:
            if self._is_workload(part):
                self.of[part] = WORKLOAD
        for part in self._open()[::-1]:
            stands_alone = self._neighbour(part) is None and part.level.place != "archive"
            if stands_alone and self._may_count(part):
                self.of[part] = REPETITION

    def _is_workload(self, part: Part) -> bool:
        claim = self.claims[part]
        if claim >= Claim.VERSIONS or claim == Claim.KNOWN_AS_OTHER or is_load(part):
            return False
        others = [p for p in (*self._open(), *self.having(*words.KINDS)) if p is not part]
        names_tests = part.mostly(_mentions_a_test) or part.all_are(str.isdecimal)
        if part.mostly(words.MACHINE.search) and not part.mostly(words.is_noise):
            return False
        # The change under test may itself show in the files, as another engine's queue depth does.
        is_likeliest = all(claim > self.claims[other] for other in others)
        is_named = claim >= Claim.OFTEN_COMPARED and len(part.values) > 1
        is_deliberate = is_named or not (others or part.level.place == "name")
        if is_likeliest and is_deliberate and not names_tests:
            return False
        if follows_contents(part.texts, self.files):
            return True
        rest = self._rows(others)
        return not decides(rest, part.texts) and follows_contents(part.texts, self.files, rest)

    def _neighbour(self, part: Part) -> Part | None:
        """The label that stands just before it in the same name."""
        before = self.parts[: self.parts.index(part)]
        last = next((p for p in before[::-1] if p.sort == "word" and p.level == part.level), None)
        is_label = last and self.of.get(last) != WORKLOAD and not last.all_are(words.is_noise)
        return last if is_label else None

    def _may_count(self, part: Part) -> bool:
        """Files are numbered once: beside run1 and run2, the folders 01 and 02 are machines."""
        is_counted = any(p.sort != "time" for p in self.having(REPETITION))
        neighbour = self._neighbour(part)
        goes_on = neighbour is not None and self.claims[neighbour] == Claim.KNOWN  # A later drop.
        numbers = set(part.texts)
        if "r1" in numbers and "r0" not in numbers:  # Else they are RAID levels.
            numbers = {text.removeprefix("r") for text in numbers}
        return not is_counted and counts_up(numbers, from_anywhere=goes_on)

    def _find_state(self) -> None:
        if self.having("state") or "state" in self.carried:
            return
        labels = [p for p in self._open() if not (self._neighbour(p) and self._may_count(p))]
        free = [p for p in self.parts if p not in self.of or p.sort == "time"]
        state, self.evident = find_state(labels, free, self.files, self.claims)
        if state:
            self.of[state] = "state"

    def _by_the_state(self, part: Part) -> str:
        """A label that no two states share would leave nothing to compare."""
        states, neighbour = self.having("state"), self._neighbour(part)
        if neighbour in states and self._may_count(part):
            return REPETITION
        rows = self._rows(states)
        if len(set(rows)) < 2:
            return ""
        if not are_nested(part.texts, rows):
            return self._as_a_variant(part, rows)
        if not decides(rows, part.texts) and part.level.place == "name" and part.all_are(_is_id):
            return REPETITION
        if self._are_twins(part, states):
            return ""
        if decides(rows, part.texts):
            self.echoes.add(part)
        return "state"

    def _as_a_variant(self, part: Part, states: Sequence[tuple[str, ...]]) -> str:
        """What only some paths add, as in zfs-lz4 or kvm/old/. A stray file spoils no state."""
        if "" not in part.texts or self.claims[part] < Claim.NONE:
            return ""
        if self._neighbour(part) in self.having("state") and not self._state_is_named():
            return "state"
        within = {state for text, state in zip(part.texts, states, strict=True) if text}
        if len(within) > 1 or self._open() != [part]:
            return ""
        return "state" if part.level.place == "folder" else self.spare

    def _are_twins(self, part: Part, states: Sequence[Part]) -> bool:
        claim = self.claims[part]
        if claim <= Claim.MACHINES:
            return True
        is_named = max(self.claims[state] for state in states) >= Claim.VERSIONS
        is_folder = part.level.place == "folder" and "" not in part.texts
        return is_named and is_folder and claim == Claim.NONE

    def _by_its_values(self, part: Part) -> str:
        kinds = [kind for value in part.values if (kind := self.known.kind_of(value))]
        kind = max(kinds, key=kinds.count, default="")
        if kind and kind != "state":
            return kind
        if is_load(part) or self.claims[part] >= Claim.ONE_SIDE:
            return "load" if "load" not in self.carried else self.spare
        is_test = part.mostly(_mentions_a_test) and not part.mostly(words.MACHINE.search)
        return self.spare if is_test or part.mostly(words.DEVICE.search) else ""

    def _find_systems(self) -> None:
        constants = self._name_constants()
        for part in self._open():
            neighbour = self.of.get(self._neighbour(part) or part, "")
            placed = self.having(*words.KINDS)
            if self._repeats(part, placed):
                self.echoes.add(part)
                twins = (self.of[p] for p in placed if decides(p.texts, part.texts))
                self.of[part] = next(twins, "target")
            elif neighbour in ("host", "guest"):
                self.of[part] = neighbour
            else:
                if around := self._host_around(part, constants):
                    self.of[around] = "host"
                self.of[part] = self._system_role(part)
        for part in constants:
            if part not in self.of and (role := self._constant_role(part, constants)):
                self.of[part] = role

    def _repeats(self, part: Part, placed: Sequence[Part]) -> bool:
        """As the name does in zeus/pre/zeus-pre.log, or an archive's beside its folders."""
        if part.level.place == "archive":
            return decides(self._rows([*placed, *self._open()[1:]]), part.texts)
        is_system = self.having("host") and part.level.place == "name"
        return bool(is_system) and decides(self._rows(placed), part.texts)

    def _system_role(self, part: Part) -> str:
        hosts = self.having("host")
        if not hosts and "host" not in self.carried:
            return "host"
        is_machine = self.claims[part] <= Claim.MACHINES
        is_within = part.level.place == "folder" and self._state_is_named()
        looks_like_guests = is_machine or is_within
        return "guest" if looks_like_guests and not self.having("guest") else self.spare

    def _state_is_named(self) -> bool:
        return all(self.claims[part] >= Claim.DATES for part in self.having("state")[:1])

    def _name_constants(self) -> list[Part]:
        """Those that the study knows, and loads and devices, get their role. Returns the rest."""
        rest = []
        for part in self.parts:
            if part.varies or part.sort != "word" or part in self.of:
                continue
            value, claim = part.values[0], self.claims[part]
            role = self.known.kind_of(value) or "load" * is_load(part)
            if role and role != "state" and not self._is_taken(role):
                self.of[part] = role
            elif claim == Claim.DEVICES and not self._is_taken("target"):
                if self._is_inside(part) or self.known.names.get("target"):
                    self.of[part] = "target"
            elif claim in (Claim.MACHINES, Claim.NONE, Claim.OFTEN_COMPARED, Claim.SWITCH):
                is_name = part.level.place != "archive" and len(value) > 1 and not _is_id(value)
                rest += [part] * (is_name or claim == Claim.MACHINES)
        return rest

    def _is_taken(self, role: str) -> bool:
        return bool(self.having(role)) or role in self.carried

    def _is_inside(self, part: Part) -> bool:
        """Below or beside a label, and so no folder that merely holds everything."""
        return any(p.level.depth <= part.level.depth for p in self.having("state", "host"))

    def _host_around(self, part: Part, constants: Sequence[Part]) -> Part | None:
        """As "cluster" is in before/cluster/vm1."""
        if self._is_taken("host"):
            return None
        for above in constants[::-1]:
            is_host = self.claims[above] == Claim.MACHINES and part.mostly(words.GUEST.search)
            if above.level.depth < part.level.depth and (is_host or self._is_inside(above)):
                return above
        return None

    def _constant_role(self, part: Part, constants: Sequence[Part]) -> str:
        if self._is_taken("host"):
            is_below = any(p.level.depth < part.level.depth for p in self.having("host"))
            is_guest = part.level.place == "folder" or words.GUEST.search(part.values[0])
            return "guest" if is_below and is_guest and not self._is_taken("guest") else ""

        def rank(one: Part) -> tuple[bool, bool, bool, int]:
            inside = self._is_inside(one) and one.level.place == "folder"
            is_machine = self.claims[one] == Claim.MACHINES
            depth = -one.level.depth if inside or is_machine else one.level.depth
            return inside, is_machine, one.level.place == "folder", depth

        inside, is_machine, *_ = rank(part)
        # What a file says of its machine counts for more than the name of a folder around it.
        is_named = all(file.machine for file in self.files) and not (inside or is_machine)
        return "host" if part is max(constants, key=rank) and not is_named else ""


def _mentions_a_test(value: str) -> bool:
    return any(map(words.is_noise, value.split()))


def _is_id(value: str) -> bool:
    """A process id, a hash or a count."""
    rest = [word for word in value.split() if not words.is_noise(word)]
    return bool(rest) and all(map(_ID.fullmatch, rest)) and not words.MACHINE.search(value)
