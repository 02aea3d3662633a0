"""A total's values: rates added up, and mean latencies weighted by operations."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from results.analysis.columns import ABSENT, Ints, group, ints, numbered, sums, tally
from results.analysis.combining.rounds import Round, Trial, is_rate
from results.analysis.dataset import OK, Dataset, Metric, Values
from results.analysis.labels import positions

_MEAN = "latency_mean"


class Sums:
    """`rows` are the members' values that went into the totals, each of its `trial`."""

    def __init__(
        self, dataset: Dataset, whole: Sequence[tuple[int, Round]], spoiled: Sequence[Trial]
    ) -> None:
        """A whole round comes with the id of its total's run."""
        source, metrics = dataset.values, list(dataset.metrics.values())
        self.trials = [trial for _, members in whole for trial in members]
        sizes = ints(len(members) for _, members in whole)
        weight_of = ints(_weight(metric, metrics) for metric in metrics)
        adds = np.array([is_rate(metric) for metric in metrics])

        metric = positions([each.id for each in metrics], source.metric)
        rows = np.flatnonzero((adds | (weight_of != ABSENT))[metric] & (source.status == OK))
        trial = _trial_of(source, rows, [*self.trials, *spoiled])
        kept = np.ones(len(source.run), dtype=bool)
        taken, series = rows[trial != ABSENT], trial[trial != ABSENT]
        kept[taken] = False
        counted = (trial != ABSENT) & (trial < len(self.trials))
        self.rows, self.trial = rows, trial = rows[counted], trial[counted]

        metric, value = metric[rows], source.value[rows]
        # Members of a round ran equally long, so their rates stand for their operations.
        rate = positions(
            (trial * len(metrics) + metric).tolist(), trial * len(metrics) + weight_of[metric]
        )
        weight = np.where(adds[metric], 1.0, np.where(rate == ABSENT, np.nan, value[rate]))
        of_round = np.repeat(np.arange(len(whole)), sizes)[trial]
        slot, sample = group(of_round, metric)
        count = len(sample)
        divisor = np.where(adds[metric[sample]], 1.0, sums(slot, weight, count))
        valid = (tally(slot, count) == sizes[of_round[sample]]) & (divisor > 0)
        total, resolution = (
            sums(slot, column * weight, count)[valid] / divisor[valid]
            for column in (value, source.resolution[rows])
        )
        if not valid.all():
            # A figure that the members never all gave stays theirs.
            trials = [*self.trials, *spoiled]
            series = numbered((it.system, it.run.load, it.test) for it in trials)[series]
            series, _ = group(series, source.metric[taken].astype(np.int64))
            kept[taken] = ~np.isin(series, series[np.isin(taken, rows[valid[slot]])])
        first = rows[sample[valid]]
        added = Values(
            run=ints(run for run, _ in whole)[of_round[sample[valid]]],
            metric=source.metric[first],
            target=source.target[first],
            workload=source.workload[first],
            value=total,
            resolution=resolution,
            status=source.status[first],
        )
        names = [each.name for each in fields(Values)]
        self.values = Values(
            *(np.concatenate([getattr(source, n)[kept], getattr(added, n)]) for n in names)
        )


def _weight(metric: Metric, metrics: Sequence[Metric]) -> int:
    """For a mean latency, the place of the rate of the operations that it is of."""
    if not metric.key.endswith(_MEAN):
        return ABSENT
    side = metric.key.removesuffix(_MEAN)
    rates = {it.key: n for n, it in enumerate(metrics) if it.tool == metric.tool and is_rate(it)}
    names = (f"{side}iops", f"{side}bandwidth", "tps", "nopm", "events_per_second")
    return next((rates[name] for name in names if name in rates), ABSENT)


def _trial_of(source: Values, rows: Ints, trials: Sequence[Trial]) -> Ints:
    """For each row, the place of its trial, or ABSENT."""
    known = (
        ints(each.run.id for each in trials),
        ints(each.target for each in trials),
        ints(each.workload for each in trials),
    )
    columns = (source.run[rows], source.target[rows], source.workload[rows])
    both = (np.concatenate(pair) for pair in zip(known, columns, strict=True))
    key, sample = group(*(np.unique(each, return_inverse=True)[1] for each in both))
    place = np.full(len(sample), ABSENT)
    place[key[: len(trials)]] = np.arange(len(trials))
    return place[key[len(trials) :]]
