"""Results that would pair but for a setting, which may be the very change under test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from results.analysis.cells import DIMENSIONS, Cells
from results.analysis.columns import ABSENT, group, tally
from results.analysis.formatting import counted, listed
from results.analysis.matching import by_settings
from results.analysis.model import Answer, Filter
from results.analysis.pairs import Pairs
from results.analysis.workloads import Difference, obstacles


@dataclass(frozen=True, slots=True)
class Mismatch:
    tests: int = 0
    differences: tuple[Difference, ...] = ()

    @property
    def settings(self) -> list[str]:
        """What a study's `compare_across` needs for them to be compared."""
        return list(dict.fromkeys(each.setting for each in self.differences))

    @property
    def text(self) -> str:
        examples = {each.setting: each.text for each in reversed(self.differences)}
        return listed([examples[name] for name in self.settings])


def states_with_other_tests(cells: Cells, baseline: int) -> set[int]:
    """Those that have a workload where the baseline lacks it. No other can have a mismatch."""
    test, sample = group(*(cells[name] for name in DIMENSIONS if name != "state"))
    in_baseline = tally(test[cells["state"] == baseline], len(sample)) > 0
    return set(np.unique(cells["state"][~in_baseline[test] & (cells["workload"] > 0)]).tolist())


def mismatch(by_state: Sequence[Pairs], where: Filter) -> Mismatch:
    tests, found = 0, []
    for pairs in by_state:
        cells, labels, asked = pairs.cells, pairs.cells.labels, pairs.matching(where)
        left, right = (
            own[asked & (other == ABSENT) & (cells.n[own] > 0)]
            for own, other in ((pairs.baseline, pairs.candidate), (pairs.candidate, pairs.baseline))
        )
        dimensions = pairs.sides.shared("generation", "workload")
        firsts, seconds = by_settings(cells, left, right, dimensions, whatever_differs=True)
        places = [cells[name][firsts] for name in ("system", "load", "target", "workload")]
        both = np.unique(np.array([*places, cells["workload"][seconds]]), axis=1)[-2:]
        for numbers, count in zip(*np.unique(both.T, axis=0, return_counts=True), strict=True):
            first, second = (labels.workloads[number] for number in numbers)
            if first and second and (apart := obstacles(first, second, labels.compare_across)):
                tests += int(count)
                found += apart
    return Mismatch(tests, tuple(dict.fromkeys(found)))


def named_in(answer: Answer, found: Mismatch) -> Answer:
    if not found.tests:
        return answer
    if answer.verdict == "unpaired":
        sentences = (
            f"The two sides were not compared, because they differ in {found.text}.",
            "If that is the change under test, compare them anyway; if not, run them alike.",
        )
        return replace(answer, sentences=sentences)
    left_out = f"{counted(found.tests, 'test')} {'is' if found.tests == 1 else 'are'} left out"
    return answer.with_clause(f"{left_out}, as the sides differ in {found.text}")
