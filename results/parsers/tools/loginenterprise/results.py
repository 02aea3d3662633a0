"""One test run, gathered from any of Login Enterprise's layouts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from results.parsers.model import Measurement, MetricSpec, ParsedFile, Run, Workload
from results.parsers.notices import Doubt, Notice, Notices
from results.parsers.printed import Printed
from results.parsers.repetitions import named_tests
from results.parsers.samples import Cell, Samples
from results.parsers.texts import stated
from results.parsers.tools.loginenterprise.catalogue import BY_KEY, BY_MEASUREMENT_ID

_NO_VSIMAX = ("disabled", "unavailable", "inprogress")
_ENDED_EARLY = ("aborted", "abandoned", "internalerror", "cancelled", "incomplete")


@dataclass
class Results:
    facts: dict[str, str] = field(default_factory=dict)
    time: datetime | None = None
    generation: str = ""
    outcome: str = ""
    notices: Notices = field(default_factory=Notices)
    _scores: dict[str, Measurement] = field(default_factory=dict)
    _samples: Samples = field(default_factory=Samples)
    _resolutions: dict[Cell, float] = field(default_factory=dict)
    _failed_applications: list[str] = field(default_factory=list)

    def score(self, key: str, number: Printed | None, lower_bound: bool = False) -> None:
        """The first one stands: an overview repeats its run's figures."""
        if number:
            self._scores.setdefault(key, Measurement(BY_KEY[key], *number, lower_bound=lower_bound))

    def eux(self, state: str, numbers: dict[str, Printed | None]) -> None:
        if state.lower() == "completed":
            for key, number in numbers.items():
                self.score(key, number)

    def vsimax(self, state: str, number: Printed | None) -> None:
        if state.lower() in ("completed", "abovethreshold"):
            self.score("vsimax", number, lower_bound=state.lower() == "abovethreshold")
        elif state.lower() not in _NO_VSIMAX and (state or (number and number.value)):
            self.notices.add(
                "left_out",
                f"VSImax is in the state '{state[:40]}', which is neither an exact figure nor a "
                "known bound, so it was left out.",
            )

    def timer(self, name: str, at: datetime | None, ms: Printed, application: str = "") -> None:
        metric = BY_MEASUREMENT_ID.get(name.lower())
        if metric is None:
            self.point(BY_KEY["custom_timer"], at, ms, application, name)
        else:
            target = application if metric.key == "app_start_time" else ""
            self.point(metric, at, Printed(ms.value / 1000, ms.resolution / 1000), target)

    def point(
        self, metric: MetricSpec, at: datetime | None, number: Printed, target: str, name: str = ""
    ) -> None:
        if number.value < 0 and metric.better != "neutral":  # It stands for no measurement.
            return
        workload = Workload(name=name) if name else None
        self._samples.add(metric, at, number.value, target, workload)
        self._resolutions[metric, target, workload] = number.resolution

    def fail(self, application: str) -> None:
        self._failed_applications.append(application)
        self.notices.add("failed", f"The application '{application}' failed during the test.")

    @property
    def has_results(self) -> bool:
        scored = any(one.metric.better != "neutral" for one in self._scores.values())
        return scored or bool(self._resolutions)

    def run(self, key: str) -> Run:
        series = tuple(one for one in self._samples.series() if len(one.values) > 1)
        return Run(
            key,
            (*self._scores.values(), *self._single_values()),
            series,
            facts=stated(self.facts),
            time=self.time or self._samples.time,
            generation=self.generation,
        )

    def _single_values(self) -> Iterator[Measurement]:
        for one in self._samples.series():
            if len(one.values) == 1:
                step = self._resolutions[one.metric, one.target, one.workload]
                yield Measurement(one.metric, float(one.values[0]), step, one.target, one.workload)
        start_time = BY_KEY["app_start_time"]
        for application in dict.fromkeys(self._failed_applications):
            if (start_time, application, None) not in self._resolutions:
                yield Measurement(start_time, None, target=application, status="failed")


def parsed_file(tests: Iterable[Results], notices: Iterable[Notice] = ()) -> ParsedFile:
    runs, notes = [], Notices(notices)
    for number, test in enumerate(tests, 1):
        notes += test.notices
        if test.outcome.lower() in _ENDED_EARLY:
            text = (
                f"Run {number} ended as '{test.outcome}', so its figures cover only a part of it."
            )
            notes.add("failed", text, doubt=Doubt(runs=(str(number),)))
        if test.has_results:
            runs.append(test.run(str(number)))
        else:
            notes.add("left_out", f"Run {number} has no VSImax, EUX score or timer.")
    if not runs:
        raise notes.refusal(
            "This Login Enterprise file holds no result.",
            "Export a finished load test with EUX enabled, or the run's measurements.",
            most=5,
        )
    return ParsedFile("loginenterprise", named_tests(runs, "test_name", "comment"), tuple(notes))
