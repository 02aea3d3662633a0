"""What the checks examine, and how they report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from results.analysis.cells import Cells
from results.analysis.claims import quoted
from results.analysis.columns import ABSENT, Ints
from results.analysis.dataset import Dataset, Metric, System, Workload
from results.analysis.formatting import listed, under
from results.analysis.labels import KEY_MARK
from results.analysis.model import Finding, Severity
from results.analysis.pairs import Pairs
from results.analysis.rows import digest
from results.analysis.summaries import Groups

# The most serious come first.
CODES: dict[str, tuple[Severity, str]] = {
    "identical_results": ("warning", "Values look copied"),
    "mitigation_unchanged": ("warning", "The mitigation may not be in effect"),
    "not_comparable": ("warning", "The two sides differ in more than the change"),
    "against_trend": ("warning", "A system moves against its peers"),
    "tools_disagree": ("warning", "Tools disagree"),
    "outlier_run": ("warning", "A run is far from the others"),
    "noisy": ("notice", "Runs vary widely"),
    "missing_cells": ("notice", "Results are missing"),
    "coarse_values": ("notice", "Values are too coarse to judge"),
}
MOST_SYSTEMS_APART = 3
NO_MARKS: Ints = np.zeros(0, dtype=np.int64)


@dataclass(frozen=True, slots=True, eq=False)
class Flagged:
    finding: Finding
    marks: Ints  # See Case.marks.
    cause: str = ""  # Tells apart the kinds of finding that share a code.


@dataclass(frozen=True, slots=True, eq=False)
class Instance:
    """One occurrence of a fault that many systems may share."""

    system: System
    detail: str
    marks: Ints
    runs: Ints
    subject: str = ""  # What it is about, where the detail quotes figures that new runs move.


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    dataset: Dataset
    cells: Cells
    groups: Sequence[Groups]  # Each state against the baseline.

    @property
    def by_state(self) -> list[Pairs]:
        return [groups.pairs for groups in self.groups]

    def marks(self, cells: Ints, state: int = ABSENT) -> Ints:
        """Numbers for "the rows of these cells", in one state's comparison or in any."""
        return cells * (len(self.dataset.states) + 1) + state + 1

    def metric(self, cell: int) -> Metric:
        return self.cells.labels.metrics[int(self.cells["metric"][cell])]

    def workload(self, cell: int) -> Workload | None:
        return self.cells.labels.workloads[int(self.cells["workload"][cell])]

    def system(self, cell: int) -> System:
        return self.dataset.systems[int(self.cells["system"][cell])]

    def instance(self, pairs: Pairs, rows: Ints, detail: str, subject: str = "") -> Instance:
        """From rows of one system."""
        system = self.dataset.systems[pairs["system"][rows[0]]]
        marks = self.marks(pairs.anchor[rows], pairs.sides.candidate)
        runs = self.cells.runs_of(np.concatenate([pairs.baseline[rows], pairs.candidate[rows]]))
        return Instance(system, detail, marks, runs, subject)

    def of_cells(self, system: System, cells: Ints, detail: str, subject: str = "") -> Instance:
        return Instance(system, detail, self.marks(cells), self.cells.runs_of(cells), subject)

    def condition(self, state: int, load: int) -> str:
        """Reads as “Post” under I/O load; the load is left out where there is only one."""
        name = quoted(self.dataset.states[state])
        return f"{name} {under(self.dataset.loads[load])}" if len(self.dataset.loads) > 1 else name

    def subject(self, cell: int) -> str:
        """A cell's condition, tool, category and target, in words that other data cannot alter."""
        labels, cells, metric = self.cells.labels, self.cells, self.metric(cell)
        state, load = labels.states[cells["state"][cell]], labels.loads[cells["load"][cell]]
        return ascii(
            (state, load, metric.tool, metric.category, labels.target_ids[cells["target"][cell]])
        )

    def cell_name(self, cell: int) -> str:
        condition = self.condition(self.cells["state"][cell], self.cells["load"][cell])
        return f"{self.metric(cell).label} on {self.system(cell).name} in {condition}"

    def flag(
        self,
        code: str,
        identity: Iterable[object],
        message: str,
        remedy: str,
        instances: Sequence[Instance],
    ) -> Flagged:
        """`identity` is what a dismissal applies to: when it changes, the finding is new."""
        severity, title = CODES[code]
        systems = {instance.system for instance in instances}
        runs = np.unique(np.concatenate([instance.runs for instance in instances]))
        known = self.cells.labels.runs
        stored = {part for run in runs.tolist() for part in known[run].parts or [known[run].id]}
        finding = Finding(
            code=code,
            key=f"{code}-{digest(*identity)}",
            severity=severity,
            title=title,
            message=message,
            remedy=remedy,
            system=systems.pop() if len(systems) == 1 else None,
            run_ids=tuple(sorted(filter(self.dataset.runs.__contains__, stored))),
        )
        return Flagged(finding, np.concatenate([instance.marks for instance in instances]))

    def gathered(
        self,
        code: str,
        cause: str,
        instances: Iterable[Instance],
        template: str,
        remedy: str,
        *,
        always_apart: bool = False,
    ) -> Iterator[Flagged]:
        """A finding per system, or one for all of many. `template` takes names and details."""
        by_system: dict[System, list[Instance]] = {}
        for instance in instances:
            by_system.setdefault(instance.system, []).append(instance)
        batches = list(by_system.values())
        if len(batches) > MOST_SYSTEMS_APART and not always_apart:
            batches = [[instance for batch in batches for instance in batch]]
        for batch in batches:
            details = list(dict.fromkeys(instance.detail for instance in batch))
            shown = "; ".join(details[:3]) + f"; and {len(details) - 3:,} more" * (len(details) > 3)
            # Stored dismissals are digests of keys without their mark.
            subjects = {
                (each.system.key.removeprefix(KEY_MARK), each.subject or each.detail)
                for each in batch
            }
            identity = (cause, *sorted(subjects))
            message = template.format(system_names(batch), shown)
            yield replace(self.flag(code, identity, message, remedy, batch), cause=cause)


def system_names(instances: Iterable[Instance]) -> str:
    return listed(list(dict.fromkeys(instance.system.name for instance in instances)))
