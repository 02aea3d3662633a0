"""Screenshots, inventories, and facts such as mitigations that are set by hand."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base import rates
from benchsite.base.api.fields import label_name, optional_label, shown
from benchsite.base.api.filters import NameFilter, filter_set
from results.datasets.api.attributes import AppliedSerializer
from results.labels.labelling import LabelNames
from results.models import Attachment, SystemFacts
from results.studies.api.views import RowView, StudyView
from results.uploads.api.uploads import UploadFile, raw_body
from results.uploads.evidence.attachments import (
    attachment_create,
    attachment_delete,
    attachment_edit,
)
from results.uploads.evidence.facts import PLACE, facts_delete, facts_set
from results.uploads.evidence.inventory import inventory_apply

_ATTACHMENTS = Attachment.objects.select_related("study", *PLACE)
_FACTS = SystemFacts.objects.select_related("study", *PLACE)


def _by_place(model: Any) -> Any:
    return filter_set(model, **{kind: NameFilter(kind) for kind in PLACE})


class AttachmentSerializer(serializers.ModelSerializer[Attachment]):
    host = shown(null=True)
    guest = shown(null=True)
    state = shown(null=True)

    class Meta:
        model = Attachment
        fields = ("id", "filename", "caption", *PLACE, "upload", "size", "sha256", "created_at")


class AttachmentEditSerializer(serializers.Serializer[Any]):
    caption = serializers.CharField(required=False, allow_blank=True, max_length=500)
    host = optional_label()
    guest = optional_label()
    state = optional_label()


class NewAttachmentSerializer(AttachmentEditSerializer):
    file = serializers.FileField()
    upload = serializers.IntegerField(required=False, help_text="The upload that it backs up.")


class AttachmentList(StudyView, generics.ListAPIView[Attachment]):
    queryset = _ATTACHMENTS
    serializer_class = AttachmentSerializer
    filterset_class = _by_place(Attachment)
    parser_classes = (MultiPartParser,)

    @extend_schema(
        request=NewAttachmentSerializer,
        responses={201: AttachmentSerializer, 200: AttachmentSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Keep a screenshot or other evidence. Nothing is read from it."""
        rates.spend("upload", str(self.actor.pk))
        fields = self.validated(NewAttachmentSerializer)
        backed = fields.get("upload")
        row, created = attachment_create(
            study=self.study,
            actor=self.actor,
            content=fields["file"],
            filename=fields["file"].name,
            labels=LabelNames.pick(fields),
            caption=fields.get("caption", ""),
            upload=None if backed is None else get_object_or_404(self.study.uploads, pk=backed),
        )
        return Response(AttachmentSerializer(row).data, 201 if created else 200)


class AttachmentDetail(RowView, generics.RetrieveAPIView[Attachment]):
    queryset = _ATTACHMENTS
    serializer_class = AttachmentSerializer

    @extend_schema(request=AttachmentEditSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change its labels or caption. A blank takes one away."""
        fields = self.validated(AttachmentEditSerializer)
        attachment_edit(
            attachment=self.row,
            actor=self.actor,
            labels=LabelNames.pick(asdict(LabelNames.of(self.row)) | fields),
            caption=fields.get("caption", self.row.caption),
        )
        return Response(AttachmentSerializer(self.row).data)

    def delete(self, request: Request, pk: int) -> Response:
        attachment_delete(attachment=self.row, actor=self.actor)
        return Response(status=204)


class AttachmentFile(UploadFile):
    queryset = Attachment.objects.all()  # type: ignore[assignment]


class SystemFactsSerializer(serializers.ModelSerializer[SystemFacts]):
    host = shown()
    guest = shown(null=True)
    state = shown()

    class Meta:
        model = SystemFacts
        fields = ("id", *PLACE, "facts", "upload")


class TypedFactsSerializer(serializers.Serializer[Any]):
    host = label_name()
    guest = optional_label()
    state = label_name()
    facts = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=500),
        help_text='Such as {"mitigation.meltdown": "mitigated"}. A blank takes a fact away.',
    )


class FactsList(StudyView, generics.ListAPIView[SystemFacts]):
    queryset = _FACTS
    serializer_class = SystemFactsSerializer
    filterset_class = _by_place(SystemFacts)

    @extend_schema(request=TypedFactsSerializer, responses={201: SystemFactsSerializer, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Add to what was typed for a system in a state. Typed facts win over files."""
        fields = self.validated(TypedFactsSerializer)
        row = facts_set(
            study=self.study,
            actor=self.actor,
            labels=LabelNames.pick(fields),
            facts=fields["facts"],
        )
        return Response(SystemFactsSerializer(row).data, 201) if row.pk else Response(status=204)


class FactsDetail(RowView, generics.RetrieveAPIView[SystemFacts]):
    queryset = _FACTS
    serializer_class = SystemFactsSerializer

    def delete(self, request: Request, pk: int) -> Response:
        """Delete typed facts. Those from a file go with its upload."""
        facts_delete(facts=self.row, actor=self.actor)
        return Response(status=204)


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
