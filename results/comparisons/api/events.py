"""A history's events, and acknowledging them."""

from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.fields import number, number_pair, shown, texts
from results.analysis.history.model import Event, Kind, Part
from results.comparisons.acknowledging import MOST_REASON, event_acknowledge, event_reopen
from results.datasets.analyses import analysis_of
from results.datasets.api.views import AnalysisView
from results.studies.api.views import StudyView


class EventPartSerializer(serializers.Serializer[Part]):
    category = shown()
    load = shown()
    results = texts()
    performance_pct = number("Below zero is worse.")
    interval_pct = number_pair()


class EventFactSerializer(serializers.Serializer[Any]):
    name = shown()
    before = shown("baseline")
    after = shown("candidate")


class EventSerializer(serializers.Serializer[Event]):
    id = shown()
    kind = serializers.ChoiceField(get_args(Kind))
    state = shown()
    until = shown()
    ended = shown(null=True)
    attributes = serializers.DictField(child=serializers.CharField(), help_text="Of a group.")
    host = shown(null=True)
    guest = shown(null=True)
    systems = serializers.SerializerMethodField()
    categories = texts()
    performance_pct = number("Of its largest part, and a drift's whole change.")
    interval_pct = number_pair()
    parts = EventPartSerializer(many=True)
    facts = EventFactSerializer(many=True, help_text="What else changed there.")
    open = serializers.BooleanField()
    acknowledged = serializers.BooleanField()
    reason = shown()
    text = shown()
    extent = serializers.CharField(help_text="Opaque. Send it back when acknowledging.")

    def get_systems(self, event: Event) -> int:
        return len(event.systems)


class EventList(AnalysisView):
    serializer_class = EventSerializer

    @extend_schema(responses=EventSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Steps, drifts, suspects, zeros, bounds and failures, open ones first.

        Only a history has any.
        """
        analysis = analysis_of(self.study)
        is_history = analysis.dataset.history
        return self.listed(analysis.history().events if is_history else (), history=is_history)


class AcknowledgementSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=MOST_REASON)
    extent = serializers.CharField(
        default="", help_text="The event's, as it was read. One that has grown since gets 409."
    )


class AcknowledgementView(StudyView):
    @extend_schema(request=AcknowledgementSerializer, responses={204: None})
    def put(self, request: Request, slug: str, key: str) -> Response:
        """Acknowledge the event with this `id`. It is then not open, and fails no gate."""
        sent = self.validated(AcknowledgementSerializer)
        event_acknowledge(
            study=self.study,
            actor=self.actor,
            event_id=key,
            reason=sent["reason"],
            seen=sent["extent"],
        )
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, key: str) -> Response:
        """Open an acknowledged event again."""
        event_reopen(study=self.study, actor=self.actor, event_id=key)
        return Response(status=204)
