"""What a plan would run, and what a person should know before it does. Nothing here writes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchsite.errors import Refusal
from results.analysis.model import Filter
from results.models import Run, Study
from results.names import key_of
from results.selectors.analyses import analysis_of
from results.services.labelling import checked_name
from runners import selectors
from runners.agent.worker import REPETITIONS
from runners.models import Agent, Job, JobResult, JobStatus, Plan
from runners.orders import MOST_JOBS, Draft, Order, Task

_PATCH_LEVEL = ("os_build", "kernel", "microcode", "mitigation.")


@dataclass(frozen=True, slots=True)
class Test:
    benchmark: str
    settings: object
    target: str = ""


def usual_generators(study: Study, load: str) -> list[Task]:
    """Who made this load the last time. A load that nobody has made is only a label."""
    under_load = selectors.jobs().filter(study=study, load__key=key_of(load))
    latest = under_load.filter(generators__isnull=False).order_by("id").last()
    return [Task.of(one) for one in latest.generators.all()] if latest else []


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
    if len(agents) * len(loads) * len(tests) > MOST_JOBS:
        raise Refusal(f"That is over the limit of {MOST_JOBS:,} jobs in a plan. Split it.")
    orders, notes = [], []
    for load, generators in loads.items():
        if together and generators:
            notes.append(f"Under {load}, systems are measured in turn, as they share its makers.")
        for test in tests:
            for agent in dict.fromkeys(agents):
                others = [one for one in generators if one.agent != agent]
                if len(others) < len(generators):
                    effect = "is measured under the others' share" if others else "is not measured"
                    notes.append(f"{agent} makes {load} itself, so there it {effect}.")
                if others or not generators:
                    task = Task.checked(agent, test.benchmark, test.settings)
                    orders.append(Order(task, load, others, test.target, **counts))
    if not orders:
        raise Refusal("That leaves nothing to measure: each chosen system is making the load.")
    return with_cautions(study, Draft(checked_name(state, "state"), orders, notes, together))


def draft_repeat(plan: Plan, state: str) -> Draft:
    orders = [Order.of(job) for job in selectors.jobs().filter(plan=plan, top_up=False)]
    draft = Draft(checked_name(state, "state"), orders, together=plan.together)
    return with_cautions(plan.study, draft)


def draft_fill(plan: Plan) -> Draft:
    """The runs that the plan asked for, or that another state has, and this state lacks."""
    jobs = _jobs_in_state(plan)
    have = _counted_runs(plan, jobs) + _coming_runs(jobs)
    wanted = {job.recipe: job for job in jobs if job.plan_id == plan.pk and not job.top_up}
    asked = {job.cell for job in jobs if job.plan_id == plan.pk or have[job.recipe]}
    enrolled = selectors.current_agents(plan.study)
    for job in selectors.jobs().filter(study=plan.study, status=JobStatus.DONE).defer("log"):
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


def with_cautions(study: Study, draft: Draft) -> Draft:
    tasks = [task for order in draft.orders for task in (order.task, *order.generators)]
    notes = [
        f"The agent on {task.agent} is offline; its jobs will wait."
        for task in tasks
        if not task.agent.online
    ]
    for task in (order.task for order in draft.orders):
        if task.benchmark not in task.agent.offer.get("benchmarks", [task.benchmark]):
            notes.append(f"{task.agent} does not have {task.tool_name}, so those jobs will fail.")
    for agent in dict.fromkeys(order.task.agent for order in draft.orders):
        notes += _state_cautions(study, agent, draft.state)
    return draft.noting([*notes, *_size_cautions(study, draft)])


def _size_cautions(study: Study, draft: Draft) -> Iterator[str]:
    """The file's size is no part of a workload, so runs of two sizes would pool or pair."""

    def test(task: Task) -> tuple[Any, ...]:
        place = task.settings.get("folder"), task.settings.get("device")
        return task.agent.system, task.benchmark, task.description, place

    done = study.jobs.filter(parent=None, status=JobStatus.DONE).select_related("agent")
    earlier = (Task(job.agent, job.benchmark, job.settings) for job in done.defer("log"))
    sizes = {test(task): task.file_size for task in earlier}
    for task in (order.task for order in draft.orders):
        if (size := sizes.get(test(task))) and size != task.file_size:
            yield (
                f"{task.agent} last ran {task.tool_name} ({task.description}) on {size}, not "
                f"{task.file_size}. The size alone changes the result, so keep it the same."
            )


def _state_cautions(study: Study, agent: Agent, state: str) -> Iterator[str]:
    """A state is only a name, so check it against what the machine says of itself."""
    if changed := _changed_since(agent, _latest_run(study, agent, state)):
        yield f"{agent} has changed since its runs in {state} ({changed}). Is this a new state?"
        return
    latest = _latest_run(study, agent)
    if latest and latest.condition.state.key != key_of(state) and not _changed_since(agent, latest):
        yield (
            f"{agent} has the same build, microcode and mitigations as in its last run, in "
            f"{latest.condition.state}. Check that it is really in {state}."
        )


def _latest_run(study: Study, agent: Agent, state: str | None = None) -> Run | None:
    runs = study.runs.filter(host=agent.host, guest=agent.guest, excluded=False)
    runs = runs.filter(upload__in=JobResult.objects.filter(job__study=study).values("upload"))
    if state:
        runs = runs.filter(condition__state__key=key_of(state))
    return runs.select_related("condition__state").last()


def _changed_since(agent: Agent, run: Run | None) -> str:
    then = run.facts if run else {}
    return "; ".join(
        f"{name.replace('_', ' ')}: {then[name]}, now {value}"
        for name, value in agent.facts.items()
        if name.startswith(_PATCH_LEVEL) and then.get(name, value) != value
    )


def _top_up(plan: Plan, needed: Mapping[Job, int], notes: list[str]) -> Draft:
    orders: dict[tuple[Any, ...], Order] = {}
    for job, count in sorted(needed.items(), key=lambda item: item[0].pk):
        if count <= 0 or job.recipe in orders:
            continue
        order = Order.of(job, min(count, REPETITIONS.most))
        agent, state = order.task.agent, plan.state.name
        if changed := _changed_since(agent, _latest_run(plan.study, agent, state)):
            notes.append(f"{agent} is left out: it is no longer in {state} ({changed}).")
        else:
            orders[job.recipe] = order
    draft = Draft(plan.state.name, list(orders.values()), notes, plan.together)
    return with_cautions(plan.study, draft)


def _jobs_in_state(plan: Plan) -> list[Job]:
    return list(selectors.jobs().filter(study=plan.study, state=plan.state).defer("log"))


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
