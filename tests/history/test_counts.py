"""The figures of a run, which a live history and its recording must agree on."""

import pytest

import goap
from goap.history import counts
from goap.history.apply_event import snapshot_of
from goap.history.counts import Measure
from goap.history.history import History
from goap.history.recording import Recorder, Recording
from goap.history.roster import Flag, RosterTracker
from goap.report.findings import find_problems
from goap.report.report import Run, RunReport, to_json
from tests.support.games import Game, timed
from tests.support.histories import record_both

DOMAIN = """
name: camp
facts: {Cold: true, Flint: true, Lit: false, Wolf: false, Safe: false, decision: 0, searches: 0}
targets: {Pit: {north: {}}}
actions:
  Light: {target: Pit, requires: Flint, effects: Lit, duration: 2}
  Run: {effects: Safe, duration: 1}
  Sing: {effects: decision += 1}
goals:
  Warm: {wants: Lit, when: Cold, then: not Lit}
  Flee: {wants: Safe, when: Wolf, priority: 90}
"""


@pytest.fixture
def counts_after(tmp_path):
    def counts_after(play, **options):
        game = Game(DOMAIN, name="Ada", **options)
        with record_both(game.crowd, tmp_path / "game.goaprec") as history:
            play(game)
            game.crowd.add(game.brain, game, name="Last")
        with Recording(tmp_path / "game.goaprec") as recording:
            assert to_json(recording.counts()) == to_json(history.counts())
            return recording.counts().kinds["camp"]

    return counts_after


def seconds(figure):
    return {name: round(part.amount) for name, part in figure.ranked() if part.amount > 0.5}


def test_idle_time_is_divided_by_cause(counts_after):
    def play(game):
        game.facts["Flint"] = False
        game.tick(30)
        game.facts["Cold"] = False
        game.tick(50)
        game.agent.stop()
        game.tick(20)
        game.crowd.remove(game.agent)
        game.tick(70)

    camp = counts_after(play)
    idle = {"no goal to pursue": 5, "no plan for Warm": 3, "stopped by the game": 2}
    assert seconds(camp[Measure.IDLE_TIME]) == idle
    assert (camp.idle, camp.seconds) == (1, pytest.approx(10))
    assert camp[Measure.NO_PLAN]["Warm"]["unreachable"].count >= 1


def test_an_error_in_the_game_is_counted_and_is_a_cause_of_idling(counts_after):
    camp = counts_after(
        lambda game: game.tick(50), wire=lambda b: b.bind("Cold", read=lambda _: 1 / 0)
    )
    [(error, _)] = camp[Measure.ERRORS].ranked()
    assert "ZeroDivisionError" in error
    assert seconds(camp[Measure.IDLE_TIME]) == {"an error in the game’s code": 5}


def test_a_dropped_plan_names_its_rival_and_leads_to_its_moment(counts_after):
    def play(game):
        game.tick(11)
        game.facts["Wolf"] = True
        game.tick(20)

    camp = counts_after(play)
    assert camp[Measure.DROPPED]["Warm"]["Flee took over"].examples() == [(0, 1.2, "Ada")]
    assert camp[Measure.CANCELLED]["Light"].count == 1
    assert seconds(camp[Measure.GOAL_TIME]) == {"Warm": 2, "Flee": 1}
    assert camp.unused == ["Sing"]


def test_freely_worded_failures_take_bounded_memory(counts_after, monkeypatch):
    monkeypatch.setattr(counts, "_MAX_CAUSES", 2)
    monkeypatch.setattr(counts, "MAX_EXAMPLES", 1)

    def behave(game, step):
        return step.fail(f"north is wet at {game.crowd.time}")

    failed = counts_after(lambda game: game.tick(300), behaviour=behave)[Measure.FAILED]["Light"]
    first, _, rest = failed.parts
    assert (first.startswith("its target is wet"), rest) == (True, "other causes")
    assert len(failed[rest].examples()) <= 2 < failed[rest].count


def test_what_ran_at_the_first_snapshot_has_time_but_no_start_and_gaps_have_no_time(tmp_path):
    game, history = Game(DOMAIN, timed, name="Ada"), History()
    game.tick(5)
    history.add(*game.crowd.snapshots())
    game.tick(5)
    history.add(goap.events.Noted(1.0, "Ada", "Before"))
    history.add_gap(9)
    history.add(snapshot_of(history.moment("Ada")))
    history.add(goap.events.Noted(9.25, "Ada", "After"))
    Recorder.from_history(history, tmp_path / "gap.goaprec", "camp").close()
    with Recording(tmp_path / "gap.goaprec") as recording:
        for source in (history, recording):
            total = source.counts().total
            assert (total.seconds, total.idle, total[Measure.STEPS].count) == (0.75, 0, 0)
            assert total.unused == ["Run", "Sing"]


def test_a_live_history_counts_what_it_has_forgotten():
    game, short, long = Game(DOMAIN, name="Ada"), History(capacity=10), History()
    game.crowd.subscribe(short.add)
    game.crowd.subscribe(long.add)
    game.tick(200)
    assert short.start > 10
    assert to_json(short.counts()) == to_json(long.counts())


def test_a_growing_recording_is_counted_once(tmp_path):
    game, path = Game(DOMAIN, name="Ada"), tmp_path / "game.goaprec"
    with goap.record(game.crowd, path) as recorder, Recording(path) as growing:
        game.tick(100)
        while not growing.refresh():
            assert not recorder.error
        growing.counts()
        game.tick(100)
        recorder.close()
        growing.refresh()
        assert growing.counts().total[Measure.PLANS].count == len(game.plans)


def test_waiting_under_a_held_goal_is_told_apart_and_is_no_finding():
    text = DOMAIN.replace("priority: 90", "priority: 90, hold: true")
    game, history = Game(text.replace("effects: Lit", "effects: [Lit, not Safe]")), History()
    game.facts["Wolf"] = True
    game.crowd.subscribe(history.add)
    game.tick(100)
    kinds = history.counts().kinds
    assert [*seconds(kinds["camp"][Measure.IDLE_TIME])] == ["no plan while a goal was held"]
    assert [each.names for each in find_problems(kinds)] == [("Light", "Sing")]


def test_a_reserved_target_is_not_blamed_for_a_goal_that_lacks_something_else():
    text = DOMAIN + "reserve: {Pit: {penalty: barred}}"
    game, history = Game(text, timed, name="Ada"), History()
    game.tick(2)
    history.add(*game.crowd.snapshots())
    game.crowd.subscribe(history.add)
    game.crowd.add(game.brain, game, name="Bob").facts["Flint"] = False
    game.tick(10)
    history.add(goap.events.Noted(game.crowd.time, "Ada", "The end"))
    assert history.moment("Bob").choice.blocked_candidates
    assert seconds(history.counts().total[Measure.IDLE_TIME]) == {"no plan for Warm": 1}


def test_a_report_says_what_its_unused_actions_and_its_shares_are_counted_over():
    game, history = Game(DOMAIN, timed, name="Ada"), History()
    game.crowd.add(Game(DOMAIN.replace("camp", "fort"), timed).brain, game, name="Bob")
    for snapshot in game.crowd.snapshots():
        history.add(snapshot)
    report = RunReport(Run("run", history.counts()))
    assert report.runs[0].summary.endswith("3 actions unused by all kinds of agent")
    assert report.sections[0].tables[0].columns == ["Time", "Plans", "Done", "Of plans"]


@pytest.mark.parametrize(("when", "flags"), [("when: Cold, ", ()), ("", (Flag.NO_PLAN,))])
def test_waiting_under_a_held_goal_is_flagged_only_if_the_hold_never_ends(when, flags):
    text = DOMAIN.replace("effects: Lit,", "effects: [Lit, not Flint],")
    text += f"  Keep: {{wants: Flint, {when}hold: true, priority: 80}}\n"
    game, history, tracker = Game(text, timed, name="Ada"), History(), RosterTracker()
    history.add(*game.crowd.snapshots())
    game.crowd.subscribe(history.add)
    game.tick(5)
    moment = history.moment("Ada")
    assert not moment.choice.plan
    assert tracker.update(snapshot_of(moment), moment).flags(moment.t) == flags
