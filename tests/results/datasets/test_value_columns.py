import math
from dataclasses import fields

import pytest
from django.core.management.color import no_style
from django.db import connection
from django.test.utils import CaptureQueriesContext

from results.datasets import value_columns, value_rows
from results.datasets.exclusions import run_exclude
from results.datasets.loading import load_dataset
from results.datasets.value_rows import add_values
from results.labels.edits import label_merge, workload_merge
from results.labels.labelling import LabelNames
from results.models import Measurement, Run, ValueBlock
from results.uploads.edits import upload_relabel
from tests.blocks import assert_blocks_are_the_rows
from tests.intake import add, work

TABLE = "metric,value,target\nScore,1.25,\nScore,not tested,\nScore,>300,Disk\n"


def test_columns_hold_what_is_stored_whatever_the_size_of_the_ids(study, monkeypatch):
    monkeypatch.setattr(value_columns, "_RUNS_PER_QUERY", 1)
    add(study, TABLE, host="A", state="Pre")
    first, second = Run.objects.order_by("key")
    ids = [first.pk, second.pk]
    for large in (2**15, 2**31, 2**53 + 1):
        second.pk, second.key = large, str(large)
        second.save()
        Measurement.objects.create(
            run=second, metric=study.metrics.get(), value=-1e300, resolution=0, status=0
        )
        ids.append(large)

    found = value_columns.values_of([*ids, 2**40])
    columns = (found.run, found.target, found.value, found.resolution, found.status)
    rows = {
        tuple(None if math.isnan(cell) else cell for cell in row)
        for row in zip(*(column.tolist() for column in columns), strict=True)
    }
    assert rows == {
        (ids[0], 0, 1.25, 0.01, 0),
        (ids[0], study.targets.get().pk, 300, 1, 1),
        (ids[1], 0, None, 0, 2),
        *((large, 0, -1e300, 0, 0) for large in ids[2:]),
    }


def rows_in(values):
    columns = (getattr(values, each.name).tolist() for each in fields(values))
    return sorted(map(str, zip(*columns, strict=True)))


def merge_targets(study, who):
    label_merge(label=study.targets.get(name="Disk"), into=study.targets.get(name="C"), actor=who)


def merge_workloads(study, who):
    first, second = study.workloads.all()
    workload_merge(workload=first, into=second, actor=who)


def add_value(study, _):
    add_values([(study.runs.last().pk, study.metrics.first().pk, None, None, 7.0, 1.0, 0)])


CHANGES = {
    "none": lambda *_: None,
    "targets merged": merge_targets,
    "workloads merged": merge_workloads,
    "value added": add_value,
    "value changed": lambda *_: Measurement.objects.filter(value=1.25).update(value=2),
    "value deleted": lambda *_: Measurement.objects.filter(value=1.25).delete(),
    "run deleted": lambda study, _: study.runs.filter(pk=study.runs.first().pk).delete(),
    "run excluded": lambda s, who: run_exclude(run=s.runs.first(), actor=who, reason="Noisy"),
    "read again": lambda s, who: upload_relabel(
        upload=s.uploads.first(), actor=who, labels=LabelNames(host="A", state="Post", target="D")
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_blocks_give_what_the_rows_do_after_any_change(study, owner, change, monkeypatch):
    monkeypatch.setattr(value_rows, "_BATCH", 2)
    monkeypatch.setattr(value_columns, "_BLOCKS_AT_ONCE", 1)
    add(study, TABLE, host="A", state="Pre")
    for number in (1, 2):
        text = f"metric,value,workload\nTime,{number}.5,w{number}\n"
        add(study, text, host="A", state="Post", target="C", filename=f"{number}.csv")
    before = rows_in(load_dataset(study).values)
    CHANGES[change](study, owner)
    work()

    dataset = load_dataset(study)
    assert ValueBlock.objects.exists()
    assert_blocks_are_the_rows(study)
    assert rows_in(dataset.values) == rows_in(value_columns.values_of(list(dataset.runs)))
    assert (rows_in(dataset.values) == before) == (change == "none")


def test_a_file_that_gave_way_to_its_twin_leaves_no_values_for_a_later_run(study, owner):
    for host in "AB":
        add(study, "metric,value\nScore,100.5\n", host=host, state="Pre")
    gone = study.runs.get(host__name="B").pk
    label_merge(label=study.hosts.get(name="B"), into=study.hosts.get(name="A"), actor=owner)
    with connection.cursor() as cursor:  # As a restore does, it hands out the free ids again.
        if connection.vendor == "sqlite":
            cursor.execute("UPDATE sqlite_sequence SET seq = 0 WHERE name = 'results_run'")
        for statement in connection.ops.sequence_reset_sql(no_style(), [Run]):
            cursor.execute(statement)

    assert add(study, "metric,value\nScore,80.5\n", host="A", state="Post").runs.get().pk == gone
    assert sorted(load_dataset(study).values.value) == [80.5, 100.5]


def test_a_whole_study_is_loaded_without_its_rows(study):
    add(study, TABLE, host="A", state="Pre")
    with CaptureQueriesContext(connection) as queries:
        assert len(load_dataset(study).values.run) == 3
    assert not [each for each in queries if Measurement._meta.db_table in each["sql"]]
