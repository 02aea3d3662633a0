"""Files whose values are missing. No answer is good news over one."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from results.analysis.formatting import counted
from results.analysis.model import Answer

Unread = tuple[str | None, ...]  # The state of each file, or None if it could be any.


def outside(unread: Iterable[str | None], apart: Collection[str]) -> int:
    """How many could change an answer that has nothing to do with the states `apart`."""
    return sum(state not in apart for state in unread)


def words(count: int, how: str = "not read") -> str:
    """It names no file, since reports are shared."""
    return f"{counted(count, 'file')} {'is' if count == 1 else 'are'} {how}"


def qualified(answer: Answer, count: int, how: str = "not read") -> Answer:
    """A loss that the other files show stands."""
    if not count:
        return answer
    text, is_good = words(count, how), answer.verdict in ("unchanged", "better")
    but = answer.verdict not in ("worse", "unpaired") and "; but " not in answer.sentences[0]
    return replace(
        answer.with_clause("but " * but + text),
        verdict="inconclusive" if is_good else answer.verdict,
        unread_text=answer.unread_text or text,
    )


def while_reading(answer: Answer, count: int) -> Answer:
    """Queued files are in no dataset, so this is for whoever has just counted them."""
    return qualified(answer, count, "still being read")
