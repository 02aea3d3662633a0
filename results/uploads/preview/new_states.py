"""The states that confirmed labels bring to a study, in their order."""

from collections.abc import Iterable, Sequence

from benchsite.base.names import MAX_LENGTH, key_of
from results.labels.labelling import Labeller
from results.models import State, Study, Upload
from results.studies import baseline
from results.studies.state_names import sides_in
from results.uploads.suggestions.order import Order, in_order, numbers_in


def order_of(study: Study, labelled: Iterable[tuple[Upload, str]]) -> Order:
    """Of the states that these uploads are to get, those that no result of the study has yet."""
    measured = set(baseline.measured_states().filter(study=study).values_list("key", flat=True))
    spellings: dict[str, str] = {}
    times: dict[str, list[str]] = {}
    for upload, state in sorted(labelled, key=lambda pair: pair[0].pk):
        if 0 < len(state) <= MAX_LENGTH and key_of(state) not in measured:
            name = spellings.setdefault(key_of(state), state)
            times.setdefault(name, []).append((upload.question or {}).get("seen", {}).get("time"))
    return in_order({name: min(filter(None, own), default="") for name, own in times.items()})


def create_states(study: Study, labelled: Sequence[tuple[Upload, str]]) -> None:
    """Before the files are read again, which happens in any order. Needs `changing`."""
    earlier = list(study.states.all())
    order = order_of(study, labelled)
    labeller = Labeller(study)
    states = [labeller.get(State, name) for name in order.states]
    if any(state not in earlier for state in states):
        _keep_numbered_order(study, earlier)
    study.refresh_from_db(fields=["chosen_baseline"])
    is_first_drop = not (study.chosen_baseline_id or study.runs.exists())
    # Otherwise the baseline's own rule comes to the same, or knows more.
    if is_first_drop and order.by_name and not sides_in(order.states[0]):
        baseline.store(study, states[0], certain=False)


def _keep_numbered_order(study: Study, earlier: Sequence[State]) -> None:
    """6.1 goes between 5.15 and 6.6, unless someone has put those in another order."""
    states = list(study.states.all())
    numbers = numbers_in([state.name for state in states])
    before = [numbers.get(state.name, []) for state in earlier]
    if numbers and earlier and before == sorted(before):
        State.renumber(sorted(states, key=lambda one: numbers[one.name]))
