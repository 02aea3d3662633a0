"""A headline score in a history: an event where it falls alone, and no news where it follows."""

import re

import numpy as np
import pytest

from results.analysis.budgets import Budget
from tests.results.analysis.building import SCORE, Study, metric
from tests.results.analysis.histories import accepted_now, history_of, machine, noisy, steady

OVERALL = metric("overall", role="headline")
LEVEL = [100] * 12


def after(value, states=6):
    return [100] * (12 - states) + [value] * states


def scored(overall, *results, study=None, on="A", seed=0):
    study = machine(steady(overall, seed), OVERALL, study, on=on)
    for place, levels in enumerate(results):
        machine(steady(levels, seed + place + 1), metric(f"part_{place}"), study, on=on)
    return study


def outcomes(analysis):
    return analysis.answer().verdict, analysis.gate().outcome


@pytest.mark.parametrize("results", [1, 3])
@pytest.mark.parametrize("hosts", [1, 10])
def test_a_headline_that_falls_alone_is_an_event_until_it_is_acknowledged(hosts, results):
    study = Study()
    for host in range(hosts):
        scored(after(70), *[LEVEL] * results, study=study, on=f"h{host}", seed=10 * host)
    analysis = history_of(study)
    (event,) = analysis.history().events
    assert re.fullmatch(r"Overall on .* has been (29|30)\.\d % worse since b6\.", event.text)
    assert analysis.answer().text == event.text
    assert outcomes(analysis) == ("worse", "regression")
    assert analysis.gate_against_previous(candidate="b6").outcome == "regression"
    assert analysis.gate_against_previous().outcome == "pass"
    known = history_of(study, acknowledged=accepted_now(study))
    assert outcomes(known) == ("unchanged", "pass")
    assert known.gate_against_previous(candidate="b6").outcome == "pass"


@pytest.mark.parametrize(
    "overall",
    [np.linspace(100, 75, 12), [100] * 4 + [93] * 4 + [86] * 4],
    ids=["drift", "small steps"],
)
def test_a_headline_that_falls_little_by_little(overall):
    study = scored(overall, LEVEL, LEVEL)
    assert outcomes(history_of(study)) == ("worse", "regression")
    assert outcomes(history_of(study, acknowledged=accepted_now(study))) == ("unchanged", "pass")


def test_a_headline_that_falls_in_the_newest_state_is_a_suspect():
    study = scored(after(70, 1), LEVEL)
    assert outcomes(history_of(study)) == ("inconclusive", "regression")
    assert outcomes(history_of(study, acknowledged=accepted_now(study))) == ("unchanged", "pass")


@pytest.mark.parametrize("overall", [after(95), [100] * 4 + [70] * 4 + [100] * 4])
def test_a_headline_that_falls_a_little_or_recovers_holds_nothing(overall):
    assert outcomes(history_of(scored(overall, LEVEL, LEVEL))) == ("unchanged", "pass")


@pytest.mark.parametrize(
    "levels",
    [
        (after(70), after(70), after(70)),
        (after(60), after(70), after(70)),
        (after(85), after(72), LEVEL),
        (after(72), after(72), LEVEL, LEVEL, LEVEL),
        [np.linspace(100, 70, 12)] * 3,
        [np.linspace(100, end, 12) for end in (60, 75, 75)],
    ],
)
def test_a_headline_that_follows_its_results_is_acknowledged_with_them(levels):
    study = scored(*levels)
    (event,) = history_of(study).history().events
    assert "Overall" not in event.text
    known = history_of(study, acknowledged=accepted_now(study))
    assert outcomes(known) == ("unchanged", "pass")
    assert known.gate([Budget(5, metric="overall")]).outcome == "pass"


def test_a_headline_that_falls_far_beyond_its_results_leads_with_its_own_figure():
    (event,) = history_of(scored(after(60), after(90), LEVEL, LEVEL)).history().events
    assert re.match(r"Overall on A has been (39|40)\.\d % worse since b6, with Part 0", event.text)


@pytest.mark.parametrize("falls", [6, 3])
def test_an_acknowledged_loss_of_its_results_excuses_no_fall_of_a_headline(falls):
    results = [after(90)] * 2
    known = accepted_now(scored(after(90), *results))
    overall = np.multiply(after(90), after(60, falls)) / 100
    analysis = history_of(scored(overall, *results), acknowledged=known)
    assert outcomes(analysis) == ("worse", "regression")


def test_a_headline_is_followed_where_its_results_are_no_longer_recorded():
    study = machine(steady(after(93, 4)), OVERALL)
    machine(steady([100] * 5, 1), SCORE, study)
    assert history_of(study).answer().text.startswith("Overall on A has been")


def test_a_headline_is_set_against_its_level_after_a_lucky_state():
    study = scored(*[[100] * 10 + [125, 100]] * 3)
    assert history_of(study).gate_against_previous().outcome == "pass"


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_headline_raises_no_alarm(seed):
    study = Study()
    for host in range(20):
        for place, what in enumerate((OVERALL, SCORE, metric("other"))):
            levels = noisy(LEVEL, (seed, host, place), 0.03 if what is OVERALL else 0.01)
            machine(levels, what, study, on=f"h{host}")
    analysis = history_of(study)
    assert outcomes(analysis) == ("unchanged", "pass")
    assert analysis.gate_against_previous().outcome == "pass"
