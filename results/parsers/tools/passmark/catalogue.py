"""PassMark's tests, and the labels that its exports and people give them."""

import re
from functools import lru_cache

from results.parsers.model import Better, Category, MetricSpec, Role

_EXCEPTIONS: dict[str, Better] = {"memory_latency": "lower", "memory_available_ram": "neutral"}


def _score(
    key: str, label: str, category: Category, *aliases: str, role: Role = "primary"
) -> MetricSpec:
    better = _EXCEPTIONS.get(key, "higher")
    return MetricSpec(
        "passmark", key, "score", label, better, category, "synthetic", role, aliases=aliases
    )


def _cpu(key: str, label: str, *aliases: str) -> MetricSpec:
    """Version 8 puts the suite's name before each label."""
    return _score(key, label, "cpu", *aliases, *(f"CPU {name}" for name in (label, *aliases)))


CATALOGUE = (
    _score("cpu_mark", "CPU Mark", "cpu", role="headline"),
    _cpu("cpu_integer_math", "Integer Math"),
    _cpu("cpu_floating_point_math", "Floating Point Math"),
    _cpu("cpu_prime_numbers", "Prime Numbers", "Find Prime Numbers"),
    _cpu(
        "cpu_extended_instructions",
        "Extended Instructions",
        "Extended Instructions (SSE)",
        "Extended Instructions (NEON)",
    ),
    _cpu("cpu_compression", "Compression", "Data Compression"),
    _cpu("cpu_encryption", "Encryption", "Data Encryption"),
    _cpu("cpu_physics", "Physics"),
    _cpu("cpu_sorting", "Sorting", "String Sorting", "Random String Sorting"),
    _score("cpu_single_threaded", "CPU Single Threaded", "cpu", "Single Threaded", "Single Thread"),
    _score("memory_mark", "Memory Mark", "memory", role="headline"),
    _score(
        "memory_database_operations", "Database Operations", "memory", "Memory Database Operations"
    ),
    _score("memory_read_cached", "Memory Read Cached", "memory", "Read Cached"),
    _score("memory_read_uncached", "Memory Read Uncached", "memory", "Read Uncached"),
    _score("memory_write", "Memory Write", "memory"),
    _score("memory_threaded", "Memory Threaded", "memory"),
    _score("memory_latency", "Memory Latency", "memory"),
    _score(
        "memory_available_ram", "Available RAM", "memory", "Memory Available RAM", role="detail"
    ),
    _score("disk_mark", "Disk Mark", "storage", role="headline"),
    _score("disk_sequential_read", "Disk Sequential Read", "storage", "Sequential Read"),
    _score("disk_sequential_write", "Disk Sequential Write", "storage", "Sequential Write"),
    _score(
        "disk_random_seek_rw",
        "Disk Random Seek + RW",
        "storage",
        "Random Seek + RW",
        "IOPS 32KQD20",
        "Disk IOPS 32KQD20",
    ),
    _score("disk_iops_4k_qd1", "Disk IOPS 4KQD1", "storage", "IOPS 4KQD1"),
    _score("graphics_2d_mark", "2D Graphics Mark", "other", "G2D Mark", role="headline"),
    _score("graphics_3d_mark", "3D Graphics Mark", "other", "G3D Mark", role="headline"),
    # It blends every suite, so in a summary it would count them twice.
    _score("passmark_rating", "PassMark Rating", "other", role="detail"),
)
BY_KEY = {metric.key: metric for metric in CATALOGUE}


def _fold(label: str) -> str:
    return re.sub(r"[^a-z0-9]", "", label.partition("(")[0].lower())


_BY_LABEL = {
    _fold(label): metric for metric in CATALOGUE for label in (metric.label, *metric.aliases)
}


@lru_cache(1024)  # Detection asks about the first cells of every table.
def metric_labelled(label: str) -> MetricSpec | None:
    """Whatever follows the first bracket is a unit or an instruction set."""
    return _BY_LABEL.get(_fold(label))
