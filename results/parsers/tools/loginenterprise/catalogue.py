"""Login Enterprise's metrics, and the ids that its API gives them."""

from results.parsers.metrics import Family

_count = Family("loginenterprise", "capacity", "application").metric
_metric = Family("loginenterprise", "experience", "application").metric

CATALOGUE = (
    _count("vsimax", "sessions", "VSImax", "higher", "primary"),
    _count("launched_sessions", "sessions", "Launched sessions", "neutral", "detail"),
    _count("active_sessions", "sessions", "Active sessions", "neutral", "detail"),
    _metric("eux_score", "score", "EUX score", "higher", "headline", "EUX"),
    _metric("eux_baseline", "score", "EUX baseline", "higher", "detail"),
    _metric("eux_steady_state", "score", "EUX steady state", "higher", "detail"),
    _metric("eux_interval_score", "score", "EUX score by interval", "higher", "detail"),
    _metric("eux_timer_score", "score", "EUX timer score", "higher", "detail"),
    _metric("eux_timer_time", "s", "EUX timer duration", "lower", "detail"),
    _metric("logon_time", "s", "Logon time", "lower", "primary", "Login time", "Total login time"),
    _metric("connection_time", "s", "Connection time", "lower", "detail", "Connection"),
    _metric("profile_load_time", "s", "Profile load time", "lower", "detail", "User profile"),
    _metric("group_policy_time", "s", "Group Policy time", "lower", "detail", "Group policies"),
    _metric("app_start_time", "s", "Application start time", "lower", "primary", "App start time"),
    _metric("session_latency", "s", "Session latency", "lower", "detail", "Latency"),
    _metric("session_peak_latency", "s", "Session peak latency", "lower", "detail"),
    # A script's own timer need not be a duration, so it is kept as printed.
    _metric("custom_timer", "as printed", "Custom timer", "neutral", "detail"),
)
BY_KEY = {metric.key: metric for metric in CATALOGUE}
BY_MEASUREMENT_ID = {
    "total_login_time": BY_KEY["logon_time"],
    "connection": BY_KEY["connection_time"],
    "user_profile": BY_KEY["profile_load_time"],
    "group_policies": BY_KEY["group_policy_time"],
    "app_start_time": BY_KEY["app_start_time"],
    "latency": BY_KEY["session_latency"],
    "latency_max": BY_KEY["session_peak_latency"],
}
