import uuid
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from benchsite.base.names import storable
from benchsite.base.work.queue import Work
from results.models.constraints import one_of, unique
from results.models.labels import Guest, Host, Load, State, Target
from results.models.studies import Study


def stored_name(instance: models.Model, filename: str) -> str:
    """People's file names never reach the file system."""
    # A folder a day: each new one costs further flushes to the disk.
    return f"originals/{timezone.now():%Y-%m-%d}/{uuid.uuid4().hex}"


class StoredFile(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    file = models.FileField(upload_to=stored_name)
    filename = models.TextField()
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)
    host = models.ForeignKey(Host, models.RESTRICT, null=True, blank=True, related_name="+")
    guest = models.ForeignKey(Guest, models.RESTRICT, null=True, blank=True, related_name="+")
    state = models.ForeignKey(State, models.RESTRICT, null=True, blank=True, related_name="+")
    uploaded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.filename


class UploadStatus(models.TextChoices):
    QUEUED = "queued"
    PARSING = "parsing"
    PARSED = "parsed"
    NEEDS_INPUT = "needs_input", "Needs input"
    FAILED = "failed"


class UploadKind(models.TextChoices):
    RESULTS = "results"  # Until reading shows it to be something else.
    ARCHIVE = "archive"
    OTHER = "other", "Not a result"


class Upload(StoredFile, Work):
    """A tool's output, byte for byte, and how reading it went."""

    Status = UploadStatus
    Kind = UploadKind
    OPTIONS = ("pattern", "mapping")

    load = models.ForeignKey(Load, models.RESTRICT, null=True, blank=True, related_name="+")
    target = models.ForeignKey(Target, models.RESTRICT, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=10, choices=UploadKind, default=UploadKind.RESULTS)
    options = models.JSONField(default=dict, blank=True)  # How it is to be read.
    answers = models.JSONField(default=dict, blank=True)  # To the questions that reading raised.
    facts = models.JSONField(default=dict, blank=True)  # Known to the sender; its runs get them.
    # One of the archives that hold it. None if someone has sent it by itself.
    archive = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="files"
    )
    provisional = models.BooleanField(default=False)  # Nobody has confirmed its labels yet.
    # The kinds of label that a person has corrected. They outrank the file's own.
    corrected = models.JSONField(default=list, blank=True)
    # When an earlier form of the file came, if labels have been renamed or merged since.
    first_sent_at = models.DateTimeField(null=True, blank=True)

    status = models.CharField(max_length=12, choices=UploadStatus, default=UploadStatus.QUEUED)
    error = models.TextField(blank=True)
    question = models.JSONField(null=True, blank=True)
    notices = models.JSONField(default=list, blank=True)  # Each as Notice.to_json gives it.
    in_doubt = models.BooleanField(default=False)  # A notice's doubt has not been settled.
    tool = models.TextField(blank=True)
    parser = models.CharField(max_length=40, blank=True)
    parser_version = models.IntegerField(null=True, blank=True)
    refused_by = models.IntegerField(default=0)  # The parsers' edition when reading last failed.
    value_count = models.IntegerField(default=0)
    parsed_at = models.DateTimeField(null=True, blank=True)
    rereading = models.BooleanField(default=False)  # Should reading fail, the values stay.
    changes = models.JSONField(null=True, blank=True)  # What the last re-reading changed.

    class Meta:
        ordering = ["-id"]
        constraints = [
            unique(
                "study",
                "sha256",
                "filename",
                optional=("host", "guest", "state", "load", "target"),
                name="upload_once_per_labels",
                among=Q(provisional=False),
            ),
            one_of("status", UploadStatus, "upload_status_known"),
            models.CheckConstraint(
                condition=Q(guest=None) | Q(host__isnull=False), name="upload_guest_has_host"
            ),
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="upload_due"),
            models.Index(fields=["study", "status"], name="upload_by_status"),
            models.Index(fields=["study", "sha256"], name="upload_by_content"),
        ]

    @property
    def warnings(self) -> list[str]:
        return [notice["text"] for notice in self.notices]

    @property
    def named_at(self) -> datetime:
        """The names in the file mean what they meant then."""
        return self.first_sent_at or self.created_at

    @property
    def is_pending(self) -> bool:
        return self.status in (UploadStatus.QUEUED, UploadStatus.PARSING)

    @property
    def is_archive(self) -> bool:
        return self.kind == UploadKind.ARCHIVE

    @property
    def is_passed_over(self) -> bool:
        return self.kind == UploadKind.OTHER

    @property
    def settings(self) -> dict[str, Any]:
        """Options and answers in one, as the API and the parsers have them."""
        return {**self.options, **self.answers}

    def apply(self, settings: Mapping[str, Any]) -> None:
        """None takes one back."""
        merged = {
            k: v for k, v in (self.settings | storable(dict(settings))).items() if v is not None
        }
        self.options = {code: merged.pop(code) for code in self.OPTIONS if code in merged}
        self.answers = merged


class Attachment(StoredFile):
    """Evidence, such as a screenshot. It is kept but not parsed."""

    caption = models.CharField(max_length=500, blank=True)
    upload = models.ForeignKey(
        Upload, models.SET_NULL, null=True, blank=True, related_name="attachments"
    )

    class Meta:
        ordering = ["-id"]


class Member(models.Model):
    """A file in an archive, and what became of it."""

    class Outcome(models.TextChoices):
        WAITING = "waiting", "Not unpacked yet"
        READ = "read"
        NOT_A_RESULT = "not_a_result", "Not a result"
        SAME = "same", "Already here"
        DELETED = "deleted"
        LEFT_OUT = "left_out", "Left out"

    archive = models.ForeignKey(Upload, models.CASCADE, related_name="members")
    path = models.TextField()
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="holders")
    attachment = models.ForeignKey(Attachment, models.SET_NULL, null=True, related_name="+")
    wanted = models.BooleanField(default=True)  # The next unpacking is to store it.
    problem = models.TextField(blank=True)  # Why the last one could not.

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path

    @property
    def file(self) -> Upload | Attachment | None:
        return self.upload or self.attachment

    @property
    def outcome(self) -> Outcome:
        """Worked out, so that it cannot disagree with the uploads."""
        if self.wanted:
            return self.Outcome.LEFT_OUT if self.problem else self.Outcome.WAITING
        if not self.file:
            return self.Outcome.DELETED
        if not self.upload or self.upload.kind == UploadKind.OTHER:
            return self.Outcome.NOT_A_RESULT
        is_own = (self.upload.archive_id, self.upload.filename) == (self.archive_id, self.path)
        return self.Outcome.READ if is_own else self.Outcome.SAME
