"""The curves of a study's sweeps."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.fields import number, optional_text, shown
from results.analysis.sweeps.axes import AXES
from results.datasets.api.views import AnalysisView, FilterSerializer
from results.datasets.questions import analysis_for, question_for


class SweepQuerySerializer(FilterSerializer):
    axis = serializers.ChoiceField(list(AXES), required=False, help_text="The swept number.")
    metric = optional_text("A key, such as `read_iops`.")
    state = optional_text()


class SweepPointSerializer(serializers.Serializer[Any]):
    x = serializers.IntegerField(help_text="A block size is in bytes.")
    value = number()


class CurveSerializer(serializers.Serializer[Any]):
    host = shown("sweep.system.host")
    guest = shown("sweep.system.guest", null=True)
    load = shown("sweep.load")
    target = shown("sweep.target", null=True)
    tool = shown("metric.tool")
    state = shown()
    metric = shown("metric.key")
    unit = shown("metric.unit")
    axis = shown("sweep.axis.name")
    fixed = serializers.DictField(source="sweep.fixed", help_text="Named as in `workloads/`.")
    points = SweepPointSerializer(many=True, help_text="By rising `x`.")


class SweepsView(AnalysisView):
    serializer_class = CurveSerializer

    @extend_schema(parameters=[SweepQuerySerializer], responses=CurveSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """A curve for each state and metric, where three or more workloads differ in a number."""
        query = self.validated(SweepQuerySerializer, request.query_params.dict())
        axis = query.pop("axis", None)
        analysis = analysis_for(self.study, query)
        return self.listed(
            analysis.sweeps().curves(question_for(analysis.dataset, query).where, axis)
        )
