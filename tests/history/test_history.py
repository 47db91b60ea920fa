import goap
from goap.history.history import History
from goap.history.moment import Moment
from goap.history.timeline import FactChange, Span
from goap.search.goal_selection import GoalSelection
from goap.simulation.headless import HeadlessSimulation, ScheduledChange

DOMAIN = goap.sample("woodcutter")
AGENT = "woodcutter 1"


def recorded(seconds, **options):
    history = History(**options)
    simulation = HeadlessSimulation(DOMAIN, changes=[ScheduledChange(3, "HasAxe", False)])
    simulation.crowd.subscribe(history.add)
    simulation.run(seconds)
    return history, simulation.crowd.agents[AGENT]


def test_moment_with_no_game_plans_for_the_goal_asked_for():
    assert Moment.of(GoalSelection(DOMAIN, DOMAIN.initial)).plan.cost == 7
    asked = GoalSelection(DOMAIN, DOMAIN.state({"Energy": 75}), goal="Rest")
    assert Moment.of(asked).plan.steps == ("Sleep",)


def test_any_past_moment_can_be_had():
    history, _ = recorded(20)
    before, after = history.moment(AGENT, 2.5), history.moment(AGENT, 4)
    assert (before.action, before.position, before.state["HasAxe"]) == ("ChopWood", 1, True)
    assert (after.action, after.choice.detail) == ("GatherBranches", "HasAxe became false")
    assert after.choice.previous == before.plan


def test_lanes_show_what_ran_and_who_wrote():
    track = recorded(5)[0].tracks[AGENT]
    assert list(track.lanes.goals) == [Span("Deliver", 0)]
    assert list(track.lanes.actions) == [
        Span("GetAxe", 0, 2, "succeeded"),
        Span("ChopWood", 2, 3.05, "cancelled"),
        Span("GatherBranches", 3.05),
    ]
    assert track.changes("HasAxe")[1:] == [
        FactChange(2, True, "GetAxe"),
        FactChange(3, False, "game"),
    ]


def test_old_events_are_forgotten_but_not_the_present():
    history, agent = recorded(300, capacity=20)
    assert len(history.tracks[AGENT]) == 21
    assert history.moment(AGENT).state == agent.facts.state


def test_lanes_that_are_kept_up_agree_with_lanes_that_are_read_afresh():
    def lanes(track):
        lanes = track.lanes
        return [*map(list, (lanes.modes, lanes.goals, lanes.actions, lanes.choices, lanes.log))]

    noises = [ScheduledChange(t, "Noise", 1.0) for t in (3, 20)]
    simulation = HeadlessSimulation(goap.sample("guard_post"), changes=noises)
    watched, unwatched, short = History(), History(), History(capacity=15)
    for history in (watched, unwatched, short):
        simulation.crowd.subscribe(history.add)
    [early], [late], [recent] = (each.tracks.values() for each in (watched, unwatched, short))
    lanes(early), lanes(recent)
    simulation.run(30)
    assert lanes(early) == lanes(late)
    assert [span.name for span in late.lanes.modes] == ["Patrol", "Investigate"] * 2 + ["Patrol"]
    for kept, whole in zip(lanes(recent), lanes(late), strict=True):
        assert kept == whole[-len(kept) :] != whole
