"""The pre/post answer: pairs and their summaries."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.fields import number, number_pair, optional_text, shown, texts
from results.analysis.claims import Claim
from results.analysis.model import Axis, Cell, Summary, Verdict
from results.analysis.unread import while_reading
from results.datasets.api.views import AnalysisView, StatesQuerySerializer
from results.datasets.unread import PENDING, as_any_state, catch_up


class ComparisonQuerySerializer(StatesQuerySerializer):
    axis = serializers.ChoiceField(
        get_args(Axis),
        required=False,
        help_text="What the two sides differ in: the state by default. A system is 'HOST' or "
        "'HOST / GUEST'.",
    )
    state = optional_text("Where the axis is not the state.")


class RowQuerySerializer(ComparisonQuerySerializer):
    metric = optional_text("By key.")
    verdict = serializers.ChoiceField(get_args(Verdict), required=False)


class SummaryQuerySerializer(ComparisonQuerySerializer):
    group_by = optional_text("An attribute: a row for each of its values, load and category.")


class SideSerializer(serializers.Serializer[Cell]):
    n = serializers.IntegerField()
    value = number("The geometric mean of the runs.")
    lower_bound = serializers.BooleanField()
    runs = serializers.ListField(source="stored_run_ids", child=serializers.IntegerField())


class JudgedSerializer(serializers.Serializer[Any]):
    host = shown("system.host", null=True)
    guest = shown("system.guest", null=True)
    members = serializers.SerializerMethodField(help_text="How many systems a total sums.")
    state = shown()
    load = shown()
    target = shown(null=True)
    interval_pct = number_pair()
    verdict = serializers.ChoiceField(get_args(Verdict))
    evidence = serializers.CharField(allow_null=True, help_text="repeated or single_run.")
    runs_needed = serializers.IntegerField(allow_null=True)
    notes = texts()

    def get_members(self, judged: Any) -> int | None:
        return (judged.system.members or None) if judged.system else None


class PairSerializer(JudgedSerializer):
    tool = shown("metric.tool")
    workload = shown("workload.label", null=True)
    metric = shown("metric.key")
    label = shown("metric.label")
    unit = shown("metric.unit")
    better = shown("metric.better")
    category = shown("metric.category")
    kind = shown("metric.kind")
    role = shown("metric.role")
    estimate = serializers.BooleanField(source="metric.estimate")
    baseline = SideSerializer(allow_null=True, help_text="Null where there is no value.")
    candidate = SideSerializer(allow_null=True)
    change_pct = number("With its true sign.")
    ratio = number()
    bound = serializers.CharField(allow_null=True, help_text="at_least or at_most change_pct.")

    def to_representation(self, row: Any) -> dict[str, Any]:
        data = super().to_representation(row)
        untested = [s for s in ("baseline", "candidate") if data[s] and data[s]["value"] is None]
        return data | dict.fromkeys(untested)


class PartSerializer(serializers.Serializer[Claim]):
    kind = shown("source")
    label = shown()
    change_pct = serializers.FloatField(source="pct", allow_null=True, help_text="As it is said.")
    performance_pct = number("Below zero is worse.")
    verdict = serializers.ChoiceField(get_args(Verdict))


class SummarySerializer(JudgedSerializer):
    tool = shown(null=True)
    category = shown(null=True)
    kind = shown()
    attributes = serializers.DictField(child=serializers.CharField(), help_text="With group_by.")
    systems = serializers.IntegerField()
    pairs = serializers.IntegerField()
    performance_pct = number("Below zero is worse.")
    from_headline = serializers.BooleanField()
    left_out = serializers.SerializerMethodField()
    parts = PartSerializer(
        many=True, help_text="What the average would hide, worst first. The verdict is the first's."
    )

    def get_left_out(self, summary: Any) -> dict[str, int]:
        return asdict(summary.left_out)


class ComparisonView(AnalysisView):
    serializer_class = PairSerializer

    @extend_schema(parameters=[RowQuerySerializer], responses=PairSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every pair of cells, worst first, with the sides' names and a count of each verdict."""
        analysis, baseline, candidate, where, axis = self.question(RowQuerySerializer)
        found = analysis.comparison(baseline, candidate, where, axis=axis)
        return self.listed(
            found.rows,
            baseline=found.baseline,
            candidate=found.candidate,
            threshold_pct=found.threshold_pct,
            verdicts=dict(found.counts),
            by_chance=found.by_chance,
        )


class SummaryView(AnalysisView):
    serializer_class = SummarySerializer

    @extend_schema(parameters=[SummaryQuerySerializer], responses=SummarySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The geometric mean of each group's primary metrics, and the study's answer in words."""
        queued = catch_up(self.study, PENDING)
        analysis, baseline, candidate, where, axis = self.question(SummaryQuerySerializer)
        found: Sequence[Summary]
        if name := request.query_params.get("group_by", "").strip():
            groups = analysis.grouped(name, baseline, candidate, where, axis=axis)
            found = [each for each in groups if each.pairs]
        else:
            found = analysis.averages(baseline, candidate, where, axis=axis)
        answer = analysis.answer(baseline, candidate, where, axis=axis)
        queued = as_any_state(queued, self.study, analysis.dataset.baseline)
        answer = while_reading(answer, analysis.lacking(queued, baseline, candidate, where, axis))
        apart = analysis.mismatch().settings
        return self.listed(
            found,
            answer=answer.text,
            verdict=answer.verdict,
            compare_anyway={"compare_across": [*self.study.compare_across, *apart]}
            if apart
            else None,
        )
