"""Simulated fleets, scored against what was planted in them."""

from dataclasses import dataclass

import numpy as np

from results.analysis.dataset import Dataset, Metric, Run, System, Values
from results.analysis.history import simulation
from results.analysis.history.simulation import METRICS, MODELS, Planted
from results.analysis.study import Analysis


@dataclass(frozen=True, eq=False)
class Fleet(simulation.Fleet):
    planted: tuple[Planted, ...]

    def dataset(self):
        systems, states = tuple(System(host, host, None) for host in self.hosts), self.states
        places = np.argwhere(self.measured).repeat(self.values.shape[2], axis=0).tolist()
        runs = {
            run: Run(run, systems[host], states[month], "idle", "simulated", "", {}, 0, "", "", "")
            for run, (host, month) in enumerate(places, 1)
        }
        value = self.values[self.measured].ravel()
        run, metric = np.divmod(np.arange(len(value)), len(METRICS))
        none = np.zeros(len(value), dtype=np.int8)
        return Dataset(
            systems=systems,
            states=states,
            baseline=states[0],
            loads=("idle",),
            metrics={number: _metric(number) for number in range(len(METRICS))},
            targets={},
            workloads={},
            runs=runs,
            values=Values(run + 1, metric, none, none, value, np.zeros(len(value)), none),
            threshold_pct=3.0,
            attributes=dict(zip(systems, self.attributes, strict=True)),
            history=len(states) > 3,
        )


def _metric(number):
    name, unit, category, better, _ = METRICS[number]
    key, tool = name.replace(" ", "_"), "simulated"
    return Metric(
        number, tool, tool, key, unit, name, "", better, category, "synthetic", "primary", False
    )


def four_events(seed, hosts=40, months=12):
    """Steps on a model, on all and on one host, each in a month of its own, and a drift."""
    random = np.random.default_rng([seed, 1])
    first, second, third = random.choice(np.arange(2, months - 1), 3, replace=False).tolist()
    stepping, drifting = random.choice(MODELS, 2, replace=False).tolist()
    return (
        Planted("step", first, "storage", -8, model=stepping),
        Planted("step", second, "memory", -5),
        Planted("step", third, "storage", -20, hosts=(int(random.integers(hosts)),)),
        Planted("drift", 0, "cpu", -7, model=drifting),
    )


def simulate(seed, planted=(), **options):
    return Fleet(**vars(simulation.simulate(seed, planted, **options)), planted=planted)


def fleet_of(seed, *, planted, hosts=40, months=12, **options):
    """Odd seeds have one run, and even seeds three."""
    events = four_events(seed, hosts, months) if planted else ()
    return simulate(seed, events, hosts=hosts, months=months, runs=3 - seed % 2 * 2, **options)


def events_of(fleet):
    return Analysis(fleet.dataset()).history().events


def is_planted(event, planted, fleet):
    """The right kind, category and scope, and for a step the right state."""
    attributes = {"model": planted.model} if planted.model else {}
    host = fleet.hosts[planted.hosts[0]] if planted.hosts else None
    return (
        (event.kind, event.categories) == (planted.kind, (planted.category,))
        and (event.attributes, event.host, event.worse) == (attributes, host, planted.pct < 0)
        and (event.kind == "drift" or event.state == fleet.states[planted.month])
    )


def score(fleet):
    """The planted events that were missed, and the events that were not planted."""
    events = events_of(fleet)
    missed = [each for each in fleet.planted if not any(is_planted(e, each, fleet) for e in events)]
    others = [e for e in events if not any(is_planted(e, each, fleet) for each in fleet.planted)]
    return missed, others


def hosts_of(planted, fleet):
    models = [own["model"] for own in fleet.attributes]
    return planted.hosts or [n for n, model in enumerate(models) if planted.model in (None, model)]


def two_months(seed, *planted, **options):
    fleet = simulate(seed, planted, months=2, runs=3 - seed % 2 * 2, **options)
    return Analysis(fleet.dataset())


def a_third(seed, hosts=40):
    """Chosen at random, so that no attribute tells them apart."""
    chosen = np.random.default_rng([seed, 2]).choice(hosts, hosts // 3, replace=False)
    return Planted("step", 1, "storage", -8, hosts=tuple(chosen.tolist()))


def in_its_month(seed, which):
    fleet = fleet_of(seed, planted=True)
    state = fleet.states[fleet.planted[which].month]
    return Analysis(fleet.dataset()).gate_against_previous(candidate=state).outcome


GATE_CASES = {
    "two quiet months": lambda seed: two_months(seed).gate().outcome,
    "the last month of a quiet year": lambda seed: (
        Analysis(fleet_of(seed, planted=False).dataset()).gate_against_previous().outcome
    ),
    "a model's step in its month": lambda seed: in_its_month(seed, 0),
    "the fleet's step in its month": lambda seed: in_its_month(seed, 1),
    "a host's step in its month": lambda seed: in_its_month(seed, 2),
    "a third of the hosts 8 % down": lambda seed: two_months(seed, a_third(seed)).gate().outcome,
}
