from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.base.api.fields import label_name, shown
from benchsite.base.errors import Refusal
from benchsite.base.names import key_of, tidy
from results.models import Study
from results.models.labels import DEFAULT_LOAD
from results.studies.api.views import GuardedView, RowView, StudyView
from runners.agent.worker import REPETITIONS, TIMEOUT, WARMUP_RUNS
from runners.agents.api import SystemSerializer
from runners.agents.lookups import agent_named
from runners.jobs import queueing
from runners.jobs.api import (
    COUNTS,
    TestSerializer,
    count_field,
    generators_field,
    generators_from,
    server_from,
)
from runners.jobs.lookups import plans_with_jobs
from runners.jobs.orders import Draft
from runners.models import JobStatus, Plan
from runners.plans import drafts


class DryRunSerializer(serializers.Serializer[Any]):
    dry_run = serializers.BooleanField(default=False, help_text="Only show what would be queued.")


class RepeatSerializer(DryRunSerializer):
    state = label_name()


class PlanLoadSerializer(serializers.Serializer[Any]):
    name = label_name()
    generators = generators_field()


class NewPlanSerializer(RepeatSerializer):
    systems = serializers.ListField(child=SystemSerializer(), min_length=1, max_length=500)
    benchmarks = serializers.ListField(child=TestSerializer(), min_length=1, max_length=100)
    loads = serializers.ListField(child=PlanLoadSerializer(), required=False, max_length=20)
    repetitions = count_field(REPETITIONS, default=3)
    warmup_runs = count_field(WARMUP_RUNS, default=1)
    timeout_seconds = count_field(TIMEOUT)
    together = serializers.BooleanField(default=False, help_text="Start all systems at once.")


class OrderSerializer(serializers.Serializer[Any]):
    host = shown("task.agent.host")
    guest = shown("task.agent.guest", null=True)
    load = serializers.CharField()
    benchmark = shown("task.benchmark")
    settings = serializers.DictField(source="task.settings")
    repetitions = serializers.IntegerField()


class DraftSerializer(serializers.Serializer[Any]):
    state = serializers.CharField()
    estimated_seconds = serializers.IntegerField(source="seconds")
    runs = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField(), help_text="Worth checking.")
    jobs = OrderSerializer(source="orders", many=True)


class StartedPlanSerializer(DraftSerializer):
    id = serializers.IntegerField()


class PlanSerializer(serializers.ModelSerializer[Plan]):
    study = shown("study.slug")
    state = shown()
    status = serializers.ChoiceField(JobStatus.choices, help_text="`done` if no gap is left.")
    counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="Its jobs, by status."
    )

    class Meta:
        model = Plan
        fields = ("id", "study", "state", "status", "counts", "together", "created_at")


_DRAFTED = {200: DraftSerializer, 202: StartedPlanSerializer}


def _answer(view: GuardedView, study: Study, draft: Draft, dry_run: bool) -> Response:
    if dry_run:
        return Response(DraftSerializer(draft).data)
    plan = queueing.plan_start(study=study, actor=view.actor, draft=draft)
    return Response({"id": plan.pk, **DraftSerializer(draft).data}, 202)


class PlanList(StudyView, generics.ListAPIView[Plan]):
    queryset = plans_with_jobs()
    serializer_class = PlanSerializer

    @extend_schema(request=NewPlanSerializer, responses=_DRAFTED)
    def post(self, request: Request, slug: str) -> Response:
        """Queue systems x loads x benchmarks for one state."""
        given, study = self.validated(NewPlanSerializer), self.study
        loads = given.get("loads") or [{"name": DEFAULT_LOAD}]
        if len({key_of(load["name"]) for load in loads}) < len(loads):
            raise Refusal("Give each load once, with all its generators.", field="loads")
        draft = drafts.draft_plan(
            study,
            state=given["state"],
            agents=[agent_named(study, s["host"], s.get("guest")) for s in given["systems"]],
            loads={one["name"]: generators_from(study, one["name"], one) for one in loads},
            tests=[
                drafts.Test(
                    one["benchmark"],
                    one["settings"],
                    tidy(one.get("target") or ""),
                    server_from(study, one),
                )
                for one in given["benchmarks"]
            ],
            **{name: given[name] for name in (*COUNTS, "together")},
        )
        return _answer(self, study, draft, given["dry_run"])


class PlanView(RowView):
    queryset = plans_with_jobs()


class PlanDetail(PlanView, generics.RetrieveAPIView[Plan]):
    serializer_class = PlanSerializer


class PlanRepeat(PlanView):
    @extend_schema(request=RepeatSerializer, responses=_DRAFTED)
    def post(self, request: Request, pk: int) -> Response:
        """Queue the same plan for another state."""
        given = self.validated(RepeatSerializer)
        draft = drafts.draft_repeat(self.row, given["state"])
        return _answer(self, self.row.study, draft, given["dry_run"])


class PlanFill(PlanView):
    @extend_schema(request=DryRunSerializer, responses=_DRAFTED)
    def post(self, request: Request, pk: int) -> Response:
        """Queue the runs that the plan asked for and the study lacks."""
        dry_run = self.validated(DryRunSerializer)["dry_run"]
        return _answer(self, self.row.study, drafts.draft_fill(self.row), dry_run)


class PlanSettle(PlanView):
    @extend_schema(request=DryRunSerializer, responses=_DRAFTED)
    def post(self, request: Request, pk: int) -> Response:
        """Queue the runs that inconclusive rows need in this plan's state."""
        dry_run = self.validated(DryRunSerializer)["dry_run"]
        return _answer(self, self.row.study, drafts.draft_settle(self.row), dry_run)


class PlanCancel(PlanView):
    @extend_schema(request=None, responses={202: PlanSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Cancel the plan's unfinished jobs."""
        queueing.plan_cancel(plan=self.row, actor=self.actor)
        return Response(PlanSerializer(self.queryset.get(pk=pk)).data, 202)
