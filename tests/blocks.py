"""Checking that the packed copies of measurements say what the rows do."""

from collections import Counter, defaultdict

import numpy as np

from results.datasets.value_rows import RECORD
from results.models import Measurement, ValueBlock


def assert_blocks_are_the_rows():
    """Also for runs that do not count, and for those that are gone: their ids may come again."""
    packed = defaultdict(bytes)
    for upload, block in ValueBlock.objects.values_list("upload", "packed"):
        packed[upload] += block
    for upload, blocks in packed.items():
        rows = Measurement.objects.filter(run__upload=upload).values_list(*RECORD.names)
        stored = Counter((r[0], r[1], r[2] or 0, r[3] or 0, *r[4:]) for r in rows)
        records = np.frombuffer(blocks, RECORD).tolist()
        assert stored == Counter(
            (*r[:4], None if np.isnan(r[4]) else r[4], *r[5:]) for r in records
        )
