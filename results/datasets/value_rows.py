"""Measurements go in without model instances, which would cost more than the insert."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np
from django.db import connection

from results.models import Measurement, Upload, ValueBlock

# run, metric, target, workload, value, resolution, status
Row = tuple[int, int, int | None, int | None, float | None, float, int]
# How a ValueBlock holds a row. Stored blocks depend on it.
RECORD = np.dtype(
    [
        *((name, "<i8") for name in ("run", "metric", "target", "workload")),
        *((name, "<f8") for name in ("value", "resolution")),
        ("status", "<i2"),
    ]
)
_BATCH = 5000
_ROWS_PER_STATEMENT = 140  # Within the 999 parameters that every SQLite takes.
_COLUMNS = "run_id, metric_id, target_id, workload_id, value, resolution, status"


def store_values(upload: Upload, rows: Iterable[Row]) -> None:
    """All the values of an upload that has none yet."""
    waiting = iter(rows)
    while batch := list(islice(waiting, _BATCH)):
        _insert(batch)
        ValueBlock.objects.create(upload=upload, packed=_packed(batch))


def add_values(rows: Sequence[Row]) -> None:
    """Further values for runs that are stored."""
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        _insert(batch)
        Measurement.objects.filter(run__in={row[0] for row in batch}).drop_blocks()


def _packed(rows: Sequence[Row]) -> bytes:
    """A missing target or workload becomes 0, and a missing value NaN."""
    records = np.empty(len(rows), RECORD)
    for name, column in zip(RECORD.names or (), zip(*rows, strict=True), strict=True):
        records[name] = [pk or 0 for pk in column] if name in ("target", "workload") else column
    return records.tobytes()


def _insert(rows: Sequence[Row]) -> None:
    table = f"{Measurement._meta.db_table} ({_COLUMNS})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor != "postgresql":
            for start in range(0, len(rows), _ROWS_PER_STATEMENT):
                some = rows[start : start + _ROWS_PER_STATEMENT]
                places = ", ".join(["(%s, %s, %s, %s, %s, %s, %s)"] * len(some))
                cursor.execute(f"INSERT INTO {table} VALUES {places}", [*chain.from_iterable(some)])
            return
        # Or the commit checks each row's references by scanning the tables while they are small.
        cursor.execute("SET LOCAL random_page_cost = 1")
        with cursor.copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int8", "int8", "int8", "int8", "float8", "float8", "int2"])
            for row in rows:
                copy.write_row(row)
