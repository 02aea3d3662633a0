"""What the console and the files of NTttcp have in common."""

from typing import NamedTuple

from results.parsers.model import Workload
from results.parsers.printed import Printed


class Report(NamedTuple):
    values: dict[str, Printed | None]
    workload: Workload
    facts: dict[str, str]


def busy(idle: Printed | None) -> Printed | None:
    """Linux's own "cpu busy" is the process's load on one core."""
    return idle and Printed(round(100 - idle.value, 6), idle.resolution)
