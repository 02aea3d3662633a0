from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.fields import shown
from results.comparisons.findings import finding_dismiss, finding_restore, findings_with_dismissals
from results.datasets.analyses import analysis_of
from results.datasets.api.views import AnalysisView
from results.studies.api.views import StudyView


class FindingSerializer(serializers.Serializer[Any]):
    code = shown("finding.code")
    key = shown("finding.key")
    severity = shown("finding.severity")
    title = shown("finding.title")
    message = shown("finding.message")
    remedy = shown("finding.remedy")
    host = shown("finding.host", null=True)
    guest = shown("finding.guest", null=True)
    runs = serializers.ListField(source="finding.run_ids", child=serializers.IntegerField())
    dismissed_because = shown("dismissal.reason", null=True)


class FindingQuerySerializer(serializers.Serializer[Any]):
    code = serializers.CharField(required=False)
    dismissed = serializers.BooleanField(default=False, help_text="List these instead of the open.")


class DismissalSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=1000)


class FindingList(AnalysisView):
    serializer_class = FindingSerializer

    @extend_schema(parameters=[FindingQuerySerializer], responses=FindingSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """What a careful reader would question in the data, the most serious first."""
        query = self.validated(FindingQuerySerializer, request.query_params.dict())
        rows = [
            {"finding": found, "dismissal": dismissal}
            for found, dismissal in findings_with_dismissals(self.study, analysis_of(self.study))
            if bool(dismissal) == query["dismissed"] and query.get("code") in (None, found.code)
        ]
        return self.listed(rows)


class FindingDismissal(StudyView):
    @extend_schema(request=DismissalSerializer, responses={204: None})
    def put(self, request: Request, slug: str, key: str) -> Response:
        """Dismiss a finding, with a reason."""
        reason = self.validated(DismissalSerializer)["reason"]
        finding_dismiss(study=self.study, actor=self.actor, key=key, reason=reason)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, key: str) -> Response:
        """Open a dismissed finding again."""
        finding_restore(study=self.study, actor=self.actor, key=key)
        return Response(status=204)
