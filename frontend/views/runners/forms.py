"""The forms for agents, jobs and plans. Their settings come from the benchmarks' definitions."""

import platform
import re
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from benchsite.base.names import MAX_LENGTH, tidy
from results.models import Study
from results.models.labels import DEFAULT_LOAD
from runners.agent import settings as kinds
from runners.agent.benchmarks import BENCHMARKS, LOADS
from runners.agent.benchmarks.base import Benchmark
from runners.agent.worker import REPETITIONS, TIMEOUT, WARMUP_RUNS
from runners.agents.lookups import current_agents, local_machine
from runners.jobs.cautions import with_cautions
from runners.jobs.orders import Draft, Order, Task, usual_generators
from runners.jobs.sweeps import SWEPT, each_point
from runners.models import Agent
from runners.plans import drafts

_EVERYDAY = (
    "seconds", "size_mb", "queue_depth", "folder", "name", "test", "suite", "protocol", "streams",
)  # fmt: skip
_SWEEP_HINTS = {"queue_depth": "1, 4, 16, 64", "threads": "1, 2, 4, 8", "block_kb": "4, 64, 1024"}
_JOB_SWEEP_HINTS = _SWEEP_HINTS | {"streams": "1, 2, 4, 8"}


def name_field(label: str, suggestions: str, hint: str = "", **options: Any) -> forms.CharField:
    widget = forms.TextInput({"list": suggestions, "placeholder": hint, "autocomplete": "off"})
    return forms.CharField(label=label, max_length=MAX_LENGTH, widget=widget, **options)


def number_field(setting: kinds.Number, initial: int | None = None) -> forms.IntegerField:
    return forms.IntegerField(
        label=setting.label,
        min_value=setting.least,
        max_value=setting.most,
        initial=initial or setting.default,
    )


class SweepField(forms.CharField):
    """One whole number, or several."""

    def __init__(self, setting: kinds.Number, **options: Any) -> None:
        super().__init__(label=setting.label, max_length=400, **options)
        self.one = number_field(setting)

    def clean(self, value: Any) -> Any:
        # In "1,024" the comma may group digits, and 24 was hardly meant.
        parts = re.findall(r"\d{1,3}(?:,0\d\d)+\b|[^\s,;]+", super().clean(value))
        numbers = [self.one.clean(part.replace(",", "")) for part in parts]
        if self.required and not numbers:
            raise forms.ValidationError("Give a number.")
        return numbers


def _boxes(label: str, choices: Sequence[tuple[Any, str]], **options: Any) -> forms.Field:
    widget = forms.CheckboxSelectMultiple({"class": "boxes"})
    return forms.MultipleChoiceField(label=label, choices=choices, widget=widget, **options)


class AgentForm(forms.Form):
    host = name_field("Host", "hosts", "such as HV-01")
    guest = name_field("Guest", "guests", required=False, help_text="Blank for the host itself.")

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        if local_machine():
            label = f"It is the portal's own machine ({platform.node()}), which needs no code"
            self.fields["local"] = forms.BooleanField(label=label, required=False)


class StateForm(forms.Form):
    state = name_field("State", "states", "such as After")


class _AgentsForm(forms.Form):
    def __init__(self, study: Study, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.study = study
        self.agents = {str(one.pk): one for one in current_agents(study).values()}
        self.online = [pk for pk, agent in self.agents.items() if agent.online]
        self.systems = [
            (pk, str(agent) if agent.online else f"{agent} (offline)")
            for pk, agent in self.agents.items()
        ]

    def offered(self, section: str) -> list[str]:
        names = (name for agent in self.agents.values() for name in agent.offer.get(section, ()))
        return list(dict.fromkeys(names))

    def add_server(self, *, required: bool) -> str:
        """Only machines whose owners allow it are offered. Returns the one that shows first."""
        servers = [(pk, name) for pk, name in self.systems if self.agents[pk].offer.get("listen")]
        choices = [("", "none")] * (not required or not servers) + servers
        self.fields["server"] = forms.ChoiceField(
            label="iperf3 server",
            choices=choices,
            required=required,
            help_text="A machine is listed once its agent.ini has 'listen' under [iperf3].",
        )
        return choices[0][0]

    def some(self, *names: str) -> list[forms.BoundField]:
        return [self[name] for name in names if name in self.fields]


class JobForm(_AgentsForm):
    state = name_field("State", "states", "such as Before")
    load = name_field("Load", "loads", DEFAULT_LOAD, required=False)
    target = name_field("Target", "targets", "The device's name", required=False)
    repetitions = number_field(REPETITIONS, 3)
    warmup_runs = number_field(WARMUP_RUNS)
    timeout_seconds = number_field(TIMEOUT)

    def __init__(
        self, study: Study, benchmark: Benchmark, preset: str, data: Any, typed: dict[str, Any]
    ) -> None:
        """`typed` is what the person had entered before choosing this benchmark or preset."""
        super().__init__(study, data, initial={**typed, **benchmark.presets.get(preset, {})})
        self.benchmark = benchmark
        clients = self.online
        if benchmark.server:
            server = self.add_server(required=True)
            clients = [pk for pk in clients if pk != server]
        self.fields["system"] = forms.ChoiceField(choices=self.systems, initial=clients[:1])
        for setting in benchmark.settings:
            if field := self._field(setting):
                self.fields[setting.name] = field

    @property
    def groups(self) -> dict[str, list[forms.BoundField]]:
        rest = [one.name for one in self.benchmark.settings if one.name not in _EVERYDAY]
        return {
            "where": self.some("system", "server", "state", "load"),
            "what": self.some("repetitions", *_EVERYDAY),
            "more": self.some(*rest, "target", "warmup_runs", "timeout_seconds"),
        }

    def draft(self) -> Draft:
        given = self.cleaned_data
        settings = {s.name: given[s.name] for s in self.benchmark.settings if s.name in given}
        load = tidy(given["load"]) or DEFAULT_LOAD
        agent, generators = self.agents[given["system"]], usual_generators(self.study, load)
        counts = given["repetitions"], given["warmup_runs"], given["timeout_seconds"]
        tasks = (Task.checked(agent, self.benchmark.id, point) for point in each_point(settings))
        server = self.agents.get(given.get("server", ""))
        orders = [
            Order(task, load, generators, tidy(given["target"]), *counts, server) for task in tasks
        ]
        return with_cautions(self.study, Draft(given["state"], orders))

    def _field(self, setting: kinds.Setting) -> forms.Field | None:
        if isinstance(setting, kinds.Number) and setting.name in SWEPT:
            example = _JOB_SWEEP_HINTS.get(setting.name)
            hint = f"For a sweep: {example}" if example else ""
            return SweepField(setting, initial=setting.default, help_text=hint)
        if isinstance(setting, kinds.Number):
            return number_field(setting)
        if isinstance(setting, kinds.Choice):
            choices = [(one, one) for one in setting.choices]
            return forms.ChoiceField(label=setting.label, choices=choices, initial=setting.default)
        if not isinstance(setting, kinds.Name):
            return forms.BooleanField(label=setting.label, required=False)
        names = [(name, name) for name in self.offered(setting.section) if name != "default"]
        if not names and not setting.required:
            return None
        blank = [("", "default" if setting is kinds.FOLDER else "none")] * (not setting.required)
        return forms.ChoiceField(
            label=setting.label,
            choices=blank + names,
            required=setting.required,
            help_text="" if names else "No machine's agent.ini has one yet.",
        )


class PlanForm(_AgentsForm):
    state = name_field(
        "State", "states", "such as Before", help_text="What the machines are in now."
    )
    repetitions = number_field(REPETITIONS, 3)
    warmup_runs = number_field(WARMUP_RUNS, 1)
    seconds = number_field(kinds.seconds(60))
    size_mb = number_field(kinds.SIZE)
    idle = forms.BooleanField(label="Idle: no load", required=False, initial=True)
    together = forms.BooleanField(label="Start all systems at once, for a total", required=False)

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(study, data)
        self.tests = self._tests()
        self.loads: dict[str, tuple[str, dict[str, str]]] = {
            "cpu-load": ("CPU load", {}),
            "disk-load": ("Disk load", {}),
            **{f"command-load-{name}": (name, {"name": name}) for name in self.offered("commands")},
        }
        self.fields["systems"] = _boxes("Systems to measure", self.systems, initial=self.online)
        tests = [(key, label) for key, (label, _, _) in self.tests.items()]
        self.fields["tests"] = _boxes("Benchmarks", tests)
        for setting in BENCHMARKS["fio"].settings:
            if isinstance(setting, kinds.Number) and setting.name in _SWEEP_HINTS:
                widget = forms.TextInput({"placeholder": f"such as {_SWEEP_HINTS[setting.name]}"})
                self.fields[setting.name] = SweepField(setting, required=False, widget=widget)
        if any(tool.server for _, tool, _ in self.tests.values()):
            self.add_server(required=False)
        if len(folders := self.offered("folders")) > 1:
            choices = [(name, name) for name in folders]
            self.fields["folders"] = _boxes("Folders to test", choices, initial=["default"])
        for key, (name, own) in self.loads.items():
            makers = [
                (pk, label)
                for pk, label in self.systems
                if not own or name in self.agents[pk].offer.get("commands", ())
            ]
            self.fields[key] = _boxes(f"{name}, made by", makers, required=False)

    @property
    def groups(self) -> dict[str, list[forms.BoundField]]:
        return {
            "where": self.some("systems", "together"),
            "what": self.some("tests", "folders", "server"),
            "amounts": self.some("repetitions", "warmup_runs", "seconds", "size_mb"),
            "sweeps": self.some(*_SWEEP_HINTS),
            "loads": self.some("idle", *self.loads),
        }

    def clean(self) -> None:
        if not any(self.cleaned_data.get(name) for name in ("idle", *self.loads)):
            self.add_error("idle", "Choose Idle, or the agents that make a load.")

    def draft(self) -> Draft:
        given = self.cleaned_data
        loads: dict[str, list[Task]] = {DEFAULT_LOAD: []} if given["idle"] else {}
        for key, (name, own) in self.loads.items():
            if given[key]:
                loads[name] = [self._generator(self.agents[pk], key, own) for pk in given[key]]
        return drafts.draft_plan(
            self.study,
            state=given["state"],
            agents=[self.agents[pk] for pk in given["systems"]],
            loads=loads,
            tests=[test for key in given["tests"] for test in self._per_folder(key)],
            together=given["together"],
            repetitions=given["repetitions"],
            warmup_runs=given["warmup_runs"],
        )

    def _tests(self) -> dict[str, tuple[str, Benchmark, dict[str, Any]]]:
        """The presets of the tools that some agent has; all of them until one has said."""
        tests = {}
        for tool in (
            BENCHMARKS[one] for one in self.offered("benchmarks") or BENCHMARKS if one in BENCHMARKS
        ):
            if tool.id == "command":
                for name in self.offered("commands"):
                    tests[f"command {name}"] = (f"Command: {name}", tool, {"name": name})
                continue
            for preset in tool.presets:
                label = f"{tool.name}: {preset.replace('-', ' ')}"
                tests[f"{tool.id} {preset}"] = (label, tool, dict(tool.presets[preset]))
            if not tool.presets:
                tests[tool.id] = (tool.name, tool, {})
        return tests

    def _per_folder(self, key: str) -> list[drafts.Test]:
        _, tool, own = self.tests[key]
        given = self.cleaned_data
        shared = {s.name: given[s.name] for s in tool.settings if s.name in ("seconds", "size_mb")}
        settings = tool.validate(own | shared)
        if tool.server:
            return [drafts.Test(tool.id, settings, server=self.agents.get(given["server"]))]
        folders = given.get("folders", [""]) if tool.tests_folder(settings) else [""]
        settings |= {name: given[name] for name in _SWEEP_HINTS if name in settings and given[name]}
        return [drafts.Test(tool.id, settings | {"folder": folder}) for folder in folders]

    def _generator(self, agent: Agent, key: str, own: Mapping[str, Any]) -> Task:
        size = {"size_mb": self.cleaned_data["size_mb"]} if key == "disk-load" else {}
        return Task.checked(agent, key if key in LOADS else "command-load", {**own, **size})
