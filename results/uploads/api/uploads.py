from dataclasses import asdict
from typing import IO, Any

from django.core.files import File
from django.db import transaction
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base import rates
from benchsite.base.api.fields import optional_label, shown
from benchsite.base.api.filters import NameFilter, by_id, filter_set
from benchsite.base.api.views import AnyAccept
from benchsite.base.errors import Refusal, cut_off
from benchsite.base.storage import FORM_OVERHEAD, new_spool, spool_of
from results.labels.labelling import LABEL_MODELS, LabelNames
from results.models import Member, Upload
from results.studies.api.views import RowView, StudyView
from results.uploads import downloads
from results.uploads.correcting.doubts import check_settlements
from results.uploads.edits import upload_answer, upload_create, upload_delete, upload_relabel
from results.uploads.labelling.corrections import labels_in_effect
from results.uploads.members import unless_contradicted
from results.uploads.preview.offering import checked_pattern
from results.uploads.status import counts_of, overall_status, why_nothing_was_read
from results.uploads.storing import check_size

UPLOADS = Upload.objects.select_related("study", *LABEL_MODELS)


UploadFilter = filter_set(
    Upload,
    "status",
    "tool",
    "sha256",
    "in_doubt",
    "kind",
    archive=by_id("archive"),
    **{name: NameFilter(name) for name in ("host", "guest", "state", "load", "target")},
)


class QuestionSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="The key to give in `answers`.")
    text = serializers.CharField()
    choices = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()), help_text="[answer, label]"
    )


class NoticeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="Its kind, such as cut_short or left_out.")
    text = serializers.CharField()
    subject = serializers.CharField(allow_blank=True, help_text="The job, sheet or file concerned.")
    doubt = serializers.CharField(
        allow_null=True,
        help_text="Where it puts values in doubt: open, or how that was settled. To settle it, "
        "give the answer `doubt_CODE` as count or leave_out.",
    )


class MemberCountsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    pending = serializers.IntegerField()
    parsed = serializers.IntegerField()
    needs_input = serializers.IntegerField()
    failed = serializers.IntegerField()
    left_out = serializers.IntegerField(help_text="Could not be unpacked. Not part of the total.")
    passed_over = serializers.IntegerField(help_text="No results. Not part of the total.")


class UploadSerializer(serializers.ModelSerializer[Upload]):
    study = shown("study.slug")
    host = shown(null=True)
    guest = shown(null=True)
    state = shown(null=True)
    load = shown(null=True)
    target = shown(null=True)
    question = QuestionSerializer(read_only=True, allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)
    notices = NoticeSerializer(many=True, read_only=True, help_text="The warnings, with codes.")
    answers = serializers.JSONField(source="settings", read_only=True)
    members = serializers.SerializerMethodField(help_text="For an archive: how its files stand.")

    class Meta:
        model = Upload
        fields = (
            "id", "status", "error", "warnings", "notices", "in_doubt", "question", "study",
            "filename", "size", "sha256", *LABEL_MODELS, "answers", "tool", "parser",
            "parser_version", "value_count", "changes", "archive", "members", "created_at",
            "parsed_at", "kind",
        )  # fmt: skip

    @extend_schema_field(MemberCountsSerializer(allow_null=True))
    def get_members(self, upload: Upload) -> Any:
        if not upload.is_archive:
            return None
        counts, left_out = counts_of(upload.files.all()), upload.members.exclude(problem="")
        others = upload.members.filter(upload__kind=Upload.Kind.OTHER)
        apart = {"left_out": left_out.count(), "passed_over": others.count()}
        return {"total": counts.total, **counts._asdict(), **apart}

    def to_representation(self, upload: Upload) -> dict[str, Any]:
        status = overall_status(upload)
        shown = super().to_representation(upload)
        if status != upload.status and status in (Upload.Status.NEEDS_INPUT, Upload.Status.FAILED):
            shown["error"] = why_nothing_was_read(upload, status)
        return shown | {
            "status": status,
            "parser": upload.kind if upload.is_archive else upload.parser,
        }


class LabelsSerializer(serializers.Serializer[Any]):
    host = optional_label()
    guest = optional_label()
    state = optional_label()
    load = optional_label()
    target = optional_label()


class UploadQuerySerializer(LabelsSerializer):
    filename = serializers.CharField(required=False, help_text="The name to keep the file under.")
    pattern = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=500,
        help_text="For a ZIP or tar file: where its paths hold labels, as in {state}/{host}/*.",
    )


class NewUploadSerializer(UploadQuerySerializer):
    file = serializers.FileField(allow_empty_file=True)


class UploadChangeSerializer(LabelsSerializer):
    answers = serializers.DictField(required=False, help_text="By the question's code.")


# Building their fields anew would be a seventh of an upload's cost.
_RAW_QUERY, _RECEIPT = UploadQuerySerializer(), UploadSerializer()


class UploadList(StudyView, generics.ListAPIView[Upload]):
    queryset = UPLOADS.exclude(kind=Upload.Kind.ARCHIVE, status=Upload.Status.PARSED)
    serializer_class = UploadSerializer
    filterset_class = UploadFilter
    parser_classes = (MultiPartParser,)

    @extend_schema(
        parameters=[UploadQuerySerializer],
        request={
            "multipart/form-data": NewUploadSerializer,
            "application/octet-stream": OpenApiTypes.BINARY,
        },
        responses={202: UploadSerializer, 200: UploadSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Upload a tool's output, as a multipart `file` or as the raw body.

        Unknown labels are created. The same bytes with the same labels give 200 and the earlier
        upload. A ZIP or tar file becomes one upload per file, and is `parsed` once they all have
        been read; the list then shows those files in its place.
        """
        rates.spend("upload", str(self.actor.pk))
        content, fields = self.received(request)
        with content:
            if pattern := fields.get("pattern"):
                checked_pattern(pattern)
            filename, labels = fields.get("filename") or content.name or "", LabelNames.pick(fields)
            upload, created = upload_create(
                study=self.study,
                actor=self.actor,
                content=content,
                filename=filename,
                labels=unless_contradicted(labels, filename) if "/" in filename else labels,
                answers={"pattern": pattern} if pattern else None,
            )
        return Response(_RECEIPT.to_representation(upload), 202 if created else 200)

    def received(self, request: Request) -> tuple[File[Any], dict[str, Any]]:
        length = request.META.get("CONTENT_LENGTH", "")
        check_size(int(length) - FORM_OVERHEAD if length.isdecimal() else 0)
        query = request.query_params.dict()
        if request.content_type.startswith("multipart/"):
            fields = self.validated(NewUploadSerializer, query | request.data.dict())  # type: ignore[attr-defined]
            return fields["file"], fields
        fields = _RAW_QUERY.run_validation(query)
        if "filename" not in fields:
            raise Refusal(
                "Send the file as the multipart field 'file', or as the body with ?filename=NAME.",
                field="filename",
            )
        return raw_body(request), fields


def raw_body(request: Request) -> File[Any]:
    length = request.META.get("CONTENT_LENGTH", "")
    size = int(length) if length.isdecimal() else 0
    check_size(size)
    return File(_spooled(request.stream, size), "upload")


def _spooled(stream: Any, length: int) -> IO[bytes]:
    spool = spool_of(stream) if stream else new_spool()
    if spool.tell() < length:
        spool.close()
        raise cut_off()
    return spool


class UploadDetail(RowView, generics.RetrieveAPIView[Upload]):
    queryset = UPLOADS
    serializer_class = UploadSerializer

    @extend_schema(request=UploadChangeSerializer, responses={202: UploadSerializer})
    @transaction.atomic
    def patch(self, request: Request, pk: int) -> Response:
        """Relabel an upload or answer its question. It is then read again."""
        fields = self.validated(UploadChangeSerializer)
        before = labels_in_effect(self.row)
        if answers := fields.pop("answers", None):
            check_settlements(answers)
            upload_answer(upload=self.row, actor=self.actor, answers=answers)
        if fields:
            labels = LabelNames.pick(asdict(before) | fields)
            upload_relabel(upload=self.row, actor=self.actor, labels=labels)
        return Response(UploadSerializer(self.row).data, 202)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete an upload, its stored file and its values."""
        upload_delete(upload=self.row, actor=self.actor)
        return Response(status=204)


class ArchiveMemberSerializer(serializers.ModelSerializer[Member]):
    outcome = serializers.ChoiceField(Member.Outcome.choices, read_only=True)

    class Meta:
        model = Member
        fields = ("path", "outcome", "problem", "upload", "attachment")


class UploadMembers(RowView):
    queryset = Upload.objects.all()

    @extend_schema(responses=ArchiveMemberSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Each file in an archive, and what became of it."""
        page = self.paginate_queryset(self.row.members.select_related("upload", "attachment"))
        return self.get_paginated_response(ArchiveMemberSerializer(page, many=True).data)


class UploadFile(RowView):
    queryset = Upload.objects.all()
    content_negotiation_class = AnyAccept

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> FileResponse:
        """The original bytes."""
        return downloads.original(self.row)
