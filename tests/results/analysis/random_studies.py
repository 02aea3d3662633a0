"""Small studies of every awkward sort, each from a seed."""

import random
from dataclasses import replace

from results.analysis.dataset import StoredBudget as Budget
from results.analysis.study import Analysis
from tests.results.analysis.building import SCORE, TIME, VSIMAX, Study, metric
from tests.results.analysis.disks import FIO, io

ERRORS = metric("errors", unit="count", better="lower", category="other")
USERS = metric("users", unit="users", category="capacity", kind="application", tool="app")
CPU_USE = metric("cpu_utilization", unit="%", better="lower", category="utilization", tool="sar")
TESTS = [
    (SCORE, None),
    (TIME, None),
    (ERRORS, None),
    (VSIMAX, None),
    (USERS, None),
    (CPU_USE, None),
    (metric("bandwidth", category="memory"), None),
    (metric("logon", unit="s", better="lower", kind="application", category="other"), None),
    (metric("latency_p99", unit="s", better="lower", role="detail"), None),
    (metric("mark", role="headline"), None),
    (metric("threads", better="neutral"), None),
    *((FIO["read_iops"], io(queue_depth=depth)) for depth in (1, 8, 64)),
    (FIO["write_iops"], io("write")),
]
FLEETS = (["A"], ["A"], ["A"], ["A", "B"], ["A", "A/vm1", "A/vm2"], list("ABCDEFGHI"))
MISHAPS = ("absent", "failed", "not tested", "in doubt", "one failed", "bound", "zero", "bad runs")


def random_study(seed):
    draw, study = random.Random(seed), Study()
    states = ["Pre", "Post"] if draw.random() < 0.8 else ["Pre", "Mid", "Post"]
    runs = {state: draw.choice((1, 2, 3, 3, 3, 5, 8)) for state in states}
    systems, tests = draw.choice(FLEETS), draw.sample(TESTS, draw.choice((1, 2, 3, 5, 9)))
    luck = draw.choice((0, 0, 0.02, 0.06)) * (len(systems) > 3)
    absent = (draw.choice(systems), draw.choice(states)) if draw.random() < 0.08 else None
    for load in ["Idle"] if draw.random() < 0.85 else ["Idle", "Backup"]:
        for what, work in tests:
            change = draw.choice((0.7, 0.9, 0.96, 0.98, 1.02, 1.04, 1.1, 1.4, *[1] * 16))
            hit = draw.choice((systems, systems[:1]))
            noise = draw.choice((0.002, 0.002, 0.002, 0.01, 0.02, 0.1))
            level = draw.choice((0.4, 5)) if what is ERRORS else 200
            mishap = draw.choice(MISHAPS) if draw.random() < 0.12 else ""
            struck = draw.choice((states, states[:1], states[-1:]))
            for on, state in ((on, state) for on in systems for state in states):
                mean = level * (change if state != "Pre" and on in hit else 1) * draw.gauss(1, luck)
                values = [mean * draw.gauss(1, noise) for _ in range(runs[state])]
                values = (
                    [round(it) + (state != "Pre") * (change > 1) for it in values]
                    if what is ERRORS
                    else values
                )
                if on in hit and state in struck:
                    values = _after(mishap, values)
                if (on, state) != absent:
                    step = 1.0 if what is ERRORS else 0.0
                    study.add(state, values, what, work=work, on=on, load=load, resolution=step)
    key = tests[0][0].key
    budgets = (Budget(1), Budget(10), Budget(1, metric=key), Budget(metric=key, at_least=205))
    chosen = (draw.choice(budgets),) if draw.random() < 0.15 else ()
    return Analysis(
        replace(
            study.dataset(),
            baseline="Pre" if "Pre" in study.dataset().states else None,
            budgets=chosen,
        )
    )


def _after(mishap, values):
    return {
        "absent": [],
        "one failed": [*values, "failed"],
        "bound": [f">{value}" for value in values],
        "zero": [0] * len(values),
        "bad runs": [*values, values[0] / 2, values[0] / 2],
    }.get(mishap, [mishap] * len(values) if mishap else values)
