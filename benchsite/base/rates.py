"""Rate limits: counted in Redis where there is one, and otherwise in this process."""

import logging

from django.conf import settings
from limits import RateLimitItemPerMinute
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter

from benchsite.base.digests import digest
from benchsite.base.errors import Refusal
from benchsite.base.redis_faults import redis_fault

logger = logging.getLogger(__name__)
counts = storage_from_string(
    settings.REDIS_URL or "memory://", socket_connect_timeout=1, socket_timeout=1
)
_limiter = FixedWindowRateLimiter(counts)


def spend(action: str, who: str) -> None:
    """Count one action and refuse it when over the action's rate."""
    limit = settings.RATES_PER_MINUTE[action]
    try:
        if _limiter.hit(RateLimitItemPerMinute(limit), action, digest(who)):
            return
    except redis_fault():
        logger.warning("Rates are not counted while Redis is unavailable")
        return
    raise Refusal(
        f"That is over the limit of {limit:,} {action} requests a minute. Try again shortly.",
        code="throttled",
        status=429,
    )
