"""Reading files again, and the options that they are read by."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from results.parsers.tools.loginvsi.weights import in_force
from results.studies.api.views import StudyView
from results.uploads.correcting.options import vsi_weights_set
from results.uploads.correcting.rereading import last_rereading, uploads_reread
from results.uploads.status import files_of
from results.uploads.worker.outdated import outdated


class RereadChoiceSerializer(serializers.Serializer[Any]):
    outdated = serializers.BooleanField(
        default=False, help_text="Only failed files and those read by an earlier parser version."
    )


class RereadFileSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    filename = serializers.CharField()
    changes = serializers.DictField()


class RereadingSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    pending = serializers.IntegerField()
    same = serializers.IntegerField()
    unread = serializers.IntegerField(help_text="Still failed, or still waiting for an answer.")
    different = RereadFileSerializer(many=True)
    outdated = serializers.IntegerField(help_text="Files that an upgrade may read differently.")


class Reread(StudyView):
    @extend_schema(responses=RereadingSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What changed when files were last read again."""
        return Response(RereadingSerializer(last_rereading(self.study)).data)

    @extend_schema(request=RereadChoiceSerializer, responses={202: RereadingSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Read the study's stored files again. People's edits stay."""
        chosen = outdated if self.validated(RereadChoiceSerializer)["outdated"] else files_of
        uploads_reread(study=self.study, actor=self.actor, uploads=chosen(self.study))
        return Response(RereadingSerializer(last_rereading(self.study)).data, 202)


class ReadingOptionsSerializer(serializers.Serializer[Any]):
    vsi_weights = serializers.DictField(
        child=serializers.FloatField(), help_text="By timer, over the defaults; 0 leaves one out."
    )


class ReadingOptions(StudyView):
    serializer_class = ReadingOptionsSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The weights by which VSImax is estimated from Login VSI's raw timers."""
        return Response({"vsi_weights": in_force(self.study.reading_options)})

    def put(self, request: Request, slug: str) -> Response:
        """Set the weights. The study's Login VSI files are read again."""
        weights = self.validated(ReadingOptionsSerializer)["vsi_weights"]
        vsi_weights_set(study=self.study, actor=self.actor, weights=weights)
        return self.get(request, slug)
