"""The names that people give to machines, conditions and devices."""

import datetime
from collections.abc import Sequence
from typing import Any

from django.db import models

from benchsite.base.names import MAX_LENGTH
from results.models.studies import Study
from results.parsers.dated_names import date_in

DEFAULT_LOAD = "Idle"


class Label(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    name = models.CharField(max_length=MAX_LENGTH)
    key = models.TextField()  # The name without regard to case.
    position = models.IntegerField(default=0)

    objects = models.Manager()

    class Meta:
        abstract = True
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="%(class)s_name_once")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def renumber(cls, ordered: Sequence[Any]) -> None:
        for position, label in enumerate(ordered):
            label.position = position
        cls.objects.bulk_update(ordered, ["position"], batch_size=500)


class Host(Label):
    """A machine, or twin machines that stand for one."""


class Guest(Label):
    """A virtual machine or a pool of them."""

    host = models.ForeignKey(Host, models.RESTRICT, related_name="guests")

    class Meta(Label.Meta):
        constraints = [models.UniqueConstraint(fields=["host", "key"], name="guest_name_once")]


class State(Label):
    """A patch level or setting, such as Pre or Post."""

    NOTE_LENGTH = 500

    note = models.CharField(max_length=NOTE_LENGTH, blank=True, default="")
    typed_date = models.DateField(null=True, blank=True)
    found_date = models.DateField(null=True, blank=True)  # In a table, or in an earlier name.

    @property
    def date(self) -> datetime.date | None:
        return self.typed_date or date_in(self.name) or self.found_date


class Load(Label):
    """What else the machine was doing."""


class Target(Label):
    """A device, process or other part of a system."""


class Attribute(models.Model):
    """Such as a host's model. It goes by names, without regard to case, so hosts may come later."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="attributes")
    host = models.TextField()
    guest = models.TextField(blank=True)
    name = models.TextField()
    value = models.CharField(max_length=MAX_LENGTH)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "host", "guest", "name"], name="attribute_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.value}"


class Combination(models.Model):
    """Hosts that are added up, or that stand for one system. Names outlive the hosts' results."""

    class Kind(models.TextChoices):
        TOTAL = "total"
        TWINS = "twins"

    study = models.ForeignKey(Study, models.CASCADE, related_name="combinations")
    kind = models.CharField(max_length=5, choices=Kind)
    name = models.CharField(max_length=MAX_LENGTH)
    hosts = models.JSONField(default=list)
    by_order = models.BooleanField(default=False)  # A total's rounds ignore the clocks.

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def text(self) -> str:
        return f"the {self.kind} “{self.name}”"


class Condition(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions")
    state = models.ForeignKey(State, models.CASCADE, related_name="conditions")
    load = models.ForeignKey(Load, models.CASCADE, related_name="conditions")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["state", "load"], name="condition_once")]

    def __str__(self) -> str:
        return f"{self.state}, {self.load}"


class FormerName(models.Model):
    """What a name meant before a rename or merge.

    It applies only to files uploaded earlier, so re-reading them keeps the edit while the name
    is free to mean something new. Exactly one reference is set.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="former_names")
    key = models.TextField()
    until = models.DateTimeField()
    host = models.ForeignKey(Host, models.CASCADE, null=True, related_name="+")
    guest = models.ForeignKey(Guest, models.CASCADE, null=True, related_name="+")
    state = models.ForeignKey(State, models.CASCADE, null=True, related_name="+")
    load = models.ForeignKey(Load, models.CASCADE, null=True, related_name="+")
    target = models.ForeignKey(Target, models.CASCADE, null=True, related_name="+")
    # A guest's name is relative to the host that it was on.
    on_host = models.ForeignKey(Host, models.CASCADE, null=True, related_name="+")
    # Merged hosts share a row, so only their names tell their guests apart.
    host_key = models.TextField(blank=True, default="")  # For a guest: its host's name then.
    next_key = models.TextField(blank=True, default="")  # The name that took this one's place.

    def __str__(self) -> str:
        return self.key


class FormerLabels(models.Model):
    """An upload's host and guest as they were given, kept once a rename or merge could blur them.

    They complete a file that names only hosts, or only guests.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="former_labels")
    upload = models.OneToOneField("results.Upload", models.CASCADE, related_name="former_labels")
    host = models.ForeignKey(Host, models.CASCADE, related_name="+")
    host_key = models.TextField()
    host_since = models.DateTimeField()
    guest_name = models.CharField(max_length=MAX_LENGTH, blank=True)
    guest_since = models.DateTimeField()

    class Meta:
        verbose_name_plural = "former labels"

    def __str__(self) -> str:
        return f"{self.host_key}, {self.guest_name}"
