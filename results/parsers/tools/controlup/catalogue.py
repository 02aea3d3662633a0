"""A logon's duration and its phases."""

from dataclasses import replace

from results.parsers.metrics import Family
from results.parsers.model import MetricSpec

_FAMILY = Family("controlup", "experience", "application")


def _phase(key: str, label: str, *aliases: str) -> MetricSpec:
    return _FAMILY.metric(key, "s", label, "lower", "detail", *aliases)


# ControlUp starts its clock at authentication and load generators at launch, so they never line up.
LOGON = replace(
    _phase("logon_time", "Logon duration", "Logon time"),
    role="primary",
    quantity="logon_time_from_authentication",
)
PROFILE = _phase("profile_load_time", "Profile load time", "User Profile")
GROUP_POLICY = _phase("group_policy_time", "Group Policy load time", "Group Policy")
DESKTOP = _phase("desktop_load_time", "Desktop load time", "Shell")
OTHER = _phase("logon_other_time", "Other logon time", "Logon Duration - Other")
PHASE = _phase("logon_phase_time", "Logon phase")
CATALOGUE = (LOGON, PROFILE, GROUP_POLICY, DESKTOP, OTHER, PHASE)
