"""Signs of life from the workers and the timer, kept in the cache."""

import logging

from django.core.cache import cache

from benchsite.base.redis_faults import redis_fault

logger = logging.getLogger(__name__)
TIMER = "timer"
EVERY_SECONDS = 2
_SILENT_AFTER_SECONDS = 30


def note(*names: str) -> None:
    try:
        cache.set_many({f"pulse:{name}": True for name in names}, _SILENT_AFTER_SECONDS)
    except redis_fault():
        logger.debug("No pulse while Redis is unavailable")


def is_alive(name: str) -> bool:
    try:
        return cache.get(f"pulse:{name}") is not None
    except redis_fault():
        return False
