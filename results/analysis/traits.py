"""What can tell results apart, and the words for a set of them: "random writes on db1"."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from results.analysis.columns import ABSENT, Ints, ints
from results.analysis.dataset import Metric, Workload
from results.analysis.formatting import CATEGORY_WORDS, block_size_text, listed
from results.analysis.pairs import Pairs
from results.analysis.sweeps.axes import AXES

MOST_NAMED = 3
OTHER_WORK = "other work"
_NOUNS = {"read": "reads", "write": "writes", "mixed": "mixed I/O"}


@dataclass(frozen=True, eq=False)
class Trait:
    name: str
    values: Ints  # Of each row: a place in `words`, or ABSENT where it is not known.
    words: Sequence[str]
    role: Literal["noun", "adjective", "place"]
    phrase: str = "{}"  # Around one or a few values.
    plural: str = ""  # Counts values where they are too many to name.
    up_to: str = ""  # With `beyond`, for a trait whose values are in order.
    beyond: str = ""


class Name(NamedTuple):
    subject: str = ""  # Blank where it is simply speed.
    where: str = ""
    plural: bool = False


class Traits:
    """Only those that vary. Of two that separate results equally well, the earlier is named."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs, self.labels = pairs, pairs.cells.labels

    @cached_property
    def settings(self) -> list[Trait]:
        """How a tool was asked to work."""
        if len(self.labels.workloads) == 1:
            return _varying([self._direction()])
        return _varying(
            [
                self._direction(),
                Trait("pattern", *self._setting(lambda it: it.pattern, str), "adjective"),
                Trait(
                    "block_size",
                    *self._setting(lambda it: it.block_size, block_size_text),
                    "place",
                    "with {} blocks",
                    "block sizes",
                    "with blocks up to {}",
                    "with blocks from {}",
                ),
                Trait("cached", *self._setting(lambda it: it.cached, _caching), "adjective"),
                Trait(
                    "queue_depth",
                    *self._setting(AXES["queue_depth"].number_in, str),
                    "place",
                    "at queue depth {}",
                    "queue depths",
                    "up to queue depth {}",
                    "from queue depth {}",
                ),
                Trait(
                    "threads",
                    *self._setting(AXES["threads"].number_in, str),
                    "place",
                    "at a thread count of {}",
                    "thread counts",
                    "up to {} threads",
                    "from {} threads",
                ),
                *self._parameters(),
            ]
        )

    @cached_property
    def places(self) -> list[Trait]:
        """What was tested, where, and with which tool."""
        pairs, labels = self.pairs, self.labels
        categories = [words.replace("other", OTHER_WORK) for words in CATEGORY_WORDS.values()]
        tools = list({each.tool: each.tool_name for each in labels.metrics}.values())
        systems = [each.name for each in labels.systems]
        targets = [each or "" for each in labels.targets[1:]]
        return _varying(
            [
                Trait("category", pairs["category"], categories, "noun"),
                Trait("target", pairs["target"] - 1, targets, "place", "on {}", "targets"),
                Trait("system", pairs["system"], systems, "place", "on {}", "systems"),
                Trait("tool", pairs["tool"], tools, "place", "in {}", "tools"),
            ]
        )

    @cached_property
    def names(self) -> list[Trait]:
        """For tests that only their names tell apart."""
        pairs, labels = self.pairs, self.labels
        workloads = [f"“{each.label}”" for each in labels.workloads if each]
        metrics = [each.label for each in labels.metrics]
        return _varying(
            [
                Trait("workload", pairs["workload"] - 1, workloads, "place", "in {}", "workloads"),
                Trait("metric", pairs["metric"], metrics, "noun", plural="metrics"),
            ]
        )

    def _setting(
        self, of: Callable[[Workload], Hashable], word: Callable[[Any], str]
    ) -> tuple[Ints, list[str]]:
        found: list[Any] = [each and of(each) for each in self.labels.workloads]
        order = {value: place for place, value in enumerate(sorted(set(found) - {None}))}
        values = ints(order.get(value, ABSENT) for value in found)
        return values[self.pairs["workload"]], [word(value) for value in order]

    def _parameters(self) -> Iterator[Trait]:
        """Those that workloads have in their labels, such as a rate limit."""
        names = {name for each in self.labels.workloads if each for name in each.words}
        for axis in (AXES[name] for name in ("streams", "clients", "virtual_users")):
            at = f"at a {axis.plural.removesuffix('s')} of {{}}"
            ranges = f"up to {axis.phrase}", f"from {axis.phrase}"
            values, words = self._setting(axis.number_in, str)
            yield Trait(axis.name, values, words, "place", at, axis.plural, *ranges)
        for name in sorted(names - AXES.keys()):
            values, words = self._setting(partial(_parameter, name), str)
            yield Trait(name, values, words, "place", "in tests with “{}”", "settings")

    def _direction(self) -> Trait:
        """The workload's, or else the one in the metric's name."""
        order = {name: place for place, name in enumerate(_NOUNS)}
        of_workload = ints(order.get(_mix(each), ABSENT) for each in self.labels.workloads)
        of_metric = ints(order.get(_named_direction(each), ABSENT) for each in self.labels.metrics)
        own = of_workload[self.pairs["workload"]]
        values = np.where(own == ABSENT, of_metric[self.pairs["metric"]], own)
        return Trait("direction", values, list(_NOUNS.values()), "noun")


def _varying(traits: Iterable[Trait]) -> list[Trait]:
    return [each for each in traits if len(each.values) and np.ptp(each.values)]


def _mix(workload: Workload | None) -> str:
    if workload is None or workload.write_pct is None:
        return ""
    return {0: "read", 100: "write"}.get(workload.write_pct, "mixed")


def _named_direction(metric: Metric) -> str:
    named = {"read", "write"} & set(metric.key.split("_"))
    return named.pop() if len(named) == 1 and metric.category == "storage" else ""


def _parameter(name: str, workload: Workload) -> str | None:
    return workload.words.get(name)


def _caching(cached: bool) -> str:
    return "cached" if cached else "uncached"


def name_of(traits: Sequence[Trait], rows: Ints, among: Ints) -> Name | None:
    """The rows by their values of these traits. None if one of them is not known for all."""
    said: dict[str, list[str]] = {"noun": [], "adjective": [], "place": []}
    plural = False
    for trait in traits:
        own = sorted(set(trait.values[rows].tolist()))
        if own[0] == ABSENT:
            return None
        every = sorted(set(trait.values[among].tolist()) - {ABSENT})
        most = 1 if trait.name == "workload" else MOST_NAMED
        if trait.plural and len(own) > most and not _range(trait, own, every):
            lead = "on" if trait.name in ("target", "system") else "in"
            said["place"].append(f"{lead} {len(own):,} of {len(every):,} {trait.plural}")
            continue
        words = [trait.words[value] for value in own]
        text = _range(trait, own, every) or trait.phrase.format(listed(words, most=len(words)))
        if trait.name == "metric" and len(own) > 1:
            said["place"].append(f"in {text}")  # Some may be times, which rise as speed falls.
            continue
        if trait.role == "noun" and said["noun"]:
            continue  # Writes are storage already.
        said[trait.role].append(text)
        if trait.role == "noun":
            plural = len(own) > 1 or text in ("reads", "writes")
    noun = said["noun"] or ["I/O"] * bool(said["adjective"])
    return Name(" ".join([*said["adjective"], *noun]), " ".join(said["place"]), plural)


def is_brief(trait: Trait, rows: Ints, among: Ints) -> bool:
    """Whether the rows' values of a trait take only a few words."""
    own, every = (sorted(set(trait.values[each].tolist()) - {ABSENT}) for each in (rows, among))
    return len(own) <= (1 if trait.name in ("workload", "metric") else 2) or bool(
        _range(trait, own, every)
    )


def _range(trait: Trait, own: list[int], every: list[int]) -> str:
    if trait.up_to and len(own) > 1:
        if own == every[: len(own)]:
            return trait.up_to.format(trait.words[own[-1]])
        if own == every[-len(own) :]:
            return trait.beyond.format(trait.words[own[0]])
    return ""
