from django.urls import path

from benchsite.base.routes import STUDY
from results.comparisons.api import (
    breakdowns,
    capacity,
    events,
    findings,
    gate,
    pairs,
    sweeps,
)

urlpatterns = [
    path(f"{STUDY}comparison/", pairs.ComparisonView.as_view(), name="comparison"),
    path(f"{STUDY}summary/", pairs.SummaryView.as_view(), name="summary"),
    path(f"{STUDY}events/", events.EventList.as_view(), name="events"),
    path(f"{STUDY}findings/", findings.FindingList.as_view(), name="findings"),
    path(
        f"{STUDY}findings/<str:key>/dismissal/",
        findings.FindingDismissal.as_view(),
        name="finding-dismissal",
    ),
    path(
        f"{STUDY}events/<str:key>/acknowledgement/",
        events.AcknowledgementView.as_view(),
        name="event-acknowledgement",
    ),
    path(f"{STUDY}comparison/states/", breakdowns.SharesView.as_view(), name="shares"),
    path(f"{STUDY}comparison/trends/", breakdowns.TrendsView.as_view(), name="trends"),
    path(f"{STUDY}comparison/devices/", breakdowns.DevicesView.as_view(), name="devices"),
    path(f"{STUDY}comparison/facts/", breakdowns.DifferencesView.as_view(), name="differences"),
    path(f"{STUDY}sweeps/", sweeps.SweepsView.as_view(), name="sweeps"),
    path(f"{STUDY}capacity/", capacity.CapacityView.as_view(), name="capacity"),
    path(f"{STUDY}capacity/assumptions/", capacity.AssumptionsView.as_view(), name="assumptions"),
    path(f"{STUDY}budgets/", gate.BudgetList.as_view(), name="budgets"),
    path("budgets/<int:pk>/", gate.BudgetDetail.as_view(), name="budget"),
    path(f"{STUDY}gate/", gate.GateView.as_view(), name="gate"),
    path(f"{STUDY}gate.xml", gate.GateJUnitView.as_view(), name="gate-junit"),
]
