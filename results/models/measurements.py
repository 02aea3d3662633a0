from typing import Any

import numpy as np
from django.db import models
from django.db.models import Q
from numpy.typing import NDArray

from results.models.constraints import unique
from results.models.labels import Condition, Guest, Host, State, Target
from results.models.metrics import Metric, Workload
from results.models.studies import Study
from results.models.uploads import Upload

PACKED = "<f8"


class Runs(models.QuerySet["Run"]):
    def delete(self) -> tuple[int, dict[str, int]]:
        ValueBlock.objects.filter(upload__in=self.values("upload")).delete()
        return super().delete()


class Run(models.Model):
    """One repetition on a system under a condition."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="runs", db_index=False)
    key = models.TextField(help_text="Its place in the file.")
    host = models.ForeignKey(Host, models.RESTRICT, related_name="runs")
    guest = models.ForeignKey(Guest, models.RESTRICT, null=True, blank=True, related_name="runs")
    condition = models.ForeignKey(Condition, models.RESTRICT, related_name="runs")
    tool = models.TextField()
    generation = models.TextField(blank=True)
    source = models.TextField(blank=True)
    time = models.DateTimeField(null=True, blank=True)
    time_has_zone = models.BooleanField(default=False, help_text="If not, it is a clock reading.")
    # In seconds since 1970, where the file says how long it ran. They show which runs overlap.
    began = models.FloatField(null=True, blank=True)
    ended = models.FloatField(null=True, blank=True)
    facts = models.JSONField(default=dict, blank=True)
    excluded = models.BooleanField(default=False)
    exclusion_reason = models.TextField(blank=True)
    duplicate_of = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="duplicates"
    )

    objects = Runs.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["upload", "key"], name="run_once_per_upload"),
            models.CheckConstraint(
                condition=Q(excluded=False) | ~Q(exclusion_reason=""),
                name="run_excluded_for_reason",
            ),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def system_name(self) -> str:
        return f"{self.host} / {self.guest}" if self.guest else str(self.host)


class Cell(models.Model):
    """Where in a run a value or series belongs."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="%(class)s_set", db_index=False)
    metric = models.ForeignKey(Metric, models.RESTRICT, related_name="+")
    target = models.ForeignKey(Target, models.RESTRICT, null=True, related_name="+", db_index=False)
    workload = models.ForeignKey(
        Workload, models.RESTRICT, null=True, related_name="+", db_index=False
    )

    class Meta:
        abstract = True
        constraints = [
            unique("run", "metric", optional=("target", "workload"), name="%(class)s_once_per_run")
        ]
        # Most rows have neither, and then cost no index entry.
        indexes = [
            models.Index(
                fields=[name], condition=Q((f"{name}__isnull", False)), name=f"%(class)s_{name}"
            )
            for name in ("target", "workload")
        ]


class ValueBlock(models.Model):
    """A copy of some of an upload's measurements, packed so that a study loads quickly.

    An upload has blocks for all of its values or for none. Whatever changes measurements past
    `Measurements` and `Runs`, such as a migration, must delete them as those do.
    """

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="+")
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"Values of upload {self.upload_id}"


class Measurements(models.QuerySet["Measurement"]):
    def update(self, **fields: Any) -> int:
        self.drop_blocks()
        return super().update(**fields)

    def delete(self) -> tuple[int, dict[str, int]]:
        self.drop_blocks()
        return super().delete()

    def clear_upload(self, upload: Upload) -> None:
        """In one pass. `delete` joins three tables, which is very slow on stale statistics."""
        ValueBlock.objects.filter(upload=upload).delete()
        models.QuerySet.delete(self.filter(run__in=upload.runs.all()))

    def drop_blocks(self) -> None:
        ValueBlock.objects.filter(upload__in=self.values("run__upload")).delete()


class Measurement(Cell):
    class Status(models.IntegerChoices):
        """The codes of results.analysis.dataset."""

        OK = 0
        LOWER_BOUND = 1
        NOT_TESTED = 2
        FAILED = 3
        DOUBTED = 4, "In doubt"

    value = models.FloatField(null=True)
    resolution = models.FloatField(help_text="The step that the value was printed in.")
    status = models.SmallIntegerField(choices=Status)

    objects = Measurements.as_manager()

    class Meta(Cell.Meta):
        constraints = [
            *Cell.Meta.constraints,
            models.CheckConstraint(
                condition=Q(status__in=(0, 1, 4), value__isnull=False)
                | Q(status__in=(2, 3), value__isnull=True),
                name="measurement_has_value_when_measured",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.metric}: {self.value}"


class Series(Cell):
    """A metric over time, as two packed arrays."""

    start = models.DateTimeField(null=True, help_text="The file's clock reading, stored as UTC.")
    utc_offset_minutes = models.IntegerField(null=True)
    points = models.IntegerField()
    packed_seconds = models.BinaryField()
    packed_values = models.BinaryField()
    # A word for each point, where other files may list it again.
    events = models.TextField(blank=True, default="")

    class Meta(Cell.Meta):
        verbose_name_plural = "series"

    def __str__(self) -> str:
        return f"{self.metric} over time"

    @property
    def seconds(self) -> NDArray[np.float64]:
        return np.frombuffer(self.packed_seconds, PACKED)

    @property
    def values(self) -> NDArray[np.float64]:
        return np.frombuffer(self.packed_values, PACKED)


class SystemFacts(models.Model):
    """What is known of a system in a state. Typed facts, which have no upload, win over files."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="system_facts")
    host = models.ForeignKey(Host, models.RESTRICT, related_name="+")
    guest = models.ForeignKey(Guest, models.RESTRICT, null=True, blank=True, related_name="+")
    state = models.ForeignKey(State, models.RESTRICT, related_name="+")
    upload = models.ForeignKey(
        Upload, models.CASCADE, null=True, blank=True, related_name="system_facts"
    )
    facts = models.JSONField()

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "system facts"

    def __str__(self) -> str:
        return f"Facts of {self.guest or self.host} in {self.state}"
