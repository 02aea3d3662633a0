"""Values that a notice puts in doubt, and what people decide about them."""

from collections.abc import Mapping
from typing import Any

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from results.models import Upload
from results.parsers.doubts import SETTLEMENTS, answer_code
from results.studies.locks import changing
from results.uploads.edits import upload_answer


def check_settlements(answers: Mapping[str, Any]) -> None:
    for code, answer in answers.items():
        if code.startswith(answer_code("")) and answer not in (*SETTLEMENTS, None):
            raise Refusal(f"Settle a doubt with {' or '.join(SETTLEMENTS)}.", field="answers")


def alike_in_doubt(upload: Upload, code: str) -> list[Upload]:
    """The study's other files of the same tool that have an open doubt of this kind."""
    others = upload.study.uploads.filter(in_doubt=True, tool=upload.tool).exclude(pk=upload.pk)
    return [each for each in others if _doubts(each).get(code) == "open"]


def doubt_settle(
    *, upload: Upload, actor: User, code: str, outcome: str | None, with_alike: bool = False
) -> None:
    """The file is read again with the decision. An outcome of None opens the doubt again."""
    answers = {answer_code(code): outcome}
    check_settlements(answers)
    with changing(upload.study):
        upload.refresh_from_db()
        if code not in _doubts(upload):
            raise Refusal("This file is no longer in that doubt.", status=409)
        for each in (upload, *(alike_in_doubt(upload, code) if with_alike else ())):
            upload_answer(upload=each, actor=actor, answers=answers)


def _doubts(upload: Upload) -> dict[str, str]:
    return {notice["code"]: notice["doubt"] for notice in upload.notices if "doubt" in notice}
