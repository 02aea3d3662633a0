from importlib import import_module


def redis_fault() -> type[Exception]:
    """For `except`, which asks only once something is raised. Most portals never load Redis."""
    fault: type[Exception] = import_module("redis").RedisError
    return fault
