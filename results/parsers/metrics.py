"""A tool's catalogue from rows, and its measurements from that."""

from collections.abc import Mapping
from dataclasses import dataclass

from results.parsers.model import Better, Category, Kind, Measurement, MetricSpec, Role, Workload
from results.parsers.printed import Printed


@dataclass(frozen=True, slots=True)
class Family:
    """What several of a tool's metrics have in common."""

    tool: str
    category: Category
    kind: Kind

    def metric(
        self, key: str, unit: str, label: str, better: Better, role: Role, *aliases: str
    ) -> MetricSpec:
        return MetricSpec(
            self.tool, key, unit, label, better, self.category, self.kind, role, aliases=aliases
        )

    def metrics(self, *rows: tuple[str, str, str, Better, Role]) -> dict[str, MetricSpec]:
        """By key. A row is the key, unit, label, direction and role."""
        return {row[0]: self.metric(*row) for row in rows}


def measurements(
    catalogue: Mapping[str, MetricSpec],
    values: Mapping[str, Printed | None],
    workload: Workload | None,
) -> list[Measurement]:
    """The values that the catalogue knows, in its order."""
    return [
        Measurement(spec, *number, workload=workload)
        for key, spec in catalogue.items()
        if (number := values.get(key))
    ]
