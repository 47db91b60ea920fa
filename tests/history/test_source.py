"""What is derived from a history is the same whether it is live or recorded."""

from contextlib import ExitStack

import pytest

import goap
from goap.history.counts import Measure
from goap.history.history import History
from goap.history.recording import Recording
from goap.history.roster import Flag
from goap.history.samples import Marker, Sample, Telemetry
from goap.history.stats import Metric
from tests.support.games import Game, timed
from tests.support.histories import record_both

DOMAIN = """
name: camp
facts: {Lit: false, Relit: 0, Fed: false, Cold: true, Hungry: false, Flint: true}
actions:
  Light: {requires: Flint, effects: [Lit, Relit += 1], duration: 1}
  Eat: {effects: Fed, duration: 5}
goals:
  Warm: {wants: Lit, when: Cold, then: not Lit}
  Dine: {wants: Fed, when: Hungry, then: not Fed}
"""


@pytest.fixture(params=["live", "recorded"])
def source_after(request, tmp_path):
    """Runs `play(game)`, and returns its history."""

    def source_after(play, **options):
        game = Game(DOMAIN, name="Ada", **options)
        with record_both(game.crowd, tmp_path / "game.goaprec") as history:
            play(game)
            game.agent.note("The end")
        if request.param == "live":
            return history
        return stack.enter_context(Recording(tmp_path / "game.goaprec"))

    with ExitStack() as stack:
        yield source_after


def flags(source, t):
    [line] = source.roster(t)
    return line.flags(t)


def test_an_agent_with_no_plan_is_flagged_and_an_idle_one_is_not(source_after):
    def play(game):
        for fact in ("Flint", "Cold"):
            game.tick(15)
            game.facts[fact] = False
        game.tick(15)

    source = source_after(play)
    assert [flags(source, t) for t in (1, 2.5, 4.5)] == [(), (Flag.NO_PLAN,), ()]
    assert source.roster(0.5)[0][:5] == ("Ada", "camp", None, "Warm", "Light")


def test_failures_are_flagged_until_they_lapse_and_counted_by_action(source_after):
    def behave(game, step):
        return step.fail("wet") if game.crowd.time < 1 else timed(game, step)

    source = source_after(lambda game: game.tick(200), behaviour=behave)
    assert Flag.FAILING in flags(source, 5)
    assert flags(source, 20) == ()
    failures = len([*source.events("Light failed wet", kind=goap.events.ActionEvent)])
    total = source.counts().total
    assert total[Measure.FAILED]["Light"]["wet"].count == failures
    assert total[Measure.DECISIONS]["action failed"].count == failures >= 2


def test_leaving_unfinished_goals_is_dithering(source_after):
    def play(game):
        for turn in range(8):
            game.tick(5)
            game.facts["Cold"], game.facts["Hungry"] = turn % 2 == 1, turn % 2 == 0

    source = source_after(play)
    assert [flags(source, t) for t in (1.2, 4)] == [(), (Flag.DITHERING,)]


def test_changes_and_replans_are_found_from_any_time(source_after):
    source = source_after(lambda game: game.tick(35))
    last = source.previous_change("Ada", "Lit", 3.5)
    assert (last.facts, last.writer) == ({"Lit": False}, "Warm")
    assert source.previous_change("Ada", "Lit", last.t).t < last.t
    assert source.previous_change("Ada", "Relit", 3.5).writer == "Light"
    assert source.previous_change("Ada", "Light", 3.5) is None
    times = [choice.t for choice in source.track("Ada").lanes.choices]
    assert [source.next_decision_time("Ada", t, 1) for t in times] == [*times[1:], None]
    assert [source.next_decision_time("Ada", t, -1) for t in times] == [None, *times[:-1]]
    assert [note.text for note in source.track("Ada").lanes.notes] == ["The end"]


def test_an_effect_that_often_fails_to_appear_is_reported(source_after):
    def wire(brain):
        brain.bind("Lit", read=lambda game: False)

    [light] = source_after(lambda game: game.tick(35), wire=wire).counts().total.unreliable_actions
    assert str(light) == "Light did not have its predicted effect on Lit in 3 of 3 runs."


def test_effects_that_appear_are_not_reported(source_after):
    assert source_after(lambda game: game.tick(35)).counts().total.unreliable_actions == []


def test_a_long_series_has_wider_bins_and_loses_nothing():
    history = History()
    for second in range(1000):
        load = Telemetry(30, longest=0.009 if second == 500 else 0.001, cache_hits=2)
        history.add_sample(Sample(second, telemetry=load))
    planning, cache = history.series(Metric.PLANNING), history.series(Metric.CACHE)
    assert (planning.step, len(planning.times)) == (2, 500)
    assert dict(zip(planning.times, planning.values["ms"], strict=True))[500] == 9
    assert sum(cache.values["hits"]) == 2000
    assert history.series(Metric.CACHE, 10, 11).values["hits"] == [2, 0, 0, 0, 2]


def test_old_samples_are_thinned_evenly_and_recent_ones_are_all_kept():
    history = History(capacity=1000)
    for t in range(2000):
        history.add_sample(Sample(t, (Marker((t, 0)),) * 9))
    lags = [t - history.markers(t)[0].position[0] for t in range(2000)]
    assert max(lags) < 150
    assert lags[-20:] == [0] * 20
    assert lags.count(0) <= 100
