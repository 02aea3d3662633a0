"""Small histories for tests, one build after another."""

from dataclasses import replace

import numpy as np

from results.analysis.history.simulation import Planted
from results.analysis.study import Analysis
from tests.results.analysis.building import SCORE, Study

STORAGE = Planted("step", 6, "storage", -8, model="R650")


def history_of(study, **changes):
    return Analysis(replace(study.dataset(), history=True, **changes))


def machine(values, what=SCORE, study=None, **labels):
    study = study or Study()
    for build, value in enumerate(values):
        study.add(f"b{build}", value, what, **labels)
    return study


def noisy(levels, seed=0, noise=0.01):
    return (levels * np.exp(np.random.default_rng(seed).normal(0, noise, len(levels)))).tolist()


def disks(*afters):
    study = Study()
    for seed, after in enumerate(afters):
        machine(noisy([100] * 6 + [after] * 6, seed, 0.003), study=study, target=f"d{seed}")
    return study


def accepting(study, event, **changes):
    return history_of(study, acknowledged={event.key: "Known"}, **changes)


def steady(levels, seed=0):
    return noisy(levels, seed, 0.003)


def accepted_now(study):
    return {event.key: "Known" for event in history_of(study).history().events}


def on_hosts(levels, hosts=10, study=None, first=0, **labels):
    """None is a state without a result."""
    study = study or Study()
    for host in range(first, first + hosts):
        values = noisy([level or 1 for level in levels], host, 0.002)
        values = [value if level else [] for value, level in zip(values, levels, strict=True)]
        machine(values, study=study, on=f"h{host}", **labels)
    return study
