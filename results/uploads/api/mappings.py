"""Mapping a table's columns, and saved mappings."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from results.studies.api.views import RowView, StudyView
from results.uploads.api.uploads import UPLOADS, UploadSerializer
from results.uploads.correcting import mappings
from results.uploads.correcting.mappings import saved_mappings, table_preview

_MAPPING_HELP = '{"layout", "columns": [{"role", "labels"}], "constants", "header_row"}'


class TablePreviewSerializer(serializers.Serializer[Any]):
    header = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    signature = serializers.CharField(help_text="The same for every file with this header.")
    suggestion = serializers.DictField(help_text=_MAPPING_HELP)
    header_row = serializers.IntegerField(help_text="The header's line, or 0 if there is none.")
    header_rows = serializers.DictField(
        child=serializers.CharField(), help_text="The lines that could be the header, by number."
    )


class HeaderChoiceSerializer(serializers.Serializer[Any]):
    header_row = serializers.IntegerField(
        required=False, min_value=0, help_text="Take this line as the header; 0 for none."
    )


class MappingChoiceSerializer(serializers.Serializer[Any]):
    mapping = serializers.DictField(help_text=_MAPPING_HELP)
    save_as = serializers.CharField(
        required=False, max_length=200, help_text="Apply it to later files with this header too."
    )


class UploadMapping(RowView):
    queryset = UPLOADS

    @extend_schema(parameters=[HeaderChoiceSerializer], responses=TablePreviewSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A table's header and first rows, and a guess at what its columns mean."""
        choice = self.validated(HeaderChoiceSerializer, request.query_params)
        table = table_preview(self.row, **choice)
        return Response(asdict(table) | {"suggestion": table.suggestion.to_json()})

    @extend_schema(request=MappingChoiceSerializer, responses={202: UploadSerializer})
    def put(self, request: Request, pk: int) -> Response:
        """Say what the table's columns mean. It is then read."""
        fields = self.validated(MappingChoiceSerializer)
        upload = mappings.upload_map(upload=self.row, actor=self.actor, **fields)
        return Response(UploadSerializer(upload).data, 202)


class SavedMappingSerializer(serializers.Serializer[Any]):
    signature = serializers.CharField()
    name = serializers.CharField()
    header = serializers.ListField(child=serializers.CharField())
    mapping = serializers.DictField(help_text=_MAPPING_HELP)
    metrics = serializers.ListField(child=serializers.CharField(), help_text="Those it has met.")


class SavedMappings(StudyView):
    filter_backends = ()

    @extend_schema(responses=SavedMappingSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The mappings that later files are read by without asking."""
        rows: Any = saved_mappings(self.study)
        return self.get_paginated_response(self.paginate_queryset(rows))


class SavedMapping(StudyView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, signature: str) -> Response:
        """Forget a mapping. Files that it has read keep their values."""
        mappings.mapping_forget(study=self.study, actor=self.actor, signature=signature)
        return Response(status=204)
