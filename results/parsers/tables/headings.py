"""What people mean by the headings of their own tables."""

import re

from results.parsers import units
from results.parsers.dated_names import MONTHS
from results.parsers.tables.dates import is_moment
from results.parsers.tables.fields import STATE_WORD
from results.parsers.tables.table import fold

SETTING, ASIDE = "setting", "ignore"
_SYNONYMS = {
    "host": "host|server|machine|system|computer|hostname|host name|node",
    "guest": "guest|vm|virtual machine|vm name",
    "state": (
        "state|condition|patch|patch level|phase|stage|configuration|config|mitigation|mitigations"
        "|kernel|version|build|release|month"
    ),
    "load": "load",
    "target": "target|device|disk|drive|process",
    "metric": "metric|test|benchmark|measure|measurement|name|counter|test name|task|operation",
    "unit": "unit|units",
    "better": "better|direction",
    "value": "value|result|score",
    **{name: name for name in ("tool", "workload", "category", "kind")},
    # What makes one test differ from another.
    SETTING: (
        "block size|blocksize|bs|io size|queue depth|queuedepth|iodepth|io depth|qd|threads|numjobs"
        "|pattern|rw|access|mode|scenario|query|case|test case|dataset|data set|file size"
        "|message size|batch size|concurrency|clients|connections|streams|workers"
    ),
    # What tells repetitions apart, or only describes a value.
    ASIDE: (
        "#|id|no|no.|run|run id|run number|run no|iteration|repetition|rep|repeat|trial|attempt"
        "|round|pass|seed|notes|note|comment|comments|remark|remarks|stddev|stdev|std dev|sd|stderr"
    ),
}
_ROLES = {word: role for role, words in _SYNONYMS.items() for word in words.split("|")}
_MONTH = rf"(?:{'|'.join(MONTHS)})\.?"
_MOMENT_OR_VERSION = re.compile(
    rf"old|new|(?:{_MONTH}|q[1-4])[-/ ']{{0,2}}(?:19|20)?\d\d|{_MONTH}"
    rf"|(?:19|20)\d\d(?:[-/. ](?:\d\d?|{_MONTH}|q[1-4]))?|\d\d?[-/.](?:19|20)\d\d|kb\d{{6,8}}"
    r"|(?:kernel|linux|version|build|release|v) ?\d[\w.+-]{0,40}"
    r"|\d{1,5}(?:\.\d{1,5}){1,2}(?:[-+][\w.+-]{1,40})?"
)
_RUN_WORD = r"(?:run|rep|repetition|trial|iteration|pass|try)[-_ .]?#? ?\d{1,3}"
_RUN = re.compile(rf"[-_ ,(]*(?:(?<![a-z]){_RUN_WORD}|# ?\d{{1,3}})\)?", re.IGNORECASE)


def role_named(heading: str) -> str:
    """One of a mapping's roles, SETTING, or blank."""
    name = fold(heading.replace("_", " ").replace("-", " "))
    role = _ROLES.get(units.split_unit(name)[0], "")
    return role if role == SETTING else _ROLES.get(name, "")


def is_state(text: str) -> bool:
    """True for Before, for a month or a date, and for a version."""
    name = fold(text)
    is_date = ":" not in name and is_moment(name)
    return bool(STATE_WORD.search(name) or _MOMENT_OR_VERSION.fullmatch(name)) or is_date


def without_run(text: str) -> str:
    """What is left of "Before, run 2" or "Run 2" without the repetition."""
    return _RUN.sub("", text).strip(" -_,:")
