"""What people should know of a file that was read. Code goes by `code`, never by the words."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from results.parsers.errors import ParseError

Code = Literal[
    "assumed",  # The file does not state a unit or a setting.
    "copy",  # A run is also in another file.
    "cut_short",
    "failed",  # The tool itself reported a failure.
    "left_out",
    "member_added",
    "member_left_out",
    "pooled",  # Things that may differ count as repetitions.
    "remark",
    "reading_again_failed",
    "unverified",  # The reader or its method has not been checked against the tool.
    "window_uncovered",
]


@dataclass(frozen=True, slots=True)
class Doubt:
    """Values that may be wrong, and give no verdict until a person has settled the matter.

    It takes in those that fit every field. An empty field fits all, so `Doubt()` is the whole file.
    """

    runs: tuple[str, ...] = ()  # Keys.
    metrics: tuple[str, ...] = ()  # Keys.
    targets: tuple[str, ...] = ()
    workloads: tuple[Hashable, ...] = ()  # Each a Workload, or None.
    outcome: Literal["open", "count", "leave_out"] = "open"


@dataclass(frozen=True, slots=True)
class Notice:
    code: Code
    text: str
    subject: str = ""  # The job, sheet, window or member that it is about.
    doubt: Doubt | None = None

    @property
    def is_open(self) -> bool:
        return self.doubt is not None and self.doubt.outcome == "open"

    def to_json(self) -> dict[str, str]:
        doubt = {"doubt": self.doubt.outcome} if self.doubt else {}
        return {"code": self.code, "text": self.text, "subject": self.subject, **doubt}


class Notices(list[Notice]):
    def add(self, code: Code, text: str, subject: str = "", doubt: Doubt | None = None) -> None:
        self.append(Notice(code, text, subject, doubt))

    def refusal(self, what: str, advice: str, cause: str = "", *, most: int = 1) -> ParseError:
        """For a file that gave no result. The first notices say why, or else `cause` does."""
        causes = [notice.text for notice in self[:most]] or [cause]
        return ParseError(" ".join(filter(None, [what, *causes, advice])))
