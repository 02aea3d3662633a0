"""What people have decided about a study's numbers."""

from django.db import models

from results.models.metrics import Category
from results.models.studies import Study


class Dismissal(models.Model):
    """A finding that someone has looked at and set aside."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="dismissals")
    key = models.TextField()
    reason = models.TextField()
    by = models.CharField(max_length=301)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="dismissal_once")]

    def __str__(self) -> str:
        return self.reason


class Acknowledgement(models.Model):
    """An event of a history that someone has accepted. Names outlive the results that show it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="acknowledgements")
    state = models.TextField(blank=True)  # Blank for a drift.
    systems = models.JSONField(default=list, blank=True)  # Each as [host, guest or null].
    attributes = models.JSONField(default=dict, blank=True)
    categories = models.JSONField(default=list)
    worse = models.BooleanField()
    sizes = models.JSONField(default=list, blank=True)  # Each as the fields of an analysis's Size.
    hosts = models.PositiveIntegerField(null=True, blank=True)  # How many it was shown on.
    lapse = models.TextField(blank=True, default="")  # "zero", "bound" or "failure", if it is one.
    reason = models.TextField()
    by = models.CharField(max_length=301)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.reason


class Budget(models.Model):
    """The loss that the gate allows: on a metric, on a category, or on the rest of the study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="budgets")
    category = models.CharField(max_length=12, choices=Category, blank=True)
    metric = models.CharField(max_length=200, blank=True, help_text="By key.")
    limit_pct = models.FloatField("allowed loss (%)", null=True, blank=True)
    at_least = models.FloatField(null=True, blank=True, help_text="In the metric's base unit.")
    at_most = models.FloatField(null=True, blank=True, help_text="In the metric's base unit.")

    class Meta:
        ordering = ["metric", "category"]
        constraints = [
            models.UniqueConstraint(fields=["study", "category", "metric"], name="budget_once"),
            models.CheckConstraint(condition=models.Q(limit_pct__gte=0), name="budget_is_a_loss"),
            models.CheckConstraint(
                condition=models.Q(limit_pct__isnull=False, at_least=None, at_most=None)
                | (~models.Q(metric="") & ~models.Q(at_least=None, at_most=None)),
                name="budget_has_a_limit",
            ),
        ]

    def __str__(self) -> str:
        return self.metric or self.get_category_display() or "The whole study"
