from typing import Any

from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.fields import optional_text, optional_texts, shown
from benchsite.base.api.views import AnyAccept, link
from results.models import Role, SavedReport, ShareLink
from results.models.reports import MOST_RECOMMENDATION
from results.reports import downloads, publishing, share_links
from results.reports.asking import asked_in
from results.reports.brief import SECTIONS
from results.reports.choices import choices_of, chosen, options_of, report_choose, report_logo_set
from results.reports.forms import FORMS
from results.studies.api.views import GuardedView, RowView, StudyView

SAVED = SavedReport.objects.select_related("study")


class ReportChoicesSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(
        max_length=200, allow_blank=True, required=False, help_text="Blank takes the study's name."
    )
    recommendation = serializers.CharField(
        max_length=MOST_RECOMMENDATION, allow_blank=True, required=False
    )
    states = optional_texts("Those to compare with the baseline, by name.")
    systems = optional_texts("By name: `Host` or `Host / Guest`.")
    sections = serializers.ListField(child=serializers.ChoiceField(list(SECTIONS)), required=False)
    has_logo = serializers.BooleanField(read_only=True)


class ReportQuerySerializer(serializers.Serializer[Any]):
    baseline = optional_text("By name. By default the study's baseline.")
    candidate = optional_text("By name. By default every other state, or a history's newest.")
    group_by = optional_text("An attribute, or '-' for none. By default a fleet's usual one.")
    attribute = optional_text("Only the systems that have it, as in 'model:R650'.")


def _asked(view: GuardedView) -> dict[str, str]:
    return asked_in(view.validated(ReportQuerySerializer, view.request.query_params.dict()))


class ReportLogoSerializer(serializers.Serializer[Any]):
    logo = serializers.FileField(help_text="PNG, JPEG, GIF or WebP.")


class SavedReportSerializer(serializers.ModelSerializer[SavedReport]):
    study = shown("study.slug")
    published = serializers.BooleanField(read_only=True)
    files = serializers.SerializerMethodField(help_text="Where to get each form.")

    class Meta:
        model = SavedReport
        fields = read_only_fields = (
            "id", "study", "published", "status", "progress", "error", "title", "answer", "author",
            "created_at", "files",
        )  # fmt: skip

    def get_files(self, saved: SavedReport) -> dict[str, str]:
        forms = FORMS if saved.published else [saved.draft_form]
        return {
            form: self.context["request"].build_absolute_uri(
                reverse(f"api:saved-report-{form}", args=[saved.pk])
            )
            for form in forms
        }


class ShareLinkSerializer(serializers.ModelSerializer[ShareLink]):
    url = serializers.SerializerMethodField()
    status = serializers.ChoiceField(["active", "expired", "revoked"], read_only=True)

    class Meta:
        model = ShareLink
        fields = read_only_fields = (
            "id", "report", "url", "status", "label", "author", "created_at", "expires_at",
            "revoked_at",
        )  # fmt: skip

    def get_url(self, row: ShareLink) -> str:
        return link(self.context["request"], reverse("shared-report", args=[row.token]))


class NewShareLinkSerializer(serializers.ModelSerializer[ShareLink]):
    days = serializers.IntegerField(
        min_value=1,
        max_value=share_links.MOST_DAYS,
        allow_null=True,
        default=share_links.DEFAULT_DAYS,
        help_text="Until it expires. Null never expires.",
    )

    class Meta:
        model = ShareLink
        fields = ("label", "days")


class _FileView(GuardedView):
    """Answers with its own form, whatever the request accepts."""

    form = ""
    content_negotiation_class = AnyAccept

    def file_or_progress(self, saved: SavedReport) -> HttpResponseBase:
        if not saved.is_pending:
            return downloads.saved_file(saved, self.form)
        body = SavedReportSerializer(saved, context={"request": self.request}).data
        location = reverse(f"api:saved-report-{self.form}", args=[saved.pk])
        headers = {"Location": self.request.build_absolute_uri(location), "Retry-After": "1"}
        return Response(body, 202, headers=headers)


def file_view(view: type[_FileView], form: str) -> Any:
    media_type = FORMS[form].content_type.partition(";")[0]
    responses = {(200, media_type): OpenApiTypes.BINARY, 202: SavedReportSerializer}
    own = type(f"{view.__name__}{form.title()}", (view,), {"form": form})
    return extend_schema(responses=responses, tags=["reports"])(own).as_view()  # type: ignore[attr-defined]


class DraftFile(_FileView, StudyView):
    @extend_schema(parameters=[ReportQuerySerializer])
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The management report of the study as it is now.

        A large study answers 202 with a `Location`, which answers 202 until it has the file.
        """
        draft = publishing.report_draft(
            study=self.study, actor=self.actor, form=self.form, asked=_asked(self)
        )
        if isinstance(draft, bytes):
            return downloads.draft_file(self.study, self.form, draft)
        return self.file_or_progress(draft)


class SavedFile(_FileView, RowView):
    queryset = SAVED

    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """A form of a published report or of a large draft, or 202 while it is being made."""
        return self.file_or_progress(self.row)


class ChoicesView(StudyView):
    serializer_class = ReportChoicesSerializer

    def get(self, request: Request, slug: str) -> Response:
        """What the author chose for the report."""
        choices = choices_of(self.study)
        texts = {"title": choices.title, "recommendation": choices.recommendation}
        picked = chosen(choices, options_of(self.study))
        return Response({**texts, **picked, "has_logo": bool(choices.logo)})

    def patch(self, request: Request, slug: str) -> Response:
        fields = self.validated(ReportChoicesSerializer)
        report_choose(study=self.study, actor=self.actor, **fields)
        return self.get(request, slug)


class LogoView(StudyView):
    serializer_class = ReportLogoSerializer
    parser_classes = (MultiPartParser,)

    @extend_schema(responses={204: None})
    def put(self, request: Request, slug: str) -> Response:
        file = self.validated(ReportLogoSerializer)["logo"]
        report_logo_set(study=self.study, actor=self.actor, file=file)
        return Response(status=204)

    def delete(self, request: Request, slug: str) -> Response:
        report_logo_set(study=self.study, actor=self.actor, file=None)
        return Response(status=204)


class PublishedList(StudyView, generics.ListAPIView[SavedReport]):
    queryset = SAVED.filter(draft_form="")
    serializer_class = SavedReportSerializer

    @extend_schema(
        parameters=[ReportQuerySerializer],
        request=None,
        responses=dict.fromkeys((201, 202), SavedReportSerializer),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Publish: freeze the report as it is now, in every form. A large study answers 202."""
        saved = publishing.report_publish(study=self.study, actor=self.actor, asked=_asked(self))
        location = request.build_absolute_uri(reverse("api:saved-report", args=[saved.pk]))
        status = 202 if saved.is_pending else 201
        return Response(self.get_serializer(saved).data, status, headers={"Location": location})


class SavedDetail(RowView, generics.RetrieveAPIView[SavedReport]):
    queryset = SAVED
    serializer_class = SavedReportSerializer
    write_role = Role.OWNER

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a published report, its files and its share links."""
        publishing.report_delete(saved=self.row, actor=self.actor)
        return Response(status=204)


class _SharingView(RowView):
    serializer_class = ShareLinkSerializer
    write_role = Role.VIEWER  # The sharing rule below is the stricter one.

    def check_permissions(self, request: Any) -> None:
        super().check_permissions(request)
        share_links.require_sharing(self.row.study, request.user)


class LinkList(_SharingView):
    queryset = SAVED

    @extend_schema(responses=ShareLinkSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        page = self.get_serializer(self.paginate_queryset(self.row.links.all()), many=True)
        return self.get_paginated_response(page.data)

    @extend_schema(request=NewShareLinkSerializer, responses={201: ShareLinkSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Make a link with which anyone can read this published report, and nothing else."""
        fields = self.validated(NewShareLinkSerializer)
        row = share_links.link_create(report=self.row, actor=self.actor, **fields)
        return Response(self.get_serializer(row).data, 201)


class LinkDetail(_SharingView):
    queryset = ShareLink.objects.select_related("study", "report")

    def delete(self, request: Request, pk: int) -> Response:
        """Revoke a link, at once and for good."""
        share_links.link_revoke(link=self.row, actor=self.actor)
        return Response(status=204)
