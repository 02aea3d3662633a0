"""Jobs that are not queued yet: checked, and with an estimate to show first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchsite.base.errors import Refusal
from benchsite.base.names import key_of, storable
from results.labels.labelling import checked_name
from results.models import Study
from results.models.labels import DEFAULT_LOAD
from runners.agent.benchmarks import BENCHMARKS, DEFINITIONS, LOADS
from runners.agent.endpoint import Endpoint
from runners.agent.errors import InvalidSettings
from runners.agent.settings import Settings
from runners.agents.lookups import agent_named
from runners.jobs.lookups import measuring_jobs
from runners.models import Agent, Job, Plan

MOST_JOBS = 2000
_FILL_MB_PER_SECOND = 200
_HANDOVER_SECONDS = 6


@dataclass(frozen=True, slots=True)
class Task:
    """A benchmark or load, with all its settings, for one agent."""

    agent: Agent
    benchmark: str
    settings: Settings

    @classmethod
    def checked(cls, agent: Agent, benchmark: str, given: object) -> "Task":
        try:
            settings = DEFINITIONS[benchmark].validate(given)
        except InvalidSettings as error:
            raise Refusal(storable(str(error)), field="settings") from None
        for name, section in (("folder", "folders"), ("device", "devices"), ("name", "commands")):
            allowed = agent.offer.get(section)
            if settings.get(name) and allowed is not None and settings[name] not in allowed:
                raise Refusal(
                    f"'{settings[name]}' is not among the {section} in the agent.ini of {agent} "
                    f"({', '.join(allowed) or 'it has none'}).",
                    field="settings",
                )
        if settings.get("folder") == "default":
            settings["folder"] = ""
        return cls(agent, benchmark, settings)

    @classmethod
    def of(cls, job: Job) -> "Task":
        """The same again, for whichever agent the job's system has now."""
        agent = job.agent
        if agent.revoked_at:
            guest = agent.guest.name if agent.guest else None
            agent = agent_named(job.study, agent.host.name, guest)
        return cls.checked(agent, job.benchmark, job.settings)

    @property
    def tool_name(self) -> str:
        return DEFINITIONS[self.benchmark].name

    @property
    def description(self) -> str:
        return DEFINITIONS[self.benchmark].describe(self.settings)

    @property
    def file_size(self) -> str:
        """Blank for a benchmark that tests no storage."""
        size_mb = BENCHMARKS[self.benchmark].tested_mb(self.settings)
        return f"{size_mb:,} MB" if size_mb else ""

    @property
    def preparing_seconds(self) -> float:
        size_mb = DEFINITIONS[self.benchmark].data_mb(self.settings)
        return _HANDOVER_SECONDS + size_mb / _FILL_MB_PER_SECOND


def _check_server(task: Task, server: Agent | None) -> None:
    if bool(server) != bool(BENCHMARKS[task.benchmark].server):
        need = "takes no server" if server else "needs a server: name another enrolled machine"
        raise Refusal(f"{task.tool_name} {need}.", field="server")
    if not server:
        return
    if server == task.agent:
        raise Refusal(f"{server} cannot be its own server. Choose two machines.", field="server")
    if not (listen := server.offer.get("listen")):
        raise Refusal(
            f"{server} may not be a server. Its owner can allow that with 'listen' under [iperf3] "
            "in its agent.ini.",
            field="server",
        )
    names = {agent.facts.get("machine") for agent in (task.agent, server)}
    if Endpoint.parse(listen).is_loopback and len(names) > 1:
        raise Refusal(
            f"{server} listens only on {listen}, which {task.agent} cannot reach.", field="server"
        )


@dataclass(frozen=True, slots=True)
class Order:
    task: Task
    load: str = DEFAULT_LOAD
    generators: Sequence[Task] = ()
    target: str = ""
    repetitions: int = 1
    warmup_runs: int = 0
    timeout_seconds: int = 0
    server: Agent | None = None

    def __post_init__(self) -> None:
        _check_server(self.task, self.server)
        agents = [one.agent for one in (self.task, *self.others)]
        if len(set(agents)) < len(agents):
            raise Refusal(
                "A machine runs one job at a time: it can make one load or be one server, and not "
                "while it is being measured. Choose other agents.",
                field="generators",
            )
        if key_of(checked_name(self.load, "load")) == key_of(DEFAULT_LOAD) and self.generators:
            raise Refusal(f"Give the load another name than {DEFAULT_LOAD}.", field="load")

    @classmethod
    def of(cls, job: Job, repetitions: int | None = None) -> "Order":
        return cls(
            Task.of(job),
            job.load.name,
            [Task.of(generator) for generator in job.load_makers],
            job.target.name if job.target else "",
            repetitions or job.repetitions,
            job.warmup_runs,
            job.timeout_seconds,
            Task.of(job.server).agent if job.server else None,
        )

    @property
    def others(self) -> list[Task]:
        """What other machines do meanwhile."""
        serving = BENCHMARKS[self.task.benchmark].server
        return [*self.generators, *([Task(self.server, serving, {})] if self.server else [])]

    @property
    def target_name(self) -> str:
        """Two folders, devices or servers must not pool as repetitions of one."""
        settings = self.task.settings
        return (
            self.target
            or settings.get("device")
            or settings.get("folder")
            or str(self.server or "")
        )

    @property
    def seconds(self) -> float:
        task = self.task
        one_run = BENCHMARKS[task.benchmark].seconds(task.settings)
        one_run = task.agent.offer.get("commands", {}).get(task.settings.get("name"), one_run)
        load = max((one.preparing_seconds for one in self.others), default=0)
        runs = self.warmup_runs + self.repetitions
        return float(load + task.preparing_seconds + runs * (one_run + 1))


@dataclass(frozen=True, slots=True)
class Draft:
    state: str
    orders: Sequence[Order]
    notes: Sequence[str] = ()
    together: bool = False
    extending: Plan | None = None  # The plan that it tops up.

    @property
    def runs(self) -> int:
        return sum(order.repetitions for order in self.orders)

    @property
    def seconds(self) -> int:
        """Hosts work side by side, and each takes its jobs in turn."""
        free_at: dict[object, float] = defaultdict(float)
        for order in self.orders:
            agents = [one.agent for one in (order.task, *order.others)]
            held = [agent.system if self.together else agent.host_id for agent in agents]
            ends_at = max(free_at[one] for one in held) + order.seconds
            free_at.update(dict.fromkeys(held, ends_at))
        return round(max(free_at.values(), default=0))

    def noting(self, notes: Sequence[str]) -> "Draft":
        return replace(self, notes=list(dict.fromkeys([*self.notes, *notes])))


def usual_generators(study: Study, load: str) -> list[Task]:
    """Who made this load the last time. A load that nobody has made is only a label."""
    under_load = measuring_jobs().filter(study=study, load__key=key_of(load))
    latest = under_load.filter(generators__benchmark__in=LOADS).order_by("id").last()
    return [Task.of(one) for one in latest.load_makers] if latest else []
