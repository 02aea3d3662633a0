"""Checking that the packed copies of measurements say what the rows do."""

from collections import Counter, defaultdict

import numpy as np

from results.datasets.value_rows import RECORD
from results.models import Measurement, ValueBlock


def assert_blocks_are_the_rows(study):
    """Also for runs that do not count, and for those that are gone: their ids may come again."""
    # Without joins, which PostgreSQL plans badly for rows that a test never commits.
    upload_of, stored = dict(study.runs.values_list("id", "upload")), defaultdict(Counter)
    for r in Measurement.objects.filter(run__in=upload_of).values_list(*RECORD.names):
        stored[upload_of[r[0]]][r[0], r[1], r[2] or 0, r[3] or 0, *r[4:]] += 1
    blocks = ValueBlock.objects.filter(upload__in=[*study.uploads.values_list("id", flat=True)])
    packed = defaultdict(bytes)
    for upload, block in blocks.values_list("upload", "packed"):
        packed[upload] += block
    for upload, own in packed.items():
        records = np.frombuffer(own, RECORD).tolist()
        assert stored[upload] == Counter(
            (*r[:4], None if np.isnan(r[4]) else r[4], *r[5:]) for r in records
        )
