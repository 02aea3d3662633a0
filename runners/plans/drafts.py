"""What a plan would run. Nothing here writes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from benchsite.base.errors import Refusal
from results.analysis.model import Filter
from results.datasets.analyses import analysis_of
from results.labels.labelling import checked_name
from results.models import Study
from runners.agent.worker import REPETITIONS
from runners.agents.lookups import current_agents
from runners.jobs.cautions import changed_since, latest_run, with_cautions
from runners.jobs.lookups import measuring_jobs
from runners.jobs.orders import MOST_JOBS, Draft, Order, Task
from runners.jobs.sweeps import each_point
from runners.models import Agent, Job, JobStatus, Plan


@dataclass(frozen=True, slots=True)
class Test:
    benchmark: str
    settings: object
    target: str = ""
    server: Agent | None = None


def draft_plan(
    study: Study,
    *,
    state: str,
    agents: Sequence[Agent],
    loads: Mapping[str, Sequence[Task]],
    tests: Sequence[Test],
    together: bool = False,
    **counts: int,
) -> Draft:
    tests = [replace(test, settings=point) for test in tests for point in each_point(test.settings)]
    if len(agents) * len(loads) * len(tests) > MOST_JOBS:
        raise Refusal(f"That is over the limit of {MOST_JOBS:,} jobs in a plan. Split it.")
    orders, notes = [], []
    for load, generators in loads.items():
        if together and generators:
            notes.append(f"Under {load}, systems are measured in turn, as they share its makers.")
        for test in tests:
            for agent in dict.fromkeys(agents):
                if agent == test.server:
                    notes.append(f"{agent} is the server of {test.benchmark}, and not its client.")
                    continue
                others = [one for one in generators if one.agent != agent]
                if len(others) < len(generators):
                    effect = "is measured under the others' share" if others else "is not measured"
                    notes.append(f"{agent} makes {load} itself, so there it {effect}.")
                if others or not generators:
                    task = Task.checked(agent, test.benchmark, test.settings)
                    orders.append(
                        Order(task, load, others, test.target, server=test.server, **counts)
                    )
    if not orders:
        raise Refusal(
            "That leaves nothing to measure: each chosen system makes the load or is the server."
        )
    return with_cautions(study, Draft(checked_name(state, "state"), orders, notes, together))


def draft_repeat(plan: Plan, state: str) -> Draft:
    orders = [Order.of(job) for job in measuring_jobs().filter(plan=plan, top_up=False)]
    draft = Draft(checked_name(state, "state"), orders, together=plan.together)
    return with_cautions(plan.study, draft)


def draft_fill(plan: Plan) -> Draft:
    """The runs that the plan asked for, or that another state has, and this state lacks."""
    jobs = _jobs_in_state(plan)
    have = _counted_runs(plan, jobs) + _coming_runs(jobs)
    wanted = {job.recipe: job for job in jobs if job.plan_id == plan.pk and not job.top_up}
    asked = {job.cell for job in jobs if job.plan_id == plan.pk or have[job.recipe]}
    enrolled = current_agents(plan.study)
    for job in measuring_jobs().filter(study=plan.study, status=JobStatus.DONE).defer("log"):
        if job.state_id != plan.state_id and job.cell not in asked and job.agent.system in enrolled:
            asked.add(job.cell)
            wanted[job.recipe] = job
    return _top_up(plan, {job: job.repetitions - have[key] for key, job in wanted.items()}, [])


def draft_settle(plan: Plan) -> Draft:
    """The runs that inconclusive rows need on this plan's side of the comparison."""
    jobs = _jobs_in_state(plan)
    own = {result.upload_id: j for j in jobs if j.plan_id == plan.pk for result in j.results.all()}
    analysis, state = analysis_of(plan.study), plan.state.name
    dataset, coming = analysis.dataset, _coming_runs(jobs)
    needed: dict[Job, int] = defaultdict(int)
    notes = []
    where = Filter(verdict="inconclusive", role=("headline", "primary"))
    for candidate in analysis.candidates:
        if state not in (dataset.baseline, candidate):
            continue
        for row in analysis.comparison(None, candidate, where).rows:
            here, there = (row.candidate, row.baseline)[:: 1 if state == candidate else -1]
            if not here or not there:
                continue
            job = next(
                filter(None, (own.get(dataset.runs[r].upload_id) for r in here.run_ids)), None
            )
            if job and not row.runs_needed:
                notes.append(f"More runs are unlikely to settle {row.title} on {job.agent}.")
            elif job and row.runs_needed:
                short = row.runs_needed - here.n - coming[job.recipe]
                needed[job] = max(needed[job], short)
                if there.n < row.runs_needed:
                    notes.append(
                        f"{there.state} needs more runs too. Add them from its own plan while "
                        "the machines are in that state."
                    )
    return _top_up(plan, needed, notes)


def _top_up(plan: Plan, needed: Mapping[Job, int], notes: list[str]) -> Draft:
    orders: dict[tuple[Any, ...], Order] = {}
    for job, count in sorted(_in_whole_rounds(plan, needed).items(), key=lambda item: item[0].pk):
        if count <= 0 or job.recipe in orders:
            continue
        order = Order.of(job, min(count, REPETITIONS.most))
        agent, state = order.task.agent, plan.state.name
        if changed := changed_since(agent, latest_run(plan.study, agent, state)):
            notes.append(f"{agent} is left out: it is no longer in {state} ({changed}).")
        else:
            orders[job.recipe] = order
    draft = Draft(plan.state.name, list(orders.values()), notes, plan.together, extending=plan)
    return with_cautions(plan.study, draft)


def _in_whole_rounds(plan: Plan, needed: Mapping[Job, int]) -> dict[Job, int]:
    """A member that ran again alone would have the storage to itself."""
    rounds: dict[object, int] = defaultdict(int)
    for job, count in needed.items():
        rounds[job.party] = max(rounds[job.party], count)
    members = measuring_jobs().filter(plan=plan, top_up=False).defer("log")
    return {**needed, **{job: rounds[job.party] for job in members if job.party}}


def _jobs_in_state(plan: Plan) -> list[Job]:
    return list(measuring_jobs().filter(study=plan.study, state=plan.state).defer("log"))


def _coming_runs(jobs: Sequence[Job]) -> Counter[tuple[Any, ...]]:
    coming: Counter[tuple[Any, ...]] = Counter()
    for job in jobs:
        if job.is_active and not job.stop_as:
            coming[job.recipe] += job.repetitions
    return coming


def _counted_runs(plan: Plan, jobs: Sequence[Job]) -> Counter[tuple[Any, ...]]:
    """Not what has since been deleted, excluded or relabelled."""
    runs = plan.study.runs.filter(condition__state=plan.state, excluded=False, duplicate_of=None)
    live = set(runs.values_list("upload", "host", "guest", "condition__load"))
    counted: Counter[tuple[Any, ...]] = Counter()
    for job in jobs:
        numbers = set()
        for result in job.results.all():
            if (key := (result.upload_id, *job.agent.system, job.load_id)) in live:
                live.remove(key)
                numbers.add(result.number)
        if not job.is_active or job.stop_as:
            counted[job.recipe] += len(numbers)
    return counted
