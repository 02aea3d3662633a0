"""What admitting a file must know of its study.

It is one plain statement, because a small upload costs mostly its trips to the database.
"""

from typing import NamedTuple

from django.db import connection
from django.http import Http404

from results.models import Upload
from results.studies.locks import DELETED
from results.uploads.bursts import MOST_TOGETHER, SMALL_BYTES

_STATEMENT = f"""
    SELECT
        EXISTS (SELECT 1 FROM results_upload WHERE study_id = study.id AND sha256 = %s)
            OR EXISTS (SELECT 1 FROM results_formername WHERE study_id = study.id),
        (SELECT COUNT(*) FROM (
            SELECT 1 FROM results_upload
            WHERE study_id = %s AND status = 'queued' AND size <= {SMALL_BYTES}
                AND attempts = 0 AND parsed_at IS NULL AND due_at IS NOT NULL
            LIMIT {MOST_TOGETHER}
        ) AS sociable)
    FROM results_study AS study WHERE id = %s
"""


class Inbox(NamedTuple):
    # The study has the file's bytes, or has renamed what an earlier form of it may name.
    could_know_it: bool
    waiting: int  # Of the files that travel together, counted up to a full burst.


def inbox_for(upload: Upload) -> Inbox:
    """Inside `admitting`, before the upload is saved."""
    with connection.cursor() as cursor:
        cursor.execute(_STATEMENT, [upload.sha256, upload.study_id, upload.study_id])
        for could_know_it, waiting in cursor:
            return Inbox(bool(could_know_it), waiting)
    raise Http404(DELETED)
