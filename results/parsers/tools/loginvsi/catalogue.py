"""Login VSI's metrics. Login Enterprise shares some of their meanings, but never their values."""

from dataclasses import replace

from results.parsers.metrics import Family
from results.parsers.model import Better, MetricSpec, Role

_CAPACITY = Family("loginvsi", "capacity", "application")
_EXPERIENCE = Family("loginvsi", "experience", "application")


def _sessions(key: str, label: str, better: Better, role: Role, *aliases: str) -> MetricSpec:
    return _CAPACITY.metric(key, "sessions", label, better, role, *aliases)


def _time(key: str, label: str, better: Better, role: Role, *aliases: str) -> MetricSpec:
    return _EXPERIENCE.metric(key, "s", label, better, role, *aliases)


def _estimate(metric: MetricSpec) -> MetricSpec:
    return replace(
        metric,
        key=f"{metric.key}_estimate",
        label=f"{metric.label} (estimate)",
        quantity=metric.key,
        estimate=True,
        aliases=(),
    )


VSIMAX = _sessions("vsimax", "VSImax", "higher", "primary", "VSImax v4", "VSImax v4.1")
UNCORRECTED = _sessions("vsimax_uncorrected", "VSImax, uncorrected", "higher", "detail")
STUCK = _sessions("stuck_sessions", "Stuck sessions", "lower", "detail")
LAUNCHED = _sessions("launched_sessions", "Launched sessions", "neutral", "detail")
ACTIVE = _sessions("active_sessions", "Active sessions", "neutral", "detail")
BASELINE = _time("vsi_baseline", "VSI baseline", "lower", "primary", "VSIbase", "Baseline")
AVERAGE = _time("vsi_average", "VSI average at VSImax", "lower", "detail", "VSImax average")
THRESHOLD = _time("vsi_threshold", "VSI threshold", "neutral", "detail", "VSImax threshold")
LOGON_TIME = _time("logon_time", "Logon time", "lower", "primary", "Login time", "Logon duration")
APP_START = _time("app_start_time", "Application start time", "lower", "primary", "App start time")
RESPONSE = replace(
    _time("vsi_response", "VSI response time (estimate)", "lower", "detail"), estimate=True
)
INDEX_AVERAGE = replace(
    _time("vsi_index_average", "VSI index average (estimate)", "lower", "detail"), estimate=True
)
ESTIMATES = {
    metric: _estimate(metric)
    for metric in (VSIMAX, UNCORRECTED, STUCK, BASELINE, AVERAGE, THRESHOLD)
}
CATALOGUE = (
    *(VSIMAX, UNCORRECTED, STUCK, LAUNCHED, ACTIVE, BASELINE, AVERAGE, THRESHOLD),
    *(LOGON_TIME, APP_START, *ESTIMATES.values(), RESPONSE, INDEX_AVERAGE),
)

MILLISECOND = 0.001
MARGINS_MS = {"4.1": 1000, "4.0": 2600}  # The threshold over the baseline, by VSImax method.


def method_of(baseline: float | None, threshold: float | None) -> str:
    """The VSImax method that two times in seconds imply. Rounding can move them by 1 ms."""
    if baseline is None or threshold is None:
        return ""
    margin = (threshold - baseline) / MILLISECOND
    return next((method for method, ms in MARGINS_MS.items() if abs(margin - ms) < 2), "")
