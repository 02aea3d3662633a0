"""The answer for a history: its events, and what they leave out."""

from dataclasses import replace

import numpy as np

from results.analysis import doubts, gaps, gating, mismatches, unread
from results.analysis.answer.objections import objection
from results.analysis.answer.of_sides import answer_of_sides
from results.analysis.claims import joined, opening, quoted
from results.analysis.columns import ABSENT, Flags, greatest, group, least
from results.analysis.combining import remarks
from results.analysis.formatting import under
from results.analysis.history.excuses import Excuses
from results.analysis.history.index import History
from results.analysis.history.lapses import means
from results.analysis.history.levels import KEY
from results.analysis.history.sentences import beside_a_change, beside_a_doubt
from results.analysis.losses import Losses
from results.analysis.model import EVERYTHING, Answer, Filter
from results.analysis.statistics import WORSE
from results.analysis.workings import Workings


def answer_of_history(work: Workings, history: History, where: Filter = EVERYTHING) -> Answer:
    """Every state up to the newest is in its levels. A later one may yet become the newest."""
    states, newest = work.dataset.states, history.states[-1]
    later = () if newest == work.history().states[-1] else states[states.index(newest) + 1 :]
    pending = unread.outside(work.dataset.unread, later)
    found = _of_events(work, history, where, pending)
    if pending:
        found = replace(found, sentences=(beside_a_doubt(found.sentences[0]), *found.sentences[1:]))
    return unread.qualified(found, pending)


def _of_events(work: Workings, history: History, where: Filter, pending: int) -> Answer:
    """Events follow averages, so the newest state is also asked for what those leave out."""
    found = doubts.qualified(history.answer(), work.dataset, work.cells)
    previous, newest = history.states[-2:]
    losses = work.losses(work.sides("state", previous, newest))
    # A history has no place for a state in which everything failed.
    last = work.dataset.states[work.places("state")[-1]]
    if last != newest == work.history().states[-1]:
        empty = work.losses(work.sides("state", newest, last))
        found = gaps.with_absent(found, empty, empty.pairs.matching(where))
    told = Excuses(work.cells, history.events)
    untold = _untold(losses, where, told)
    found = gaps.with_absent(found, losses, untold)
    apart = mismatches.mismatch([losses.pairs], where).settings
    is_news = apart or (losses.beyond_averages & untold).any()
    since = previous if is_news else None
    # A negative value that lasts is in no event, and is no news from state to state.
    for start in _starts_of_unfollowed(history):
        whole = work.losses(work.sides("state", start, newest))
        asked = _untold(whole, where, told)
        if _loses_outside_averages(whole, asked) and not _loses_outside_averages(losses, untold):
            since = start
            break
        if not (since or found.gap_text):
            pairs, cells = whole.pairs, work.cells
            tried = (pairs.candidate != ABSENT) & (cells.n + cells.failures > 0)[pairs.candidate]
            found = gaps.with_absent(found, whole, asked & tried)
    if since is None:
        found = remarks.qualified(found, work.dataset, [losses.pairs], where, of_events=True)
        return _held_to_gate(found, work, losses, where)
    latest = answer_of_sides(work, since, newest, where, pending)
    lead, rest = (found, latest) if found.verdict == "worse" else (latest, found)
    closing = rest.sentences[0]
    sentences = (
        *lead.sentences[:3],
        closing if lead.verdict == "unchanged" else beside_a_change(closing),
    )
    return replace(lead, sentences=sentences, trust_text=found.trust_text)


def _held_to_gate(found: Answer, work: Workings, losses: Losses, where: Filter) -> Answer:
    """The gate asks less of the newest state than an event does, so it may see a loss first."""
    data, (first, *rest) = work.dataset, found.sentences

    def place(state: str, load: str, system: str) -> str:
        on = f"on {system}" * bool(system and len(data.systems) > 1)
        return joined(on, under(load) * (len(data.loads) > 1), f"in {quoted(state)}")

    if found.verdict in ("unchanged", "better"):
        terms = gating.own_terms(work, losses.pairs.sides, where)
        gate = gating.gate_against_previous(work, losses.pairs.side_names[1], terms)
        against = objection([(gate, losses)], place)
        if against and against.text and (against.is_regression or not found.gap_text):
            sentences = (f"{opening(against.text)}.", beside_a_change(first), *rest[:2])
            return replace(
                found, sentences=sentences, verdict="inconclusive", objection_text=against.text
            )
    if found.gap_text or found.verdict != "unchanged":
        return replace(found, sentences=(beside_a_doubt(first), *rest))
    return found


def _starts_of_unfollowed(history: History) -> list[str]:
    """The baseline, and the first states of later results that may have lost outside any event."""
    cells, baseline = history.cells, history.dataset.baseline
    directed = cells["direction"] != 0
    unfollowed = directed & (~cells.plain | (cells.failures > 0))
    if baseline is None or not unfollowed.any():
        return []
    state, newest = cells["state"], history.places[-1]
    since = (state >= cells.labels.position("state", baseline)) & (state <= newest)
    chosen = np.flatnonzero(since & directed & (cells.n + cells.failures > 0))
    line, sample = group(*(cells[name][chosen] for name in ("system", *KEY)))
    # Within a system, cells are in the order of their states.
    first, last = (end(line, chosen, len(sample)).astype(np.int64) for end in (least, greatest))
    level = cells["direction"] * means(cells)
    lost = (level[last] < level[first]) | (cells.failures[last] > cells.failures[first])
    lost &= (unfollowed[first] | unfollowed[last]) & (state[last] == newest)
    starts = {baseline, *(history.dataset.states[place] for place in np.unique(state[first[lost]]))}
    return [each for each in history.states[:-2] if each in starts]


def _loses_outside_averages(losses: Losses, asked: Flags) -> bool:
    return bool((asked & losses.left_out & (losses.pairs.verdict == WORSE)).any())


def _untold(losses: Losses, where: Filter, told: Excuses) -> Flags:
    """Headlines and lapses have events of their own."""
    pairs = losses.pairs
    return pairs.matching(where) & ~(
        losses.lone_headlines | told.results(pairs) | told.failures(pairs)
    )
