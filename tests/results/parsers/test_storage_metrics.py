import pytest

from results.parsers import registry
from results.parsers.model import Workload
from results.parsers.repetitions import distinct


@pytest.mark.parametrize("tool", ["anvil", "crystaldiskmark", "diskspd", "fio", "sysbench"])
def test_one_metric_per_direction_counts_in_summaries(tool):
    primary = [m.key for m in registry.tools()[tool].catalogue if m.role == "primary"]
    assert [sum(key.startswith(side) for key in primary) for side in ("read", "write")] == [1, 1]


def test_anvil_keeps_its_rates_as_printed():
    units = {metric.key: metric.unit for metric in registry.tools()["anvil"].catalogue}
    assert (units["read_bandwidth"], units["total_score"]) == ("MB/s", "score")


def test_only_workloads_that_clash_are_named():
    small, large = Workload(4096), Workload(8192)
    named = distinct([small, large, small, small], ["a", "b", "c", "c"])
    assert [workload.notes for workload in named] == ["a", "", "c", "c #2"]
