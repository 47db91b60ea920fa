"""Faults that users reported in other GOAP libraries' explanations and debuggers."""

import pytest

import goap
from goap import events
from goap.explain.no_plan import why_no_plan
from goap.explain.probe import Probe
from goap.history.history import History
from goap.search.problem import PlanningProblem
from tests.support.outside_data import ROOT


def report(name):
    if not (path := ROOT / "cases" / "reports" / f"{name}.json").exists():
        pytest.skip("no reports data")
    return path


def why_page(user):
    user.press("Why?")
    user.settle()
    return [(row.text, row.value) for row in user.window.panels.why.why.rows]


def test_a_failure_names_the_goal_the_condition_and_that_nothing_provides_it(user):
    user.open(report("embabel_1762_no_producer"))
    shown = why_page(user)
    assert ("Ship needs Published", "") in shown
    assert ("Publish needs Approved", "✗ no action provides it") in shown


def test_actions_that_need_each_other_are_drawn_and_explained_once(user):
    user.open(path := report("crashkonijn_90_circular_needs"))
    drawn = [node.name for node in user.window.panels.graph.canvas.drawing.centres]
    assert sorted(drawn) == ["Both", "Chop", "HasAxe", "HasWood", "MakeAxe"]
    assert [value for _, value in why_page(user)].count("✗ it is needed to get itself") == 1

    domain = goap.load(path)
    lines = list(
        why_no_plan(Probe.of(PlanningProblem(domain, domain.initial), "Both")).obstacle.lines()
    )
    assert [line.strip() for line in lines[1::2]] == ["MakeAxe needs", "Chop needs"]


def test_an_action_shows_its_conditions_and_effects_and_every_value_has_its_name(user):
    user.open("woodcutter")
    user.click_node("ChopWood")
    shown = user.read(user.window.panels.inspector)
    assert (shown["HasAxe"], shown["Energy ≥ 25"]) == ("✗ false", "✓ 100")
    assert (shown["HasWood"], shown["Energy -= 25"]) == ("false → true", "100 → 75")
    assert all(text for text, value in shown.items() if value)
    assert user.read(user.window.panels.state).keys() >= user.session.domain.facts.keys()


GUARD = """
facts: {Armed: false, Safe: false, Alarm: false, Rested: false, Tired: false}
actions:
  Fight: {requires: Armed, effects: Safe}
  Sleep: {effects: Rested, duration: 9}
goals:
  Defend: {wants: Safe, priority: 50}
  Rest: {wants: Rested, when: Tired}
replan: {preempt_every: 0.1}
"""


@pytest.fixture
def guard():
    crowd, history = goap.Crowd(), History()
    crowd.subscribe(history.add)
    brain = goap.Brain(goap.loads(GUARD, "guard.yaml"))

    @brain.behaviour("Fight", "Sleep")
    def work(owner, step):
        yield from step.wait(9)

    agent = crowd.add(brain, object(), name="guard")
    crowd.tick(0.1)
    return crowd, agent, history


def test_one_record_of_no_plan_holds_the_state_and_each_goals_unmet_conditions(guard):
    choice = guard[2].moment("guard").choice
    assert (bool(choice.plan), choice.state["Armed"]) == (False, False)
    assert [(row.goal, row.verdict, row.detail) for row in choice.decision.rows] == [
        ("Defend", "no_plan", "needs Safe"),
        ("Rest", "irrelevant", "needs Tired"),
    ]


def test_a_stopped_agent_is_marked_and_reads_the_same_each_time(guard):
    crowd, agent, history = guard
    agent.stop()
    first = history.moment("guard")
    for _ in range(3):
        crowd.tick(1)
        again = history.moment("guard")
        assert (again.stopped, again.state, again.choice) == (True, first.state, first.choice)


def test_the_event_of_a_switch_names_the_new_goal(guard):
    crowd, agent, _ = guard
    seen = []
    crowd.subscribe(seen.append)
    for fact in ("Tired", "Armed"):
        agent.facts[fact] = True
        crowd.tick(0.2)
        crowd.tick(0.2)
    starts = [e.goal for e in seen if isinstance(e, events.GoalChanged | events.PlanStarted)]
    assert starts[-4:] == ["Rest", "Rest", "Defend", "Defend"]
