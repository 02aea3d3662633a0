"""Work that could take too long or too much memory, in a process of its own."""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from typing import Any, TypeVar, cast

import billiard
from django.conf import settings
from pebble import ProcessExpired, concurrent

from benchsite.base.memory import tune

T = TypeVar("T")
_HEARTBEAT_SECONDS = 1
# Celery's own multiprocessing: the standard one cannot start a process from a pool process.
_SPAWN = billiard.get_context("spawn")
os.environ["PYTHONSAFEPATH"] = "1"  # Or a child imports from the current folder first.
_parent: Any = None  # In a child, its end of the pipe.


class ChildFailed(Exception):
    """The child hit a limit or died. The message continues "It ..."."""


class ChildDied(ChildFailed):
    """Something killed the child, such as a shutdown or the kernel. Another try may succeed."""


def run_in_child(
    function: Callable[..., T], *arguments: Any, heartbeat: Callable[[float], object] | None = None
) -> T:
    """Call a module-level function that needs no database. Its exceptions are raised here.

    `heartbeat` is called every second, with what the function last gave to `tell_progress`.
    Within a child it is an ordinary call.
    """
    if _parent:
        return function(*arguments)
    options: Any = {"timeout": settings.CHILD_SECONDS, "context": _SPAWN}
    start: Any = concurrent.process(**options)(_work)
    ours, theirs = _SPAWN.Pipe()
    with theirs:
        future, share = start(theirs, settings.CHILD_MEMORY_BYTES), 0.0
    with ours:
        # Not as arguments of `start`, which would wait for ever on a child that died meanwhile.
        with suppress(OSError):
            _send(ours, (function, arguments))
        while wait([future], _HEARTBEAT_SECONDS).not_done:
            with suppress(EOFError, OSError):
                while ours.poll():
                    share = ours.recv()
            if heartbeat:
                heartbeat(share)
    try:
        return cast(T, future.result())
    except TimeoutError:
        raise ChildFailed(f"took longer than the limit of {settings.CHILD_SECONDS} s") from None
    except MemoryError:
        limit = settings.CHILD_MEMORY_BYTES // 2**20
        raise ChildFailed(f"needs more than the limit of {limit:,} MB of memory") from None
    except ProcessExpired:
        raise ChildDied("stopped the process that was working on it") from None


def tell_progress(share: float) -> None:
    """For the function in the child. Anywhere else it does nothing."""
    if _parent:
        _parent.send(share)


def _send(pipe: Any, work: object) -> None:
    """NumPy's columns go from where they lie. Inside the pickle, each would be copied twice."""
    columns: list[pickle.PickleBuffer] = []
    pipe.send((pickle.dumps(work, protocol=5, buffer_callback=columns.append), len(columns)))
    for column in columns:
        pipe.send_bytes(column.raw())


def _received(pipe: Any) -> Any:
    rest, columns = pipe.recv()
    return pickle.loads(rest, buffers=[bytearray(pipe.recv_bytes()) for _ in range(columns)])


def _work(parent: Any, memory: int) -> Any:
    global _parent
    _parent = parent
    tune()
    function, arguments = _received(parent)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    return function(*arguments)


def _end_with_parent() -> None:
    """Its end of the pipe closes when it dies, or has given up on this work."""
    with suppress(EOFError, OSError):
        _parent.recv()
    os._exit(1)
