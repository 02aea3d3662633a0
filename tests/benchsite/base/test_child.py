import os
import sys
import time

import numpy as np
import pytest

from benchsite.base.child import ChildDied, ChildFailed, run_in_child


def test_the_result_and_the_exception_come_back():
    assert run_in_child(int, "42") == 42
    with pytest.raises(ValueError, match="forty"):
        run_in_child(int, "forty")


def test_columns_arrive_whole_and_can_be_changed():
    table = np.arange(300_000.0).reshape(-1, 3)
    columns = [table.ravel(), table.T, table[:, 1], np.empty(0), np.arange(3, dtype=np.int8)]
    work = "for column in columns: column += 1\nraise ValueError(columns)"
    with pytest.raises(ValueError, match="array") as sent_back:
        run_in_child(exec, work, {"columns": columns})
    for there, here in zip(sent_back.value.args[0], columns, strict=True):
        assert np.array_equal(there, here + 1)


def test_the_time_limit_is_named(settings):
    settings.CHILD_SECONDS = 0
    with pytest.raises(ChildFailed, match="limit of 0 s"):
        run_in_child(time.sleep, 600)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
def test_the_memory_limit_is_named(settings):
    settings.CHILD_MEMORY_BYTES = 256 * 2**20
    with pytest.raises(ChildFailed, match="limit of 256 MB"):
        run_in_child(bytearray, 2**29)


def test_a_death_is_told_from_a_limit():
    with pytest.raises(ChildDied):
        run_in_child(os._exit, 1)


def test_what_the_child_prints_stays_out_of_its_answer():
    assert run_in_child(os.write, 1, b"noise") == 5


def test_progress_reaches_the_heartbeat_which_can_end_the_child():
    def heartbeat(share):
        if share == 0.25:
            raise InterruptedError

    work = "import time, benchsite.base.child as c; c.tell_progress(0.25); time.sleep(60)"
    with pytest.raises(InterruptedError):
        run_in_child(exec, work, {}, heartbeat=heartbeat)
