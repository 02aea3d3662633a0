"""WinSAT's metrics. Rates stay in MB/s, as printed."""

import re

from results.parsers.metrics import Family
from results.parsers.model import Better, Category, Measurement, MetricSpec, Role, Workload
from results.parsers.printed import Printed

# key: (the word that every language keeps, English label, command-line switch, XML element)
CPU_TESTS = {
    "cpu_lzw_compression": ("LZW", "CPU LZW Compression", "-compression", "CompressionMetric"),
    "cpu_aes256_encryption": ("AES256", "CPU AES256 Encryption", "-encryption", "EncryptionMetric"),
    "cpu_vista_compression": (
        "Vista",
        "CPU Vista Compression",
        "-compression2",
        "CPUCompression2Metric",
    ),
    "cpu_sha1_hash": ("SHA1", "CPU SHA1 Hash", "-encryption2", "Encryption2Metric"),
}
# In the order in which they are printed.
DISK_TIMES = {
    "disk_read_time_with_sequential_writes": "Average Read Time with Sequential Writes",
    "disk_latency_p95": "Latency: 95th Percentile",
    "disk_latency_max": "Latency: Maximum",
    "disk_read_time_with_random_writes": "Average Read Time with Random Writes",
}
_SCORES: dict[str, Category] = {
    "System": "other",
    "CPU": "cpu",
    "Memory": "memory",
    "Graphics": "other",
    "Disk": "storage",
}
_DISK_TESTS = ("Sequential Read", "Sequential Write", "Random Read", "Random Write")
_DRIVE = re.compile(r"-drive +([a-z])\b|-n +(\d+)", re.I)


def _metric(key: str, label: str, category: Category, role: Role, unit: str = "MB/s") -> MetricSpec:
    better: Better = "lower" if unit == "s" else "higher"
    aliases: tuple[str, ...] = ()
    if key.startswith("disk_") and unit == "MB/s":
        _, pattern, direction = label.split()
        aliases = (f"Disk {pattern} {'16.0' if pattern == 'Random' else '64.0'} {direction}",)
    return Family("winsat", category, "synthetic").metric(key, unit, label, better, role, *aliases)


def _disk_key(test: str) -> str:
    return "disk_" + test.lower().replace(" ", "_")


_METRICS = (
    *(_metric(key, test[1], "cpu", "primary") for key, test in CPU_TESTS.items()),
    *(_metric(f"uniproc_{k}", f"Uniproc {t[1]}", "cpu", "primary") for k, t in CPU_TESTS.items()),
    _metric("memory_bandwidth", "Memory Performance", "memory", "primary"),
    *(_metric(_disk_key(test), f"Disk {test}", "storage", "primary") for test in _DISK_TESTS),
    *(_metric(key, label, "storage", "detail", "s") for key, label in DISK_TIMES.items()),
    _metric("video_memory_throughput", "Video Memory Throughput", "other", "detail"),
    # Ratings are too coarse for a summary.
    *(
        _metric(f"{name.lower()}_score", f"{name} score", category, "detail", "score")
        for name, category in _SCORES.items()
    ),
)
CATALOGUE = {metric.key: metric for metric in _METRICS}


def measurement(key: str, number: Printed, arguments: str = "") -> Measurement:
    """`winsat mem -up` prints its single-thread result under the ordinary label."""
    alone = key == "memory_bandwidth" and "-up" in arguments.lower().split()
    return Measurement(CATALOGUE[key], *number, workload=Workload(threads=1) if alone else None)


def disk_rate(pattern: str, direction: str, block_size: int | None, rate: Printed) -> Measurement:
    workload = Workload(
        block_size=block_size,
        pattern="random" if pattern == "Random" else "sequential",
        write_pct=100 if direction == "Write" else 0,
    )
    return Measurement(CATALOGUE[_disk_key(f"{pattern} {direction}")], *rate, workload=workload)


def drive(arguments: str) -> str:
    match = _DRIVE.search(arguments)
    if not match:
        return ""
    return f"{match[1].upper()}:" if match[1] else f"#{match[2]}"
