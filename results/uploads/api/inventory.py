from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from results.datasets.api.attributes import AppliedSerializer
from results.studies.api.views import StudyView
from results.uploads.api.uploads import raw_body
from results.uploads.evidence.inventory import inventory_apply


class InventorySerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class InventoryView(StudyView):
    parser_classes = (MultiPartParser,)

    @extend_schema(
        request={
            "multipart/form-data": InventorySerializer,
            "application/octet-stream": OpenApiTypes.BINARY,
        },
        responses=AppliedSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        """Set attributes from a table, sent as a multipart `file` or as the raw body.

        It has a `host` column, perhaps `guest`, and a column for each attribute. A blank cell
        removes the attribute; hosts and attributes that it does not mention stay as they are.
        """
        is_form = request.content_type.startswith("multipart/")
        with self.validated(InventorySerializer)["file"] if is_form else raw_body(request) as file:
            applied, warnings = inventory_apply(study=self.study, actor=self.actor, file=file)
        return Response(applied._asdict() | {"warnings": warnings})
