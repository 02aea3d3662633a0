"""Anvil's Storage Utilities. It saves only screenshots, so its figures are typed in."""

from dataclasses import replace

from results.parsers.metrics import Family
from results.parsers.parser import Parser, Tool
from results.parsers.storage_metrics import storage_metrics

_metric = Family("anvil", "storage", "synthetic").metric
_SCORES = (
    _metric("total_score", "score", "Total score", "higher", "headline"),
    _metric("read_score", "score", "Read score", "higher", "detail"),
    _metric("write_score", "score", "Write score", "higher", "detail"),
)
_ROWS = storage_metrics("anvil", ("read", "write"), ("iops", "bandwidth", "latency_mean"))
# Whether its megabyte is decimal or binary is not known, so rates stay as printed.
_AS_PRINTED = tuple(replace(m, unit="MB/s") if m.unit == "B/s" else m for m in _ROWS.values())

TOOLS = (Tool("anvil", "Anvil's Storage Utilities", _SCORES + _AS_PRINTED),)
PARSERS: tuple[Parser, ...] = ()
