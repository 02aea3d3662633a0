"""Series over time and against sessions, latency percentiles and logon phases."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.fields import number, optional_text, optional_texts, shown, texts
from results.analysis.dataset import Dataset
from results.analysis.timelines.overlay import AXES, SHOWS
from results.analysis.timelines.profiles import Profile, latency_profiles, logon_profiles
from results.datasets.analyses import analysis_of
from results.datasets.api.measurements import MetricSerializer
from results.datasets.api.views import AnalysisView
from results.timelines.series import asked_systems, series_metrics, timeline_of
from results.timelines.sessions import ramps_of


def _numbers(source: str | None = None, help_text: str | None = None) -> Any:
    return serializers.ListField(child=number(), source=source, help_text=help_text)


class SystemsQuerySerializer(serializers.Serializer[Any]):
    system = optional_texts("By key, or as 'host' or 'host / guest'.")


class LogsQuerySerializer(SystemsQuerySerializer):
    state = optional_texts("By name.")
    load = optional_texts("By name.")
    target = optional_texts("By name or id; 0 is none.")
    workload = optional_texts("By label or id; 0 is none.")


class TimelineQuerySerializer(LogsQuerySerializer):
    metric = optional_text("A key or id from series/; by default the first.")
    axis = serializers.ChoiceField(list(AXES), required=False)
    show = serializers.ChoiceField(list(SHOWS), required=False)
    width = serializers.FloatField(required=False, help_text="Of the moving average, in seconds.")
    start = serializers.FloatField(required=False, help_text="In the unit of `seconds`.")
    end = serializers.FloatField(required=False)


class LogSerializer(serializers.Serializer[Any]):
    name = shown()
    run = serializers.IntegerField(source="log.run_id")
    host = shown("log.system.host")
    guest = shown("log.system.guest", null=True)
    state = shown("log.state")
    load = shown("log.load")
    target = shown("log.target", null=True)
    workload = shown("log.workload", null=True)


class TraceSerializer(LogSerializer):
    samples = serializers.IntegerField(help_text="In the range, as are mean, p95 and maximum.")
    mean = number()
    p95 = number()
    maximum = number()
    thinned = serializers.BooleanField(source="line.thinned", help_text="Only extremes are kept.")
    seconds = _numbers("line.x", "Since the start, since midnight, or on the clock since 1970.")
    values = _numbers("line.values", "Null marks a gap.")


class MarkSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField()
    lower_bound = serializers.BooleanField()


class RampSerializer(LogSerializer):
    baseline_estimate = MarkSerializer(source="baseline", allow_null=True)
    threshold_estimate = MarkSerializer(source="threshold", allow_null=True)
    vsimax_estimate = MarkSerializer(source="vsimax", allow_null=True)
    vsimax = MarkSerializer(source="reported", allow_null=True, help_text="The Analyzer's own.")
    sessions = _numbers("response.x")
    response = _numbers("response.values", "The mean at each number of sessions, in seconds.")
    index_sessions = _numbers("index_average.x")
    index_average = _numbers("index_average.values", "The highest at each, in seconds.")


class ProfilePartSerializer(serializers.Serializer[Any]):
    metric = shown("metric.key")
    unit = shown("metric.unit")
    percentile = number()
    values = serializers.SerializerMethodField(help_text="One for each of `states`.")
    change_pct = serializers.SerializerMethodField(help_text="Of each, against the baseline.")

    def get_values(self, part: Any) -> list[float | None]:
        return [cell.value for cell in part.cells]

    def get_change_pct(self, part: Any) -> list[float | None]:
        return [row.change_pct if row else None for row in part.deltas]


class ProfileSerializer(serializers.Serializer[Any]):
    host = shown("system.host")
    guest = shown("system.guest", null=True)
    load = shown()
    tool = shown("metric.tool")
    target = shown(null=True)
    workload = shown(null=True)
    direction = shown(null=True)
    states = texts()
    parts = ProfilePartSerializer(many=True)


class SeriesList(AnalysisView):
    serializer_class = MetricSerializer

    @extend_schema(responses=MetricSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The metrics that runs have over time."""
        return self.listed(series_metrics(self.study))


class TimelineView(AnalysisView):
    serializer_class = TraceSerializer

    @extend_schema(parameters=[TimelineQuerySerializer], responses=TraceSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """One metric over time: up to 12 runs of up to 5,000 points, with every peak kept.

        Narrow the range for finer detail. One point beyond each of its ends comes along.
        `not_drawn` counts the further runs that match.
        """
        timeline = timeline_of(self.study, request.query_params)
        if timeline is None:
            return self.listed([], not_drawn=0, notes=[])
        view = timeline.overlay.view
        return self.listed(
            timeline.overlay.traces,
            metric=timeline.metric.key,
            unit=timeline.metric.unit,
            axis=view.axis,
            show=view.show,
            width=view.width if view.show == "average" else None,
            extent=timeline.overlay.extent,
            not_drawn=timeline.not_drawn,
            notes=timeline.overlay.notes,
        )


class SessionsView(AnalysisView):
    serializer_class = RampSerializer

    @extend_schema(parameters=[LogsQuerySerializer], responses=RampSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Login VSI's response time against active sessions, estimated from raw timers."""
        ramps, choice = ramps_of(self.study, request.query_params)
        return self.listed(ramps, not_drawn=len(choice.logs) - len(ramps))


class ProfilesView(AnalysisView):
    serializer_class = ProfileSerializer
    find: Callable[[Dataset], list[Profile]]

    @extend_schema(parameters=[SystemsQuerySerializer], responses=ProfileSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        systems = asked_systems(self.study, request.query_params)
        found = self.find(analysis_of(self.study).dataset)
        return self.listed([each for each in found if not systems or each.system.key in systems])


class LatencyView(ProfilesView):
    """Each workload's latency percentiles in every state."""

    find = staticmethod(latency_profiles)


class LogonsView(ProfilesView):
    """Logon phases in every state, then the total, which need not be their sum."""

    find = staticmethod(logon_profiles)
