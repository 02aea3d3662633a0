"""Values in doubt are in no figure. Here the answer and the gate own up to them."""

from dataclasses import replace

import numpy as np

from results.analysis.cells import Cells
from results.analysis.checks import Check, unsettled
from results.analysis.claims import quoted
from results.analysis.columns import ABSENT, Ints
from results.analysis.dataset import DOUBTED, Dataset
from results.analysis.formatting import counted, listed
from results.analysis.gate import EXIT_CODES
from results.analysis.model import Answer, Filter
from results.analysis.pairs import Pairs

_REMEDY = "Open the file under Uploads to correct it or to settle the doubt."


def doubted_uploads(dataset: Dataset) -> dict[int, str]:
    """The names of the files that hold such values, by their ids."""
    values = dataset.values
    runs = map(dataset.runs.get, np.unique(values.run[values.status == DOUBTED]).tolist())
    return {run.upload_id: run.filename for run in runs if run}


def qualified(answer: Answer, dataset: Dataset, cells: Cells) -> Answer:
    """A loss that the sound values show stands. Good news has to wait for the rest."""
    count = int(cells.doubted.sum())
    if not count:
        return answer
    files = listed([quoted(name) for name in dict.fromkeys(doubted_uploads(dataset).values())])
    doubt = f"{counted(count, 'value')} in {files} {'is' if count == 1 else 'are'} in doubt"
    if answer.verdict == "unpaired":
        sentences = (f"There is no verdict yet: {doubt}.", _REMEDY)
        return replace(answer, sentences=sentences, verdict="inconclusive")
    answer = answer.with_clause(f"but {doubt} and not counted")
    is_good = answer.verdict in ("unchanged", "better")
    return replace(answer, verdict="inconclusive") if is_good else answer


def with_check(checks: tuple[Check, ...], pairs: Pairs, where: Filter) -> tuple[Check, ...]:
    """No pass while a value of either side is in doubt."""
    rows = pairs.matching(where)
    sides: Ints = np.unique(np.concatenate([pairs.baseline[rows], pairs.candidate[rows]]))
    count = int(pairs.cells.doubted[sides[sides != ABSENT]].sum())
    if not count:
        return checks
    message = f"{counted(count, 'value')} in doubt and not counted. {_REMEDY}"
    doubt = unsettled("values in doubt", message)
    return tuple(sorted((doubt, *checks), key=lambda each: list(EXIT_CODES).index(each.outcome)))
