"""Whatever the values, every question gets an answer that can be stored and shown."""

import json
import re
import warnings
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace

from hypothesis import given, settings
from hypothesis import strategies as st

from results.analysis.budgets import Budget
from results.analysis.capacity import CapacityInputs
from results.analysis.junit import junit_xml
from tests.results.analysis.building import SCORE, TIME, VSIMAX, Study, metric, workload

VALUES = st.sampled_from([0, -3, 5, 6, 100, 101, 1e-300, 1e300, ">50", "failed", "not tested"])
CELLS = st.fixed_dictionaries(
    {
        "values": st.lists(VALUES, min_size=1, max_size=8),
        "after": st.lists(VALUES, max_size=8),
        "state": st.sampled_from(["Post", "Later"]),
        "what": st.sampled_from(
            [
                SCORE,
                TIME,
                VSIMAX,
                replace(VSIMAX, key="guess", estimate=True),
                metric(tool="other", category="storage", kind="application"),
                metric("load", better="neutral"),
                metric("tail", role="detail"),
                metric("cpu_utilization", category="utilization", better="lower"),
            ]
        ),
        "on": st.sampled_from(["A", "A/vm"]),
        "load": st.sampled_from(["Idle", "Busy"]),
        "generation": st.sampled_from(["", "9", "10+"]),
        "target": st.sampled_from(["", "SSD"]),
        "work": st.sampled_from([None, workload(threads=1), workload(threads=1, cached=True)]),
        "resolution": st.sampled_from([0, 1]),
    }
)


def plain(item):
    if is_dataclass(item):
        texts = [name for name in dir(item) if name.endswith(("text", "texts"))]
        texts = [name for name in texts if not callable(getattr(item, name))]
        return [getattr(item, name) for name in [field.name for field in fields(item)] + texts]
    assert isinstance(item, Sequence), f"{item!r} is not a plain value"
    return list(item)


def everything(analysis):
    between = tuple((None, one) for one in analysis.candidates if analysis.dataset.baseline)
    yield analysis.answer(), analysis.largest_changes(between), analysis.findings()
    yield [analysis.heat_map(*sides) for sides in between], analysis.summaries()
    yield analysis.state_table(), analysis.trends(), analysis.device_table()
    yield analysis.capacity(CapacityInputs(users=9, cost_per_host=1, users_per_host=3))
    yield (
        junit_xml(gate := analysis.gate([Budget(5), Budget(5, metric="time")]), "x").decode(),
        gate,
    )
    for axis in ("state", "load", "system", "target"):
        comparison = analysis.comparison(axis=axis)
        yield comparison, analysis.impacts(axis=axis), analysis.fact_differences(axis=axis)
        yield [analysis.findings_for(row) for row in comparison.rows]
    yield [analysis.system_table(system.key) for system in analysis.dataset.systems]
    yield [analysis.condition_table(each.state, each.load) for each in analysis.conditions]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(CELLS, max_size=8, unique_by=lambda cell: str(list(cell.values())[3:9])))
def test_every_result_is_finite_json_and_raises_no_warning(cells):
    study = Study()
    for cell in cells:
        labels = {key: cell[key] for key in cell.keys() - {"values", "after", "state"}}
        study.add("Pre", cell["values"], **labels).add(cell["state"], cell["after"], **labels)
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        text = json.dumps(list(everything(study.analysis())), default=plain, allow_nan=False)
    assert re.findall(r"\b(?:nan|inf)\b", text) == []
