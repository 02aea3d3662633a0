import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q

from results.models.constraints import one_of


class Role(models.TextChoices):
    """Each role includes the ones before it."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"


class Study(models.Model):
    """One question, and everything measured to answer it."""

    class Visibility(models.TextChoices):
        PRIVATE = "private", "Members only"
        TEAM = "team", "Everyone who can sign in"

    name = models.CharField(max_length=200)
    slug = models.SlugField(max_length=80, unique=True)
    description = models.TextField("question", blank=True, max_length=5000)
    credit = models.CharField(max_length=500, blank=True, help_text="Whose figures these are.")
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PRIVATE)
    threshold_pct = models.FloatField(
        "threshold (%)", default=3, help_text="Smaller changes count as unchanged."
    )
    # By a person, or by studies.baseline once two states have results.
    chosen_baseline = models.ForeignKey(
        "State", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    baseline_certain = models.BooleanField(default=False)  # If not, people are asked to confirm it.
    reading_options = models.JSONField(default=dict, blank=True)  # Answers for every upload.
    capacity_assumptions = models.JSONField(default=dict, blank=True)
    # Settings of a workload in which two sides may differ and still be compared.
    compare_across = models.JSONField(default=list, blank=True)
    history = models.BooleanField(null=True, blank=True)  # If null, its states' dates decide.
    sum_guests = models.BooleanField(default=True)  # Those of a host that ran at the same time.
    tags = models.JSONField(default=list, blank=True)
    demo = models.CharField(max_length=50, blank=True)  # The shipped study that this one is.
    revision = models.UUIDField(default=uuid.uuid4)  # Replaced by every write; keys the caches.
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(auto_now_add=True)
    edited_at = models.DateTimeField(null=True, blank=True)  # By more than a new file's results.
    archived_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-changed_at", "-id"]
        verbose_name_plural = "studies"
        constraints = [
            models.CheckConstraint(
                condition=Q(threshold_pct__gt=0, threshold_pct__lt=100),
                name="study_threshold_in_range",
                violation_error_message="The threshold must be above 0 and below 100 %%.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "user"], name="membership_once"),
            one_of("role", Role, "membership_role_known"),
        ]

    def __str__(self) -> str:
        return f"{self.user}: {self.role}"


class Activity(models.Model):
    """Who did what. It holds words, not references, so that it outlives what it mentions."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="activities")
    actor = models.CharField(max_length=301)
    verb = models.CharField(max_length=30)
    text = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.verb} {self.text}"
