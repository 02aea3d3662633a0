"""The search for copies is saved only where it would find none."""

from datetime import datetime

import numpy as np
import pytest

from results.parsers.model import Measurement, ParsedFile, Run, Series
from results.parsers.tools.diskspd.timespans import CATALOGUE
from results.uploads.worker.writing import write_results
from tests.intake import queue

IOPS = CATALOGUE["read_iops"]
LOG = (Series(IOPS, np.arange(3.0), np.array([999.0, 1000.0, 1001.0])),)


@pytest.mark.parametrize(("zone", "series"), [("+02:00", ()), ("+00:00", LOG)])
@pytest.mark.parametrize("order", [1, -1])
def test_two_forms_of_a_run_that_began_at_midnight_count_once(study, zone, series, order):
    time = datetime.fromisoformat(f"2026-03-01T00:00{zone}")
    for value, logs in [(1000.25, series), (1000.5, ())][::order]:
        upload = queue(study, str(value), host="A", state="Pre")
        run = Run("1", (Measurement(IOPS, value, 0.01),), logs, time=time)
        write_results(upload, ParsedFile("diskspd", (run,)), "diskspd_xml")
    assert study.runs.filter(duplicate_of=None).count() == 1
