"""Measurements as NumPy columns, which at a million values decide a page's time and memory."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from results.analysis.dataset import DOUBTED, Values
from results.datasets.value_rows import RECORD
from results.models import Measurement, Study, ValueBlock

Records = NDArray[np.void]
_RUNS_PER_QUERY = 250
_BLOCKS_AT_ONCE = 50
_SELECTED = {
    "run": "run_id",
    "metric": "metric_id",
    "target": "COALESCE(target_id, 0)",
    "workload": "COALESCE(workload_id, 0)",
    "value": "value",
    "resolution": "resolution",
    "status": "status",
}
_ARRAY_HEADER_BYTES = 20


def values_of(run_ids: Sequence[int], whole: Study | None = None) -> Values:
    """Where the runs are those of a `whole` study, its blocks are read in place of their rows."""
    parts: dict[str, list[NDArray[Any]]] = {name: [] for name in _SELECTED}
    for records in _records(np.array(run_ids, dtype=np.int64), whole):
        for name, columns in parts.items():
            columns.append(_compact(records[name]))
    values = Values(**{name: np.concatenate(parts.pop(name)) for name in _SELECTED})
    values.value[values.status == DOUBTED] = np.nan
    return values


def _records(wanted: NDArray[np.int64], whole: Study | None) -> Iterator[Records]:
    yield np.empty(0, RECORD)
    found = np.zeros(len(wanted), dtype=bool)
    for records in _in_blocks(whole) if whole else ():
        found |= np.isin(wanted, records["run"])
        counted = np.isin(records["run"], wanted)
        yield records if counted.all() else records[counted]
    fetch = _as_arrays if connection.vendor == "postgresql" else _as_rows
    rest = wanted[~found].tolist()
    for start in range(0, len(rest), _RUNS_PER_QUERY):
        ids = ",".join(map(str, rest[start : start + _RUNS_PER_QUERY]))
        yield fetch(f"FROM {Measurement._meta.db_table} WHERE run_id IN ({ids})")


def _in_blocks(study: Study) -> Iterator[Records]:
    rows = ValueBlock.objects.filter(upload__study=study).values_list("packed", flat=True)
    blocks = rows.iterator(_BLOCKS_AT_ONCE)
    while some := b"".join(islice(blocks, _BLOCKS_AT_ONCE)):
        yield np.frombuffer(some, RECORD)


def _compact(column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype.kind == "f":
        return column.copy()
    return column.astype(np.min_scalar_type(-int(column.max(initial=0)) - 1))


def _as_rows(source: str) -> Records:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(_SELECTED.values())} {source}")
        return np.array(cursor.fetchall(), RECORD)


def _as_arrays(source: str) -> Records:
    """In an array's binary form each element follows its length. A null would break the stride."""
    selected = _SELECTED | {"value": "COALESCE(value, 'NaN')"}
    arrays = ", ".join(f"array_send(array_agg({sql}))" for sql in selected.values())
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {arrays} {source}")
        packed = [memoryview(each or b"")[_ARRAY_HEADER_BYTES:] for each in cursor.fetchone()]
    kinds = (RECORD[name].newbyteorder(">") for name in _SELECTED)
    columns = [
        np.frombuffer(each, [("length", ">i4"), ("element", kind)])["element"]
        for kind, each in zip(kinds, packed, strict=True)
    ]
    return np.rec.fromarrays(columns, RECORD)
