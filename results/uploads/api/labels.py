"""Suggesting and confirming the labels of files that wait for some."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.pagination import Pages
from results.labels.labelling import LabelNames
from results.models import Upload
from results.studies.api.views import StudyView
from results.uploads.api.uploads import LabelsSerializer
from results.uploads.preview.confirming import labels_confirm
from results.uploads.preview.offering import preview_of, waiting_in
from results.uploads.suggestions.roles import ROLES


def _keys(role: str) -> serializers.ListField:
    key = serializers.CharField(allow_blank=True, max_length=50)
    return serializers.ListField(child=key, required=False, help_text=f"Makes a part the {role}.")


class ChoicesSerializer(serializers.Serializer[Any]):
    pattern = serializers.CharField(required=False, allow_blank=True, max_length=500)
    state_part = _keys("state")
    host_part = _keys("host")
    guest_part = _keys("guest")
    load_part = _keys("load")
    target_part = _keys("target")
    repetition_part = _keys("run number")

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        roles: dict[str, str] = {}
        for role in ROLES:
            for key in filter(None, fields.get(f"{role}_part", [])):
                if roles.setdefault(key, role) != role:
                    message = f"The part '{key}' cannot be both the {roles[key]} and the {role}."
                    raise serializers.ValidationError({f"{role}_part": message})
        return {"pattern": fields.get("pattern", ""), "roles": roles}


class PagesWithParts(Pages):
    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        text = {"type": "string"}
        part = {
            "key": text,
            "values": {"type": "array", "items": text},
            "role": text | {"enum": list(ROLES)},
        }
        page = super().get_paginated_response_schema(schema)
        page["properties"] |= {
            "parts": {"type": "array", "items": {"type": "object", "properties": part}},
            "evident": {"type": "boolean", "description": "Otherwise the state is a guess."},
        }
        return page


class FileLabelsSerializer(LabelsSerializer):
    id = serializers.IntegerField()
    filename = serializers.CharField(read_only=True)
    same_as = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="The upload that already holds this file."
    )


class ConfirmationSerializer(serializers.Serializer[Any]):
    uploads = FileLabelsSerializer(many=True)


class ConfirmedSerializer(serializers.Serializer[Any]):
    labelled = serializers.IntegerField()
    duplicates = serializers.IntegerField(help_text="Already there under those labels; dropped.")
    waiting = serializers.IntegerField()


class SuggestedLabels(StudyView):
    queryset = Upload.objects.all()
    serializer_class = FileLabelsSerializer
    filter_backends = ()
    pagination_class = PagesWithParts

    @extend_schema(parameters=[ChoicesSerializer], responses=FileLabelsSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Suggested labels for each upload that waits for some, and the parts of their paths."""
        choices = self.validated(ChoicesSerializer, request.query_params)
        preview = preview_of(self.study, waiting_in(self.study), **choices)
        rows: Any = [
            {"id": one.upload.pk, "filename": one.upload.filename, **asdict(one.labels)}
            | {"same_as": one.same_as and one.same_as.pk}
            for one in preview.rows
        ]
        page = self.get_paginated_response(self.paginate_queryset(rows))
        page.data.update(parts=[part._asdict() for part in preview.parts], evident=preview.evident)
        return page

    @extend_schema(request=ConfirmationSerializer, responses={202: ConfirmedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Label many waiting uploads at once."""
        rows = self.validated(ConfirmationSerializer)["uploads"]
        labels = {row["id"]: LabelNames.pick(row) for row in rows}
        done = labels_confirm(study=self.study, actor=self.actor, labels=labels)
        return Response(done._asdict(), 202)
