"""Telling a worker that a row is waiting."""

import logging
import time

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.dispatch import Signal
from kombu.exceptions import ChannelError, KombuError

from benchsite.base.redis_faults import redis_fault

logger = logging.getLogger(__name__)
_PAUSE_SECONDS = 2
_paused_until = 0.0

# Sent when the embedded server starts: whoever held a lease before is gone.
workers_replaced = Signal()


def ring(task: str, row_id: int, *, heavy: bool = False) -> None:
    """Queue a task once the transaction commits. A sweep must make up for a lost message."""
    transaction.on_commit(lambda: _send(task, row_id, _queue(heavy)))


def waiting(*, heavy: bool = False) -> int | None:
    return depth(_queue(heavy))


def depth(queue: str) -> int | None:
    """How many messages wait, or None if the broker cannot be reached."""
    try:
        with current_app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            return int(connection.default_channel.queue_declare(queue, passive=True).message_count)
    except ChannelError:
        return 0  # Redis keeps no empty lists.
    except (KombuError, OSError, redis_fault()):
        return None


def _send(task: str, row_id: int, queue: str) -> None:
    """After a failure it pauses, so that not every upload waits for a silent broker."""
    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        current_app.signature(task, args=(row_id,)).apply_async(queue=queue)
    except (KombuError, OSError, redis_fault()) as error:
        _paused_until = time.monotonic() + _PAUSE_SECONDS
        logger.warning("The broker is unavailable, so new work waits for the sweep: %s", error)


def _queue(heavy: bool) -> str:
    return settings.HEAVY_QUEUE if heavy else settings.CELERY_TASK_DEFAULT_QUEUE
