"""mitigation_unchanged: the recorded mitigations say that the change was not made, or not fully."""

from collections.abc import Iterator, Mapping

import numpy as np

from results.analysis.claims import quoted
from results.analysis.dataset import System
from results.analysis.facts import EITHER, MITIGATION, WORDING, fact_codes, fact_words
from results.analysis.findings.case import Case, Flagged, Instance
from results.analysis.formatting import listed

# Linux reports it as mitigated when processes may opt in, Windows only when it is system-wide.
_NOT_ACROSS_SYSTEMS = "mitigation.ssb"

_Recorded = dict[tuple[System, str], dict[str, str]]


def check(case: Case) -> Iterator[Flagged]:
    recorded = {
        place: known
        for place, facts in case.dataset.system_facts.items()
        if place[1] in case.dataset.states
        and (
            known := {k: v for k, v in facts.items() if k.startswith(MITIGATION) and v != "unknown"}
        )
    }
    yield from case.gathered(
        "mitigation_unchanged",
        "disputed",
        _disputed(case, recorded),
        "The recorded mitigations of {} contradict each other: {}.",
        "Under Uploads > Set mitigations, say which holds, or relabel the file that is misplaced.",
    )
    yield from case.gathered(
        "mitigation_unchanged",
        "same",
        _unchanged(case, recorded),
        "The recorded mitigations of {} are the same on both sides: {}.",
        "Check that patch, microcode and settings took effect after a restart; then test again.",
    )
    yield from case.gathered(
        "mitigation_unchanged",
        "guest",
        _unprotected_guests(case, recorded),
        "The host is protected but not {}: {}.",
        "Patch the guest, and power it off and on so that it sees the new CPU features.",
    )


def _instance(case: Case, system: System, state: str, detail: str) -> Instance:
    cells, dataset = case.cells, case.dataset
    chosen = np.flatnonzero(cells["system"] == dataset.systems.index(system))
    chosen = chosen[cells["state"][chosen] == dataset.states.index(state)]
    return case.of_cells(system, chosen, detail)


def _disputed(case: Case, recorded: _Recorded) -> Iterator[Instance]:
    for (system, state), facts in recorded.items():
        flaws = [
            f"{fact_words(key)} {value.replace('_', ' ')}"
            for key, value in sorted(facts.items())
            if EITHER in value
        ]
        if flaws and system in case.dataset.systems:
            yield _instance(case, system, state, f"{quoted(state)} shows {listed(flaws)}")


def _unchanged(case: Case, recorded: _Recorded) -> Iterator[Instance]:
    baseline = case.dataset.baseline or ""
    for (system, state), after in recorded.items():
        before = recorded.get((system, baseline), {})
        shared = sorted(before.keys() & after.keys())
        if state == baseline or not shared or system not in case.dataset.systems:
            continue
        if _reworded(*(case.dataset.system_facts[system, each] for each in (baseline, state))):
            continue
        # A newer report covers more flaws; one that it shows as mitigated may be the change.
        one_sided = [(before | after)[key] for key in before.keys() ^ after.keys()]
        if all(before[key] == after[key] for key in shared) and "mitigated" not in one_sided:
            flaws = [f"{fact_words(key)} {after[key].replace('_', ' ')}" for key in shared]
            detail = f"{quoted(baseline)} and {quoted(state)} both show {listed(flaws)}"
            yield _instance(case, system, state, detail)


def _reworded(before: Mapping[str, str], after: Mapping[str, str]) -> bool:
    """Whether some flaw is now mitigated in another way, or more or less fully."""
    names = (name for name in before.keys() & after.keys() if name.startswith(WORDING))
    return any(len(set(fact_codes(name, (before[name], after[name])))) > 1 for name in names)


def _unprotected_guests(case: Case, recorded: _Recorded) -> Iterator[Instance]:
    hosts = {
        (each.host, state): facts for (each, state), facts in recorded.items() if not each.guest
    }
    for (system, state), facts in recorded.items():
        host = hosts.get((system.host, state), {})
        exposed = [
            fact_words(key)
            for key, value in sorted(facts.items())
            if value == "vulnerable" and host.get(key) == "mitigated" and key != _NOT_ACROSS_SYSTEMS
        ]
        if exposed and system in case.dataset.systems:
            detail = f"vulnerable to {listed(exposed)} in {quoted(state)}"
            yield _instance(case, system, state, detail)
