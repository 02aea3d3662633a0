"""The ways in which a file is not read."""

from collections.abc import Mapping
from dataclasses import dataclass


class ParseError(Exception):
    """The file holds no usable result. The message names the cause and the next step."""


class BadRow(ParseError):
    """A row of a table is at fault. `place` is how people find it, and `cause` what is wrong."""

    def __init__(self, line: int, place: str, cause: str) -> None:
        super().__init__(line, place, cause)
        self.line, self.place, self.cause = line, place, cause

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class Unrecognised(ParseError):
    """No reader takes the file for its own."""


class SideFile(ParseError):
    """A tool writes it beside its report, and it holds no result of its own."""


@dataclass(frozen=True, slots=True)
class Question:
    code: str  # The key of its answer in Document.answers.
    text: str
    choices: tuple[tuple[str, str], ...] = ()  # (answer, label)

    def answer_in(self, answers: Mapping[str, object]) -> str:
        """Raises NeedsInput until one of the choices has been made."""
        if (answer := str(answers.get(self.code))) not in dict(self.choices):
            raise NeedsInput(self)
        return answer


class NeedsInput(ParseError):
    """The file could be read in more than one way."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question

    def __reduce__(self) -> tuple[type["NeedsInput"], tuple[Question]]:
        return NeedsInput, (self.question,)
